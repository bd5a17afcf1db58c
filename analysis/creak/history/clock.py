"""Find the reference time of a history, and replace commit times that come from a wrong clock."""

from collections.abc import Sequence
from itertools import pairwise

DAY = 86_400

# The reference time comes from the last commits only, so that an outlier's effect expires.
_WINDOW_COMMITS = 500
# Up to this many commits beyond an unusual gap are outliers. More mean that work has resumed.
_MAX_OUTLIERS = 5
_MIN_UNUSUAL_GAP = 60 * DAY
_IMPLAUSIBLE_GAP = 3650 * DAY
_MAX_OUTLIERS_AFTER_IMPLAUSIBLE_GAP = 30
# With fewer commits on the other side of a gap, either side could be the wrong one.
_MIN_INLIERS = 10
_CADENCE_COMMITS = 50


class Clock:
    """Corrected times for commits in topological order. The wall clock is never read."""

    def __init__(self, times: Sequence[int]) -> None:
        self.now = _find_latest_valid_time(sorted(times[-_WINDOW_COMMITS:]))
        self._earliest = _find_earliest_valid_time(sorted(times))
        # True if the last commit is dated after `now`: a wrong clock, or work that just resumed.
        self.has_later_commits = bool(times) and times[-1] > self.now
        # An outlier takes the time of the next valid commit.
        self.times = [*times, self.now]
        for index in reversed(range(len(times))):
            if not self._earliest <= times[index] <= self.now:
                self.times[index] = self.times[index + 1]
        self.times.pop()

    def correct_time(self, time: int, next_index: int) -> int:
        """Return the corrected `time` of a commit at or just before `times[next_index]`."""
        if self._earliest <= time <= self.now:
            return time
        return self.times[next_index] if next_index < len(self.times) else self.now


def _find_latest_valid_time(sorted_times: Sequence[int]) -> int:
    count = len(sorted_times)
    first_index = max(_MIN_INLIERS, count // 2, count - _MAX_OUTLIERS_AFTER_IMPLAUSIBLE_GAP)
    for index in range(first_index, count):
        max_gap = _IMPLAUSIBLE_GAP
        if count - index <= _MAX_OUTLIERS:
            max_gap = _get_max_usual_gap(sorted_times[max(index - _CADENCE_COMMITS, 0) : index])
        if sorted_times[index] - sorted_times[index - 1] > max_gap:
            return sorted_times[index - 1]
    return sorted_times[-1] if sorted_times else 0


def _get_max_usual_gap(sorted_times: Sequence[int]) -> int:
    """Long pauses are usual in a repository that has had three of them."""
    gaps = sorted(later - earlier for earlier, later in pairwise(sorted_times))
    return min(max(_MIN_UNUSUAL_GAP, 2 * gaps[-3]), _IMPLAUSIBLE_GAP)


def _find_earliest_valid_time(sorted_times: Sequence[int]) -> int:
    """Author dates may be years old, so only an implausible gap marks outliers in the past."""
    if len(sorted_times) < _MIN_INLIERS + _MAX_OUTLIERS:
        return 0
    return sorted_times[_MAX_OUTLIERS] - _IMPLAUSIBLE_GAP
