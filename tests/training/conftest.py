import pytest
from click.testing import CliRunner

from creak.inference.bundle import DEFAULT_DIRECTORY
from creak_training.cli import export
from creak_training.cli.main import main
from creak_training.datasets import corpus, releases
from creak_training.datasets.directory import DataDirectory
from creak_training.models import smells
from tests.training import fake_datasets


@pytest.fixture(scope="session")
def train():
    """Run `creak-train` in this process."""
    return lambda *arguments: CliRunner().invoke(
        main, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The URL of the fake datasets, which replace the pinned ones for one module."""
    directory = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        fake_datasets.build_datasets(directory, patch)
        patch.setattr(export, "get_default_encoder", lambda _data: DEFAULT_DIRECTORY)
        patch.setattr(smells, "DRAW_COUNT", 1)
        patch.setattr(smells, "FOLD_COUNT", 3)
        yield directory.as_uri()
    releases.get_releases.cache_clear()
    corpus.get_repositories.cache_clear()


@pytest.fixture(scope="module")
def data(server, train, tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    result = train("data", "--data", directory, "--server", server)
    assert result.exit_code == 0, result.output
    return DataDirectory(directory)
