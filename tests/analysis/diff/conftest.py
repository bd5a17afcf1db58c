import pytest

from tests.analysis.diff.support import OLD_TILL, SHOP, TILL, run_check
from tests.gitrepo import GitRepo
from tests.java_builders import build_god_class


@pytest.fixture
def repo(tmp_path, fixture_bundle):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({SHOP: build_god_class(), TILL: OLD_TILL})
    return repo


@pytest.fixture(params=["staged", "working tree", "range"])
def check_change(request, repo):
    """Apply a change to `repo`, and check it in each of the three modes."""

    def apply_and_check(files, *arguments):
        if request.param == "staged":
            repo.stage(files)
            return run_check(repo.path, "--staged", *arguments)
        if request.param == "working tree":
            repo.write(files)
            return run_check(repo.path, "--diff", "main", *arguments)
        repo.git("switch", "-C", "topic")
        repo.commit(files)
        return run_check(repo.path, "--diff", "main..topic", *arguments)

    return apply_and_check
