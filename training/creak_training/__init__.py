"""Data sets, encoders, studies, fitting and ONNX export."""

import os

# Importing `creak` also disables telemetry, before any library is imported.
from creak.api import get_cache_directory

# matplotlib would otherwise write its font cache outside Creak's cache.
os.environ.setdefault("MPLCONFIGDIR", os.fspath(get_cache_directory() / "matplotlib"))
