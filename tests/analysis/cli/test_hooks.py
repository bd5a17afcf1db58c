"""Commits made by git itself, through the real pre-commit and through a plain hook."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.analysis.diff.support import get_hook_path, install_hook, read_recipe
from tests.gitrepo import GitRepo
from tests.java import FIXTURE_BUNDLE, ROOT
from tests.java_builders import build_class, build_god_class, build_long_method

SHOP = "src/shop/Shop.java"
NEW = "src/shop/Fresh ü.java"
FRESH = build_class("Fresh", build_long_method("weigh"))
SETTINGS = f"model = '{FIXTURE_BUNDLE}'\nexclude = ['/vendor/']"


def commit_files(repo, files, **variables):
    repo.stage(files)
    process = repo.run("git", "commit", "-m", "Change", **variables)
    return process.returncode, process.stdout + process.stderr


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "shop")
    repo.commit({SHOP: build_god_class(), "creak.toml": SETTINGS})
    return repo


@pytest.fixture
def creak_clone(tmp_path):
    """This working tree's files as a repository, so that uncommitted work is tested too."""
    clone = GitRepo(tmp_path / "creak")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in os.fsdecode(subprocess.check_output(listing, cwd=ROOT)).split("\0"):
        if (ROOT / name).is_file():
            (clone.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone.path / name)
    clone.commit({})
    return clone


def test_pre_commit_blocks_only_regressions(repo, creak_clone, tmp_path):
    variables = {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit"), "PIP_COMPILE": "false"}

    def run_pre_commit(*arguments):
        process = repo.run(sys.executable, "-m", "pre_commit", *arguments, **variables)
        return process.returncode, process.stdout + process.stderr

    config = read_recipe("yaml", "repos:").replace("<CREAK_REPOSITORY>", str(creak_clone.path))
    config = config.replace("<COMMIT>", creak_clone.git("rev-parse", "HEAD"))
    config += "      - id: creak-all\n        stages: [manual]\n"
    repo.commit({".pre-commit-config.yaml": config})
    status, output = run_pre_commit("install", "--install-hooks")
    assert status == 0, output

    status, output = commit_files(repo, {NEW: FRESH}, **variables)
    assert status == 1
    assert re.search(rf"{NEW}:4:9: warning long-method: weigh has 154 lines.* It is new\.", output)

    status, output = commit_files(repo, {NEW: None, "notes.txt": ""}, **variables)
    assert status == 0, output

    small_edit = {SHOP: build_god_class("Shop", 91), "vendor/Fresh.java": FRESH}
    status, output = commit_files(repo, small_edit, **variables)
    assert status == 0 and "Passed" in output, output

    status, output = commit_files(repo, {SHOP: build_god_class("Shop", 130)}, **variables)
    assert status == 1
    assert re.search(r"warning god-class: Shop .* it grew from 912 to 1,302 lines", output)

    repo.git("commit", "--no-verify", "-m", "Grow")
    status, output = run_pre_commit("run", "creak", "--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert status == 1 and "it grew from 912" in output
    status, output = run_pre_commit("run", "creak-all", "--hook-stage", "manual", "--all-files")
    assert status == 1 and "warning god-class" in output and "vendor" not in output


def test_plain_hook_checks_the_index_of_each_commit_mode(repo):
    install_hook(repo, "pre-commit", read_recipe("sh", "#!/bin/sh\nexec"))

    def run_commit(*arguments):
        command = ("git", "commit", "--allow-empty", "-m", "Change", *arguments)
        return repo.run(*command, PATH=get_hook_path())

    repo.write({SHOP: build_god_class("Shop", 130)})
    for arguments in (["-a"], [SHOP]):
        process = run_commit(*arguments)
        assert process.returncode == 1 and "warning god-class" in process.stderr
    assert run_commit().returncode == 0
