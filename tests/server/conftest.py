import shutil

import pytest

from tests.java import SAMPLE
from tests.server.client import FakeEditor


@pytest.fixture
async def editor():
    editor = FakeEditor()
    yield editor
    await editor.stop()


@pytest.fixture
def library(tmp_path):
    """The path of `Library.java` in a temporary copy of the sample project."""
    return shutil.copytree(SAMPLE, tmp_path / "my project") / "Library.java"
