import os

import pytest
from hypothesis import settings

from tests.java import FIXTURE_BUNDLE
from tests.requirements import has_gpu, require_program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _temporary_cache(tmp_path_factory):
    """Isolate the tests from the user's cache."""
    os.environ["CREAK_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def fixture_bundle(monkeypatch):
    """Make the fixture bundle this process's default, so that retraining changes no result."""
    monkeypatch.setattr("creak.inference.bundle.DEFAULT_DIRECTORY", FIXTURE_BUNDLE)
    return FIXTURE_BUNDLE


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not has_gpu():
        pytest.skip("needs an NVIDIA GPU and a CUDA build of torch")
    return request.param


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
