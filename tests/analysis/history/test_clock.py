import random

import pytest

from creak.history.clock import DAY, Clock
from tests.analysis.history.helpers import build_source, read_history
from tests.gitrepo import START

YEAR = 365 * DAY
DAILY = [START + day * DAY for day in range(40)]


@pytest.mark.parametrize("seed", range(30))
def test_outliers_do_not_change_other_commit_times(seed):
    generator, times = random.Random(seed), list(DAILY)
    for _ in range(generator.randint(1, 5)):
        outlier_time = generator.choice([0, START - 20 * YEAR, START + YEAR, START + 60 * YEAR])
        times.insert(generator.choice([0, 20, len(times)]), outlier_time)
    clock = Clock(times)
    assert clock.now == DAILY[-1]
    assert set(clock.times) == set(DAILY)
    assert all(new == old for old, new in zip(times, clock.times, strict=True) if old in DAILY)


def test_an_outlier_takes_the_time_of_the_next_commit():
    assert Clock([*DAILY[:9], START + YEAR, *DAILY[9:]]).times[9] == DAILY[9]


def test_six_commits_after_a_gap_are_not_outliers():
    resumed = [START + 3 * YEAR + day * DAY for day in range(6)]
    assert Clock(DAILY + resumed[:5]).now == DAILY[-1]
    assert Clock(DAILY + resumed).times == DAILY + resumed
    assert Clock(DAILY + [time + 60 * YEAR for time in resumed]).now == DAILY[-1]


def test_regular_long_gaps_are_not_outliers():
    times = [START + index * 200 * DAY for index in range(30)]
    assert Clock(times).times == times


def test_outliers_do_not_change_features_of_other_files(repo):
    for version in range(16):
        repo.commit({"A.java": build_source("A", version)}, "Fix it")
    expected = read_history(repo, "A.java").features
    repo.commit({"Future.java": build_source("Future")}, days=20_000)
    repo.commit({"Past.java": build_source("Past")}, days=-35_000)
    repo.commit({"Future.java": build_source("Future", 1)}, "Fix it", days=35_000)
    for name in ("idle_days", "age_days", "recent_fixes"):
        assert read_history(repo, "A.java").features[name] == expected[name]
    assert read_history(repo, "Past.java").features["age_days"] == 0
    assert read_history(repo, "Future.java").format_reason("fixes") == "fixed once since 2019-09-30"
