import pytest
from click.testing import CliRunner

from creak_training.cli.main import main
from tests.training.shop import build_shop


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return build_shop(tmp_path_factory.mktemp("repository") / "shop")


@pytest.fixture(scope="session")
def fit(tmp_path_factory):
    """Run `creak-train fit`. The result's `out` is the bundle directory."""

    def run_fit(repo, *arguments, out=None):
        temporary_directory = tmp_path_factory.mktemp("fit")
        out = out or temporary_directory / "bundle"
        options = [
            "--repo",
            repo,
            "--out",
            out,
            "--data",
            temporary_directory / "data",
            "--jobs",
            1,
        ]
        result = CliRunner().invoke(
            main, ["fit", *map(str, [*options, *arguments])], catch_exceptions=False
        )
        result.out, result.data = out, temporary_directory / "data"
        return result

    return run_fit
