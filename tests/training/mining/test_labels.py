import random

import pytest

from creak.api import Repository, Settings, is_test_path
from creak_training.datasets.snapshots import load_snapshots
from creak_training.mining.code_lines import extract_code
from creak_training.mining.fixes import FixRule
from creak_training.mining.labels import mine_labels
from creak_training.mining.mainline import Mainline
from creak_training.mining.periods import Period
from creak_training.util.parallel import Compute
from tests.gitrepo import GitRepo

SOURCE = """\
package shop;

import java.util.List;

class Cart {
    int limit = 1;

    int add(int count) {
        // Checks the count.
        check(count, "http://a");
        int total = count + limit;
        return total;
    }

    int remove(int amount) {
        log(amount);
        store(amount);
        return -amount;
    }
}
"""
PATH = "src/Cart.java"
FIX = "Fix a crash"


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({PATH: SOURCE}, "Import")
    return repo


def replace_text(repo, old, new, message, path=PATH):
    text = (repo.path / path).read_text("utf-8")
    assert old in text
    return repo.commit({path: text.replace(old, new)}, message)


def mine_repository(repo, snapshot=None, start_index=-1):
    """Return the labels of one period from `snapshot` (default: the root commit) to HEAD."""
    repository, head = Repository(repo.path), repo.git("rev-parse", "HEAD")
    mainline = Mainline.read(repository, head)
    period = Period(snapshot or mainline.steps[0], head, 0)

    def is_production(path):
        return not is_test_path(path)

    fixes = FixRule().find_fixes(repository, mainline, is_production)
    return period, mine_labels(repository, mainline, start_index, [period], fixes, is_production)


def find_labeled_units(repo, column="label", field="name", **options):
    period, labels = mine_repository(repo, **options)
    arguments = [period.snapshot], labels.edits, lambda _: Settings(), repo.path.parent, Compute()
    [tables] = load_snapshots(Repository(repo.path), *arguments)
    return {value for units in tables.values() for value in units.loc[units[column], field]}


def get_commit_labels(repo):
    return mine_repository(repo)[1].commits.set_index("commit")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("count + limit", "count - limit", {"Cart", "add"}),
        ("        store(amount);\n", "", {"Cart", "remove"}),
        ("-amount;\n", "-amount;\n        unreachable();\n", {"Cart", "remove"}),
        ("http://a", "http://b", {"Cart", "add"}),
        ("// Checks the count.", "validate();", {"Cart", "add"}),
        ("limit = 1", "limit = 2", {"Cart"}),
        (
            "    int remove",
            "    int size() {\n        return 0;\n    }\n\n    int remove",
            {"Cart"},
        ),
        ("    }\n}\n", "    }\n\n    int size() {\n        return 0;\n    }\n}\n", {"Cart"}),
        ("Checks the count", "Validates it", set()),
        ("log(amount);", "log(amount); // for audits", set()),
        ("log(amount);", "/* For\n audits. */\n        log(amount);", set()),
        ("java.util.List", "java.util.Set", set()),
        ("count + limit", "count\n            + limit", set()),
        ("    ", "\t", set()),
        ("\n", "\r\n", set()),
    ],
)
def test_fix_labels_only_units_whose_code_it_edits(repo, old, new, expected):
    replace_text(repo, old, new, FIX)
    assert find_labeled_units(repo) == expected


def test_ordinary_commit_sets_edited_but_not_label(repo):
    replace_text(repo, "log(", "trace(", "Trace removals")
    assert find_labeled_units(repo) == set()
    assert find_labeled_units(repo, "edited") == {"Cart", "remove"}


@pytest.mark.parametrize("start_index", [-1, 0])
def test_lines_are_followed_through_insertions_rewrites_and_renames(repo, start_index):
    replace_text(repo, "    int limit", "    int padding;\n" * 7 + "    int limit", "Add fields")
    replace_text(repo, "store(amount);", "store(amount);\n        flush();", "Flush")
    replace_text(repo, "flush();", "flush(true);", "Flush at once")
    repo.git("mv", PATH, "Basket.java")
    replace_text(repo, "class Cart", "class Basket", "Rename", "Basket.java")
    replace_text(repo, "flush(true)", "flush(false)", FIX, "Basket.java")
    assert find_labeled_units(repo, start_index=start_index) == {"Cart", "remove"}


def test_fix_of_later_method_labels_no_method_of_snapshot(repo):
    method = "    int size() {\n        return 0;\n    }\n\n"
    replace_text(repo, "    int remove", f"{method}    int remove", "Add size")
    replace_text(repo, "return 0", "return 1", FIX)
    assert find_labeled_units(repo) == {"Cart"}


def test_fix_labels_only_the_edited_copy_of_a_file(repo):
    snapshot = repo.commit({"legacy/Cart.java": SOURCE}, "Copy")
    replace_text(repo, "log(", "trace(", FIX, "legacy/Cart.java")
    assert find_labeled_units(repo, field="path", snapshot=snapshot) == {"legacy/Cart.java"}


