"""Growth that is measured from a unit's earlier versions."""

import pytest

from tests.analysis.diff.support import NEW, TILL, TOTAL, build_till, list_warnings, run_check
from tests.java_builders import build_class, build_long_method


def get_message(repo):
    (finding,) = run_check(repo.path, "--staged")["warnings"].values()
    return finding["message"]


def test_small_changes_block_once_their_sum_meets_the_limits(repo):
    first_commit = repo.git("rev-parse", "--short=7", "HEAD")
    for block_count in (27, 29):
        repo.stage({TILL: build_till(block_count)})
        assert list_warnings(repo.path, "--staged") == []
        repo.commit({})
    repo.stage({TILL: build_till(31)})
    assert get_message(repo).endswith(
        f"Since its first version (commit {first_commit}), it grew from 154 to 190 lines "
        "and from 127 to 157 statements. This change adds 10."
    )


@pytest.mark.parametrize(
    ("settings", "statement_count", "age_days", "is_blocked"),
    [
        ("", 5, 89, True),
        ("", 4, 89, False),
        ("", 5, 90, False),
        ("worse.added-statements = 6", 5, 1, False),
        ("worse.added-statements = 0", 0, 1, False),
        ("worse.days = 400", 5, 399, True),
        ("worse.days = 1000000000000", 5, 399, True),
        ("worse.days = 0", 5, 0, False),
    ],
)
def test_limits_on_added_statements_and_age(repo, settings, statement_count, age_days, is_blocked):
    repo.commit({TILL: build_till(40)}, days=500)
    repo.commit({"creak.toml": settings}, days=age_days)
    repo.stage({TILL: build_till(40).replace("return ", "price++;" * statement_count + "return -")})
    assert list_warnings(repo.path, "--staged") == ([TOTAL] if is_blocked else [])


def test_renames_of_the_file_and_of_the_unit_are_followed(repo):
    repo.commit({TILL: build_till(28)}, days=200)
    repo.commit({TILL: build_till(30, "sum")})
    repo.commit({TILL: "class Till { int sum(int count, int limit) { if ("})
    repo.commit({TILL: build_till(30, "sum")})
    repo.commit(
        {TILL: None, "lib/[x] Cash.java": build_class("Cash", build_long_method("sum", 30))}
    )
    repo.stage({"lib/[x] Cash.java": None, NEW: build_class("Fresh", build_long_method("add", 32))})
    message = get_message(repo)
    assert "its version 90 days before the base" in message and "from 127 to 162" in message


def test_new_unit_in_an_old_file_is_measured_from_its_first_version(repo):
    def build_files(block_count):
        return {
            TILL: build_class(
                "Till", build_long_method("total"), build_long_method("b", block_count, word="mass")
            )
        }

    commit = repo.commit(build_files(40), days=200)
    repo.stage(build_files(42))
    assert not [key for key in list_warnings(repo.path, "--staged") if key[0] == "long-method"]
    repo.commit(build_files(48))
    repo.stage(build_files(50))
    warnings = run_check(repo.path, "--staged")["warnings"]
    message = warnings["long-method", "shop.Till#b(int,int)"]["message"]
    assert f"its first version (commit {commit[:7]})" in message


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_incomplete_clone_is_measured_from_its_oldest_version(repo, tmp_path, option):
    repo.commit({TILL: build_till(40)})
    clone = repo.clone(tmp_path / "clone", option)
    clone.day = repo.day
    clone.stage({TILL: build_till(42)})
    assert list_warnings(clone.path, "--staged") == []
    clone.commit({TILL: build_till(48)})
    clone.stage({TILL: build_till(50)})
    message = get_message(clone)
    assert "its oldest version in this clone" in message and "from 202 to 252" in message


def test_merge_does_not_sum_the_growth_of_both_parents(repo):
    text = build_till(25)
    repo.git("switch", "-c", "topic")
    repo.commit({TILL: text.replace("price = 0;", "price = 0;" + "limit++;" * 40)})
    repo.git("switch", "main")
    repo.commit({TILL: text.replace("return", "count++;" * 40 + "return")})
    repo.git("merge", "--no-commit", "topic")
    assert list_warnings(repo.path, "--staged") == []
    repo.stage({TILL: (repo.path / TILL).read_text().replace("return", "price--;" * 40 + "return")})
    assert list_warnings(repo.path, "--staged") == [TOTAL]
