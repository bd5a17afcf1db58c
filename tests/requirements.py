"""External test dependencies. CI has all but a GPU, so a missing one fails the test there."""

import os
import shutil

import pytest


def skip_or_fail(requirement):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {requirement}")


def require_program(name):
    return shutil.which(name) or skip_or_fail(f"{name} on PATH")


def has_gpu():
    import torch  # slow to import, and most tests do not need it

    return torch.cuda.is_available()
