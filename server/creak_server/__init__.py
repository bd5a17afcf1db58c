"""The language server: a thin layer over `creak`."""

import creak  # noqa: F401 (disables telemetry before any library is imported)
