"""`creak check --diff BASE..HEAD`."""

import pytest

from creak.util.errors import CreakError
from tests.analysis.diff.support import (
    FRESH,
    NEW,
    TILL,
    WEIGH,
    build_till,
    invoke_check,
    list_warnings,
    run_check,
)


@pytest.fixture(autouse=True)
def _diverged_branches(repo):
    repo.git("switch", "-c", "topic")
    repo.commit({NEW: FRESH})
    repo.git("switch", "main")
    repo.commit({TILL: build_till(1)})
    repo.git("switch", "topic")


@pytest.mark.parametrize("commit_range", ["main..topic", "main...topic", "main..", "main..."])
def test_head_is_compared_with_the_merge_base(repo, commit_range):
    repo.write({NEW: None, TILL: build_till(60), "Untracked.java": FRESH})
    assert list_warnings(repo.path, "--diff", commit_range) == [WEIGH]


def test_empty_base_means_head(repo):
    assert list_warnings(repo.path, "--diff", "..topic") == []
    repo.git("switch", "main")
    assert list_warnings(repo.path, "--diff", "..topic") == [WEIGH]


def test_history_and_settings_come_from_the_head_commit(repo):
    repo.commit({"creak.toml": 'exclude = ["lib/"]', "lib/Till.java": build_till(60)})
    repo.commit({"docs/notes.txt": ""})
    repo.git("branch", "unchanged")
    for index in range(35):
        repo.commit({NEW: f"{FRESH}// {index}"}, "Fix the weight")
    expected = run_check(repo.path, "--diff", "main..topic")
    assert list(expected["warnings"]) == [WEIGH] and expected["history"]["files_with"] == 1
    repo.git("switch", "main")
    repo.commit({"src/creak.toml": "rules.long-method.enabled = false"})
    assert run_check(repo.path, "--diff", "main..topic") == expected
    assert list_warnings(repo.path, "--diff", "unchanged..topic", "docs") == []


def test_untracked_settings_file_applies(repo):
    repo.write({"creak.toml": "rules.long-method.enabled = false"})
    assert list_warnings(repo.path, "--diff", "main..topic") == []


def test_pre_commit_range_is_independent_of_the_checkout(repo, monkeypatch):
    repo.git("switch", "main")
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "topic")
    assert list_warnings(repo.path, "--staged", NEW) == [WEIGH]


@pytest.mark.parametrize("commit_range", ["typo..topic", "main..typo"])
def test_error_names_an_unknown_revision(repo, commit_range):
    with pytest.raises(CreakError, match="'typo'"):
        invoke_check(repo.path, "--diff", commit_range)