def test_fix_from_branch_older_than_snapshot_is_located_in_snapshot(repo):
    repo.git("checkout", "-q", "-b", "topic")
    replace_text(repo, "log(", "trace(", FIX)
    repo.git("checkout", "-q", "main")
    snapshot = replace_text(
        repo, "    int limit", "    int padding;\n" * 7 + "    int limit", "Pad"
    )
    repo.git("merge", "-q", "-m", "Merge", "topic")
    assert find_labeled_units(repo, snapshot=snapshot) == {"Cart", "remove"}


@pytest.mark.parametrize(
    ("subject", "directory", "file_count", "is_counted"),
    [
        (FIX, "src", 10, True),
        (FIX, "src", 11, False),
        (FIX, "test", 30, True),
        (f"SHOP-1: {FIX}", "src", 20, True),
        (f"SHOP-1: {FIX}", "src", 21, False),
    ],
)
def test_large_fix_does_not_count(repo, subject, directory, file_count, is_counted):
    repo.write({f"{directory}/C{i}.java": f"class C{i} {{}}" for i in range(file_count - 1)})
    replace_text(repo, "log(", "trace(", subject)
    assert bool(find_labeled_units(repo)) == is_counted


def test_commit_label_names_first_fix_and_lines_as_the_commit_wrote_them(repo):
    defective = replace_text(repo, "log(amount);", "log(amount);\n        skip(1);", "Skip")
    clean = replace_text(repo, "    int limit", "    int padding;\n    int limit", "Pad")
    wrapped = replace_text(repo, "skip(1);", "skip(\n            1);", "Wrap")
    test_only = repo.commit({"test/CartTest.java": "class CartTest {}"}, "Test")
    first_fix = replace_text(repo, "  1);", "  2);", FIX)
    replace_text(repo, "skip(", "jump(", FIX)
    commits = get_commit_labels(repo)
    assert list(commits.index[commits["label"]]) == [defective]
    assert commits.loc[defective, ["fix", "fixed_lines"]].tolist() == [first_fix, {PATH: [17]}]
    assert commits.loc[[clean, wrapped], "added_lines"].tolist() == [1, 0]
    assert test_only not in commits.index


def test_fix_of_comment_blames_no_commit(repo):
    replace_text(repo, "Checks the count", "Validates it", FIX)
    assert not get_commit_labels(repo)["label"].any()


def test_repository_configuration_runs_no_program_and_changes_no_label(repo, monkeypatch):
    repo.write({".gitattributes": "*.java diff=custom\n"})
    replace_text(repo, "log(", "trace(", FIX)
    for key in ("diff.external", "diff.custom.command", "diff.custom.textconv"):
        repo.git("config", key, "touch marker")
    repo.git("config", "diff.custom.binary", "true")
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u9")
    assert find_labeled_units(repo) == {"Cart", "remove"}
    assert not (repo.path / "marker").exists()


@pytest.mark.parametrize("seed", range(4))
def test_origins_equal_git_blame_across_random_edits_and_merges(tmp_path, seed):
    repo, rng = GitRepo(tmp_path), random.Random(seed)
    path = repo.path / PATH

    def create_lines(count):
        return [f"call{rng.getrandbits(40)}();\n" for _ in range(count)]

    def commit_random_edit():
        lines = path.read_text("utf-8").splitlines(keepends=True)
        for _ in range(2):
            start = rng.choice([0, len(lines), *rng.sample(range(len(lines)), 6)])
            lines[start : start + rng.randrange(3)] = create_lines(rng.randrange(4))
        repo.commit({PATH: "".join(lines)})

    repo.commit({PATH: "".join(create_lines(30)), ".gitattributes": "* merge=union\n"})
    for _ in range(3):
        repo.git("checkout", "-q", "-B", "topic")
        commit_random_edit()
        repo.git("checkout", "-q", "main")
        commit_random_edit()
        repo.git("merge", "-q", "-m", "Merge", "topic")
    expected = {}
    for line in repo.git("blame", "--root", "-lns", PATH).splitlines():
        commit, original_line = line.split()[:2]
        expected.setdefault(commit, set()).add(int(original_line))
    repo.commit({PATH: "replaced();\n"}, FIX)
    commits = get_commit_labels(repo).query("label")
    assert {key: set(lines[PATH]) for key, lines in commits["fixed_lines"].items()} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("   * of a comment\n   */\n  a = b;", ["", "", "a=b;"]),
        ("a(); /* open\n still open", ["a();", ""]),
        ("a('\"', \"/*\"); // it's\nb();", ['a(\'"\',"/*");', "b();"]),
        ("import a.B;\nimportant();", ["", "important();"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_extract_code_keeps_line_count(text, expected, encoding):
    assert extract_code(text.encode(encoding).split(b"\n")) == [code.encode() for code in expected]
