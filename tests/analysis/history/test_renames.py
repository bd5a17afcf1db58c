import pytest

from tests.analysis.history.helpers import build_source, read_history
from tests.gitrepo import GitRepo

LICENSE = "".join(f"// Line {number} of a long license header.\n" for number in range(20))


@pytest.fixture(autouse=True)
def file_with_fix(repo):
    repo.commit({"src/A.java": LICENSE + build_source("A")})
    repo.commit({"src/A.java": LICENSE + build_source("A", 1)}, "Fix it")


def count_fixes(repo, path):
    return read_history(repo, path).counts.fixes


def test_a_rename_inside_a_merge_keeps_the_history(repo):
    repo.git("switch", "-c", "side")
    repo.commit({"B.java": build_source("B")})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.commit(
        {
            "src/A.java": None,
            "C.java": LICENSE + build_source("A", 2),
            "New.java": build_source("New"),
        }
    )
    assert (count_fixes(repo, "C.java"), count_fixes(repo, "New.java")) == (1, 0)


def test_a_rename_dropped_by_a_merge_keeps_the_history(repo):
    repo.git("switch", "-c", "side")
    repo.git("mv", "src/A.java", "B.java")
    repo.commit({})
    repo.git("switch", "main")
    repo.git("merge", "-s", "ours", "side")
    assert count_fixes(repo, "src/A.java") == 1
    repo.commit({"src/A.java": build_source("A", 2)}, "Fix it")
    assert count_fixes(repo, "src/A.java") == 2


def test_a_subtree_keeps_its_history_also_where_paths_collide(repo, tmp_path):
    library = GitRepo(tmp_path / "library")
    for version in range(4):
        library.commit(
            {"src/A.java": build_source("Z", version), "B.java": build_source("B", version)},
            "Fix it",
        )
    repo.import_subtree(library, "lib")
    paths = "src/A.java", "lib/src/A.java", "lib/B.java"
    assert [count_fixes(repo, path) for path in paths] == [1, 3, 3]
    library.commit({"src/A.java": build_source("Z", 9), "C.java": build_source("C")}, "Fix it")
    library.commit({"C.java": build_source("C", 1)}, "Fix it")
    repo.git("pull", "--no-rebase", "-X", "subtree=lib", str(library.path), "main")
    assert [count_fixes(repo, path) for path in (*paths, "lib/C.java")] == [1, 4, 3, 1]


@pytest.mark.parametrize(
    ("text", "fix_count"), [(build_source("Other"), 0), (build_source("A", 5), 1)]
)
def test_only_a_restored_file_inherits_from_a_deleted_one(repo, text, fix_count):
    repo.commit({"src/A.java": None})
    assert read_history(repo, "src/A.java") is None
    repo.commit({"src/A.java": LICENSE + text})
    assert count_fixes(repo, "src/A.java") == fix_count


@pytest.mark.parametrize(
    ("text", "fix_count"),
    [
        (build_source("Other"), 0),
        (LICENSE + build_source("Other"), 0),
        (build_source("A").replace("    ", "\t"), 1),
    ],
)
def test_only_a_related_file_of_the_same_name_is_a_move(repo, text, fix_count):
    repo.commit({"src/A.java": None, "other/A.java": text})
    assert count_fixes(repo, "other/A.java") == fix_count
