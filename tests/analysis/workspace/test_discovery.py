"""File discovery, compared with `git ls-files`."""

import random
from contextlib import chdir
from pathlib import Path

import pytest

from creak.api import Workspace
from tests.command import run_command, run_json
from tests.gitrepo import GitRepo


def discover_names(directory, *paths):
    with chdir(directory):
        files, unchecked = Workspace().discover_files(list(map(Path, paths or ".")))
    assert not any(result.problems for result in unchecked)
    return [file.display_path for file in files]


def list_git_files(repo):
    paths = repo.git("ls-files", "-zco", "--exclude-standard", "*.java").split("\0")
    return sorted(filter(None, paths))


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path)
    names = ["A", "Old", "out/B", "src/C", "src/Old", "src/gen/D", "src/gen/Kept", "src/é x/E"]
    repo.write({f"{name}.java": "class X {}" for name in names})
    repo.write({".gitignore": "\ufeffout/\r\n/Old.java\r\nbroken\\\r\n", "notes.txt": ""})
    repo.write({"src/.gitignore": "gen/*\n!gen/Kept.java\n", ".git/info/exclude": "A.java\n"})
    return repo


def test_discovery_agrees_with_git(repo):
    assert discover_names(repo.path) == list_git_files(repo)
    assert len(discover_names(repo.path)) == 4


@pytest.mark.parametrize("seed", range(40))
def test_discovery_agrees_with_git_on_random_patterns(repo, seed):
    parts = ["src", "gen", "*", "**", "*.java", "Old.*", "[CD].java", "Kept.jav?", "C.jav[a]", "g*"]
    rng = random.Random(seed)

    def generate_pattern():
        body = "/".join(rng.choices(parts, k=rng.randint(1, 2)))
        return rng.choice(["", "", "!", "/", "!/"]) + body + rng.choice(["", "", "/", " "])

    tracked_paths = rng.sample(sorted(repo.path.rglob("*.java")), rng.randint(0, 3))
    repo.git("add", "--force", *tracked_paths)
    for name in (".gitignore", "src/.gitignore"):
        repo.write({name: "\n".join(generate_pattern() for _ in range(3))})
    assert discover_names(repo.path) == list_git_files(repo)


@pytest.mark.parametrize("patterns", ["/*\n!/src", "*\n!*/\n!*.java", "gen/\n!src", "src/**\n!C.*"])
def test_negated_patterns_agree_with_git(repo, patterns):
    repo.write({".gitignore": patterns})
    assert discover_names(repo.path) == list_git_files(repo)


def test_parent_patterns_apply_in_a_subdirectory(repo):
    assert discover_names(repo.path / "src/gen") == ["Kept.java"]


def test_named_ignored_path_is_checked_once(repo):
    assert discover_names(repo.path, "out", "Old.java", "out/B.java") == ["Old.java", "out/B.java"]


def test_excludes_apply_to_named_files_from_the_root(repo):
    repo.write({"creak.toml": 'exclude = ["src/C.java"]'})
    assert discover_names(repo.path / "src", "C.java", "Old.java") == ["Old.java"]


def test_directory_symlink_is_not_followed(repo):
    before = discover_names(repo.path)
    (repo.path / "src/loop").symlink_to(repo.path)
    assert discover_names(repo.path) == before


def test_tracked_files_are_checked_although_ignored(repo):
    repo.write({"out/deep/Tracked.java": "class X {}", "out/Deleted.java": "class X {}"})
    repo.git("add", "--force", "out/deep/Tracked.java", "out/Deleted.java", "Old.java")
    repo.write({"out/Deleted.java": None})
    names = discover_names(repo.path)
    assert {"Old.java", "out/deep/Tracked.java"} <= set(names)
    assert not {"out/B.java", "out/Deleted.java"} & set(names)


def test_submodule_in_an_ignored_directory_is_checked(repo):
    GitRepo(repo.path / "out/library").commit({"Library.java": "class X {}"})
    repo.git("add", "--force", "out/library")
    assert "out/library/Library.java" in discover_names(repo.path)


def test_failure_to_list_tracked_files_is_reported(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("PATH", "")
    result = run_command("check")
    assert result.exit_code == 0 and "tracked files that match .gitignore" in result.stderr


def test_show_skipped_lists_each_path_with_its_reason(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = dict.fromkeys(["A.java", "Old.java", "out/B.java"], "class X {}")
    files |= {"Parser.java": "// @generated\nclass X {}", "._A.java": bytes(30)}
    GitRepo(tmp_path).write(files | {".gitignore": "out/", "creak.toml": "exclude = ['Old.*']"})
    Path(".#A.java").symlink_to("user@host.123:456")
    Path("link").symlink_to("out")
    skipped = run_json("check", "--show-skipped")["skipped"]
    assert {entry["path"]: entry["reason"].split()[0] for entry in skipped} == {
        ".#A.java": "editor",
        "._A.java": "editor",
        "Old.java": "matches",
        "Parser.java": "generated",
        "link": "link",
        "out": "untracked",
    }
    lines = "".join("{path}: skipped: {reason}\n".format(**entry) for entry in skipped)
    assert run_command("check", "--show-skipped").stdout.startswith(lines)
    assert run_command("check", "--show-skipped", "--format=sarif").stderr == lines
    assert (
        run_command("check").exit_code
        == run_command("check", "._A.java", ".#A.java").exit_code
        == 0
    )


@pytest.mark.parametrize("command", ["check", "metrics"])
@pytest.mark.parametrize("files", [{}, {"A.java": "// @generated\nclass A {}"}, {"._A.java": ""}])
def test_checking_no_file_warns_on_standard_error(tmp_path, command, files):
    GitRepo(tmp_path).write(files)
    result = run_command(command, tmp_path)
    assert result.exit_code == 0 and "found no Java files" in result.stderr
