"""Split a history into periods. The fixes in a period label the snapshot at its start."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import NamedTuple

from creak.api import CreakError
from creak_training.mining.mainline import Mainline

MIN_FIXES = 15  # per period
_MIN_PERIODS = 3  # training, validation and test
_MAX_PERIODS = 8  # older periods mostly describe deleted code
_HALF_YEAR_SECONDS = 183 * 86_400
FIXES_HINT = "keep the default bundle, or select fixes with --fix-pattern or --fix-commits"


class Period(NamedTuple):
    snapshot: str  # the commit that precedes the period
    end: str  # its last first-parent commit
    time: int  # of the snapshot

    @property
    def date(self) -> date:
        return datetime.fromtimestamp(self.time, UTC).date()


def split_periods(mainline: Mainline, fixes: Collection[str]) -> list[Period]:
    """Return periods of about half a year's fix count each, oldest first.

    Periods are disjoint, so every training label predates the next snapshot.
    """
    fix_commits = [commit for commit in mainline.commits if commit.id in fixes]
    # One extra period precedes the first snapshot, to give it a history.
    min_fix_count = MIN_FIXES * (_MIN_PERIODS + 1)
    if len(fix_commits) < min_fix_count:
        raise CreakError(
            f"too little history: {len(fix_commits)} fix commits change production Java, and a "
            f"model needs {min_fix_count}; {FIXES_HINT}"
        )
    times = sorted(commit.time for commit in fix_commits)
    # The interquartile range is robust to wrong timestamps and dormant years.
    half_years = 2 * (times[len(times) * 3 // 4] - times[len(times) // 4]) / _HALF_YEAR_SECONDS
    period_size = max(MIN_FIXES, int(len(fix_commits) / max(half_years, _MIN_PERIODS + 1)))
    ends = range(len(fix_commits) - 1, period_size - 2, -period_size)
    end_steps = {mainline.merge_indices[fix_commits[end].id] for end in ends}
    boundaries = sorted(end_steps)[-_MAX_PERIODS - 1 :]
    if len(boundaries) <= _MIN_PERIODS:
        raise CreakError(
            "too little history: most fixes were merged in too few merge commits; "
            "pass the development branch to --as-of"
        )
    steps = mainline.steps
    return [
        Period(steps[start], steps[end], mainline.list_commits(-1, start)[-1].time)
        for start, end in pairwise(boundaries)
    ]


def split_years(step_times: Mapping[str, int], years: Iterable[int]) -> list[Period]:
    """Return a period for each of `years` that has commits, and a year of history before it.

    `step_times` has the time of each first-parent commit, oldest first.
    """
    steps, times = list(step_times), step_times.values()
    periods = []
    for year in years:
        before, start, end = (find_step(times, get_year_start(year + i)) for i in (-1, 0, 1))
        if before >= 0 and start < end < len(steps) - 1:
            periods.append(Period(steps[start], steps[end], get_year_start(year)))
    return periods


def find_step(step_times: Iterable[int], time: int) -> int:
    """Return the index of the last step before `time`, or -1. Counting tolerates wrong clocks."""
    return sum(step_time < time for step_time in step_times) - 1


def get_year_start(year: int) -> int:
    return int(datetime(year, 1, 1, tzinfo=UTC).timestamp())
