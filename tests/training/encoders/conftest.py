from functools import cache

import pytest

from creak_training.encoders.export import get_exported_encoder
from tests.checkpoints import save_checkpoint


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """A function that returns a tiny checkpoint's directory, by architecture."""
    return cache(lambda name: save_checkpoint(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def exported(tmp_path_factory, checkpoint):
    """A function that returns a tiny checkpoint's exported encoder directory."""
    cache_directory = tmp_path_factory.mktemp("encoders")
    return lambda name, **options: get_exported_encoder(
        str(checkpoint(name)), cache_directory, **options
    )
