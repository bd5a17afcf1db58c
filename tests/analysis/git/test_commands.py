import pytest

from creak.git.diff import diff_trees, find_blob, list_tracked_sources
from creak.git.log import read_commit_messages, read_log
from creak.git.repository import Repository
from tests.gitrepo import GitRepo


@pytest.fixture
def repo(tmp_path):
    return GitRepo(tmp_path / "repo")


def add_submodule(repo, path, commit):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")


def test_tracked_sources_are_java_files_and_submodules(repo):
    head = repo.commit({"src/Ä\tb.java": "", "README": ""})
    repo.write({"Untracked.java": ""})
    add_submodule(repo, "library", head)
    assert list_tracked_sources(Repository(repo.path)) == ["library", "src/Ä\tb.java"]


def test_linked_worktree_has_its_own_git_directory(repo, tmp_path):
    repo.commit({"A.java": ""})
    repo.git("worktree", "add", str(tmp_path / "linked"))
    git_directory = repo.path.resolve() / ".git"
    assert Repository(repo.path).get_git_directory() == git_directory
    assert Repository(tmp_path / "linked").get_git_directory() == git_directory / "worktrees/linked"


def test_commit_messages_include_the_body_and_stop_at_head(repo):
    first = repo.commit({"A.java": ""}, "Subject\n\ncommit 0123 in the bödy")
    head = repo.commit({"README": ""}, "Second")
    repo.commit({}, "Later")
    expected = {first: "Subject\n\ncommit 0123 in the bödy\n", head: "Second\n"}
    assert read_commit_messages(Repository(repo.path), head) == expected


def test_diff_and_log_parse_the_same_changes(repo):
    base = repo.commit({"Deleted.java": "1", "Edited.java": "2", "Link.java": "3"})
    repo.write({"Link.java": None})
    (repo.path / "Link.java").symlink_to("Edited.java")
    head = repo.commit({"Added.java": "4", "Deleted.java": None, "Edited.java": "5"})
    repository = Repository(repo.path)
    changes = diff_trees(repository, base, head)
    assert [entry.changes for entry in read_log(repository, [head], "--no-renames")] == [changes]
    assert [(change.status, change.was_file, change.is_file) for change in changes] == [
        ("A", False, True),
        ("D", True, False),
        ("M", True, True),
        ("M", True, False),
    ]
    assert changes[0].blob == find_blob(repository, head, "Added.java")
    assert find_blob(repository, head, "Deleted.java") is None


def test_log_omits_submodules(repo):
    add_submodule(repo, "Library.java", repo.commit({"A.java": ""}))
    repo.git("commit", "-m", "Add a submodule")
    assert not list(read_log(Repository(repo.path), [repo.git("rev-parse", "HEAD")], "-M"))
