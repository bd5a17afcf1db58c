"""Real pushes to a local bare repository, through pre-commit and through the plain hook."""

import json
import sys

import pytest
import yaml

from tests.analysis.diff.support import (
    FRESH,
    NEW,
    TILL,
    build_till,
    get_hook_path,
    install_hook,
    read_recipe,
)
from tests.gitrepo import GitRepo
from tests.java import FIXTURE_BUNDLE, ROOT

OTHER = "src/shop/Other.java"


def install_pre_commit(repo, config=(), **hook_options):
    """Use the published hook definition, with the `creak` that is already installed."""
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))[0]
    hooks = [{**hook, "language": "system", **hook_options}]
    text = json.dumps({"repos": [{"repo": "local", "hooks": hooks}], **dict(config)})
    repo.commit({".pre-commit-config.yaml": text})
    assert not repo.run(sys.executable, "-m", "pre_commit", "install", "-t", "pre-push").returncode


def run_git(repo, *arguments):
    process = repo.run("git", *arguments, PATH=get_hook_path())
    return process.returncode, process.stdout + process.stderr


def assert_push_passes(repo, *arguments):
    status, output = run_git(repo, "push", *arguments)
    assert status == 0, output


def assert_push_is_blocked(repo, *arguments):
    """Check that the method of `FRESH`, and nothing else, blocks the push."""
    status, output = run_git(repo, "push", *arguments)
    assert status == 1 and "warning long-method: weigh" in output, output
    assert output.count(": warning ") == 1, output


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    repo = GitRepo(tmp_path / "repo")
    for remote in ("origin", "upstream"):
        repo.git("init", "--bare", str(tmp_path / remote))
        repo.git("remote", "add", remote, str(tmp_path / remote))
    repo.commit({TILL: build_till(1), "creak.toml": f"model = '{FIXTURE_BUNDLE}'"})
    return repo


@pytest.fixture(params=["pre-commit", "plain"])
def _push_hook(request, repo):
    if request.param == "plain":
        install_hook(repo, "pre-push", read_recipe("sh", "#!/bin/sh\nstatus"))
    else:
        install_pre_commit(repo)


@pytest.mark.usefixtures("_push_hook")
def test_pushed_branch_is_checked_and_not_the_checkout(repo):
    repo.git("switch", "-c", "topic")
    repo.commit({NEW: FRESH})
    repo.git("switch", "main")
    assert_push_is_blocked(repo, "origin", "topic")  # contains the root commit
    repo.write({TILL: build_till(60)})
    assert_push_passes(repo, "origin", "main")
    assert_push_is_blocked(repo, "origin", "topic")  # a new branch
    assert_push_is_blocked(repo, "origin", "topic:main")  # an existing branch
    repo.git("push", "--no-verify", "origin", "topic")
    assert_push_passes(repo, "origin", ":topic")


@pytest.mark.usefixtures("_push_hook")
@pytest.mark.parametrize("integration", ["merge", "rebase"])
def test_upstream_commits_are_not_reported(repo, integration):
    repo.git("switch", "-c", "topic")
    repo.commit({OTHER: "class Other {}"})
    repo.git("push", "--no-verify", "origin", "main", "topic")
    repo.git("switch", "main")
    repo.commit({TILL: build_till(60)})
    repo.git("push", "--no-verify", "upstream", "main")
    repo.git("switch", "topic")
    repo.git(integration, "upstream/main")
    repo.commit({NEW: FRESH})
    assert_push_is_blocked(repo, "--force", "origin", "topic")
    assert_push_passes(repo, "--force", "origin", "topic~:topic")


def test_plain_hook_checks_every_pushed_ref(repo):
    repo.git("push", "origin", "main", "main:old")
    install_hook(repo, "pre-push", read_recipe("sh", "#!/bin/sh\nstatus"))
    for branch, files in (("a", {OTHER: ""}), ("b", {NEW: FRESH}), ("c", {OTHER: "//"})):
        repo.git("switch", "-c", branch, "main")
        repo.commit(files)
    repo.git("tag", "-m", "Release", "v1")
    assert_push_is_blocked(repo, "origin", ":old", "a", "b", "c")
    assert_push_passes(repo, "origin", ":old", "a", "c", "v1")


@pytest.mark.parametrize(
    ("config", "hook_options"),
    [
        ({"exclude": "^vendor/"}, {}),
        ({}, {"exclude": "^vendor/"}),
        ({}, {"files": "^src/", "args": ["--fail-on", "warning"]}),
    ],
)
def test_pre_commit_file_filters_apply(repo, config, hook_options):
    install_pre_commit(repo, config, **hook_options)
    repo.git("push", "--no-verify", "origin", "main")
    repo.git("switch", "-c", "topic")
    repo.stage({"vendor/Till.java": build_till(60)})
    process = repo.run(sys.executable, "-m", "pre_commit", "run", PATH=get_hook_path())
    assert process.returncode == 0, process.stdout
    repo.commit({NEW: FRESH})
    repo.git("switch", "main")
    assert_push_is_blocked(repo, "origin", "topic")


def test_post_checkout_hook_checks_nothing(repo):
    install_pre_commit(repo, verbose=True)
    repo.git("switch", "-c", "topic")
    repo.commit({NEW: FRESH})
    repo.git("switch", "main")
    repo.run(sys.executable, "-m", "pre_commit", "install", "-t", "post-checkout")
    status, output = run_git(repo, "switch", "topic")
    assert status == 0 and "Checked 0 changed files" in output, output


def test_hook_without_pass_filenames_checks_every_staged_file(repo):
    install_pre_commit(repo, pass_filenames=False)
    repo.stage({NEW: FRESH})
    process = repo.run(sys.executable, "-m", "pre_commit", "run", PATH=get_hook_path())
    assert process.returncode == 1 and "warning long-method: weigh" in process.stdout
