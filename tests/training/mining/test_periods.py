from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.api import CreakError, Repository
from creak.history.log import Change, Commit
from creak_training.mining.fixes import FixRule
from creak_training.mining.mainline import Mainline
from creak_training.mining.periods import MIN_FIXES, get_year_start, split_periods, split_years
from tests.gitrepo import DAY, GitRepo


def create_edit(path):
    return Change("M", path, path, True)


def build_mainline(changes, days=None):
    """Return a linear history whose commit ids are their indices."""
    times = np.cumsum(days or [1] * len(changes)) * DAY
    commits = [
        Commit(str(index), int(times[index]), "", "Fix a crash", commit_changes)
        for index, commit_changes in enumerate(changes)
    ]
    steps = [commit.id for commit in commits]
    return Mainline(steps, {}, {step: int(step) for step in steps}, commits)


@given(st.lists(st.integers(-30, 400), min_size=60, max_size=300))
def test_periods_are_contiguous_for_any_timestamps(days):
    mainline = build_mainline([[create_edit(str(index))] for index in range(len(days))], days)
    periods = split_periods(mainline, set(mainline.steps))
    assert 3 <= len(periods) <= 8
    bounds = [*(int(period.snapshot) for period in periods), len(days) - 1]
    for period, (start, end) in zip(periods, pairwise(bounds), strict=True):
        assert int(period.end) == end >= start + MIN_FIXES


@pytest.mark.parametrize(
    "changes",
    [
        [create_edit("Test")],
        [create_edit(f"Bulk{index}") for index in range(200)],
        [Change("A", "New", "New", True)],
    ],
)
def test_test_fixes_bulk_commits_and_additions_are_ignored(changes):
    mainline = build_mainline([changes] * 100)
    fixes = FixRule().find_fixes(None, mainline, lambda path: path != "Test")
    with pytest.raises(CreakError, match="0 fix commits"):
        split_periods(mainline, fixes)


def test_year_needs_earlier_history_commits_and_a_later_commit():
    years = {"a": 2018, "b": 2019, "c": 2020, "d": 2020, "e": 2022, "f": 2023}
    step_times = {step: get_year_start(year) + DAY for step, year in years.items()}
    periods = split_years(step_times, range(2018, 2025))
    expected = [("b", "d", 2020), ("d", "e", 2022)]
    assert [(period.snapshot, period.end, period.date.year) for period in periods] == expected


def test_fixes_in_single_merge_are_rejected():
    linear = build_mainline([[create_edit("A")]] * 100)
    merged = Mainline(["merge"], {}, dict.fromkeys(linear.steps, 0), linear.commits)
    with pytest.raises(CreakError, match="too few merge commits"):
        split_periods(merged, set(linear.steps))


def test_commit_is_ordered_by_its_merge_and_listed_merge_includes_it(tmp_path):
    repo = GitRepo(tmp_path)
    first = repo.commit({"A.java": "class A {}", "B.java": "class B {}"})
    repo.git("checkout", "-q", "-b", "topic")
    early = repo.commit({"A.java": "class A { int a; }"})
    repo.git("checkout", "-q", "main")
    later = repo.commit({"B.java": "class B { int b; }"}, days=90)
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    merge, repository = repo.git("rev-parse", "HEAD"), Repository(tmp_path)
    mainline = Mainline.read(repository, merge)
    assert mainline.steps == [first, later, merge]
    assert [commit.id for commit in mainline.list_commits(0, 2)] == [later, early]
    assert FixRule(revisions=[merge[:9]]).find_fixes(repository, mainline, bool) == {early}
