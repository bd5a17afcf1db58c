"""Compute a file's history features for the models, and its counts for messages."""

import time
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cached_property
from itertools import compress
from math import sqrt
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from creak.core.file_history import YEAR_DAYS, Counts, FileHistory, Period
from creak.history.clock import DAY, Clock
from creak.history.relative import RelativeFeatures

if TYPE_CHECKING:
    from creak.history.timeline import Timeline

# Increment this when a feature or the timeline changes its meaning.
HISTORY_VERSION = 4

_HALF_LIFE_DAYS = 180
_WEIGHT_WITHOUT_ISSUE = 0.1
# Messages name the reference date once it is further than this from today.
_DORMANT_DAYS = 30
_EPOCH = date(1970, 1, 1)


class Feature(NamedTuple):
    group: str  # features of a group are attributed together
    label: str
    direction: int  # monotonic constraint: 1 if risk increases with the value, -1 if it decreases


FEATURES: Mapping[str, Feature] = {
    "issue_commits": Feature("changes", "recent commits, most of all small ones for an issue", 1),
    "relative_commits": Feature("changes", "recent commits, as a multiple of the mean file's", 1),
    "idle_days": Feature("changes", "days since the last change", -1),
    "recent_fixes": Feature("fixes", "recent fixes", 1),
    "recent_authors": Feature("authors", "recent authors", 1),
    "age_days": Feature("age", "days since it was added", -1),
    "relative_changes": Feature("changes", "changes, as a multiple of the mean file's", 1),
    "relative_months": Feature("changes", "active months, as a multiple of the mean file's", 1),
    "relative_fixes": Feature("fixes", "fixes, as a multiple of the mean file's", 1),
    "idle_rank": Feature("changes", "percentage of files that changed more recently", -1),
    "age_rank": Feature("age", "percentage of files that are newer", -1),
    "directory_changes": Feature("directory", "changes to the other files of its directory", 1),
}


class HistoryFeatureExtractor:
    """Measures the files of one timeline, as of its newest ordinary commit."""

    def __init__(self, timeline: "Timeline") -> None:
        self._timeline = timeline
        self._clock = clock = Clock(timeline.times)
        self._period = _get_period(clock)
        self._ages = list(map(self._get_age_days, clock.times))
        weights: list[float] = [0.5 ** (age / _HALF_LIFE_DAYS) for age in self._ages]
        self._weights = weights
        weighted_edit_count = sum(map(mul, weights, timeline.file_counts))
        self._mean_commits = weighted_edit_count / (len(timeline.head_files) or 1) or 1
        # Normalized by the repository's mean: if no commit cites an issue, each has weight 1.
        issue_share = sum(compress(weights, timeline.issue_flags)) / (sum(weights) or 1)
        mean_weight = issue_share + (1 - issue_share) * _WEIGHT_WITHOUT_ISSUE
        self._issue_weights = _WEIGHT_WITHOUT_ISSUE / mean_weight, 1 / mean_weight

    def get_history(self, path: str) -> FileHistory | None:
        """Return the history of `path`, which is relative to the repository's root."""
        file_index = self.get_file_index(path)
        return None if file_index is None else self.measure_file(file_index, path)

    def get_file_index(self, path: str) -> int | None:
        return self._timeline.head_files.get(path)

    def get_digest(self, file_index: int) -> bytes:
        """Return a value that changes whenever the result of `measure_file` does."""
        return b"%b %d %d" % (self._digest, file_index, self._period.as_of is None)

    @cached_property
    def _digest(self) -> bytes:
        return self._timeline.compute_digest()

    @cached_property
    def _relative(self) -> RelativeFeatures:
        timeline = self._timeline
        issue_weights = [self._issue_weights[flag] for flag in timeline.issue_flags]
        file_ages = {file: self._get_file_age(file) for file in timeline.head_files.values()}
        return RelativeFeatures(timeline, self._ages, issue_weights, file_ages)

    def measure_file(self, file_index: int, path: str) -> FileHistory:
        timeline, ages, weights = self._timeline, self._ages, self._weights
        age = self._get_file_age(file_index)
        edits, creator = timeline.edits[file_index], timeline.creators[file_index]
        fixes = [edit for edit in edits if timeline.fix_flags[edit]]
        last_edits = {timeline.authors[edit]: edit for edit in edits}
        values = {
            "issue_commits": sum(map(self._get_issue_weight, edits)),
            "relative_commits": sum(weights[edit] for edit in edits) / self._mean_commits,
            "idle_days": min([age, *(ages[edit] for edit in edits)]),
            "recent_fixes": sum(weights[fix] for fix in fixes),
            "recent_authors": sum(0.5 ** (ages[edit] / YEAR_DAYS) for edit in last_edits.values()),
            "age_days": age,
            **self._relative.measure_file(file_index),
        }
        authors_last_year = {timeline.authors[edit] for edit in edits if ages[edit] <= YEAR_DAYS}
        if age <= YEAR_DAYS:
            authors_last_year.add(creator)
        counts = Counts(
            changes_last_year=sum(ages[edit] <= YEAR_DAYS for edit in edits),
            fixes_last_year=sum(ages[fix] <= YEAR_DAYS for fix in fixes),
            fixes=len(fixes),
            authors=len({creator, *last_edits}),
            authors_last_year=len(authors_last_year),
            sibling_changes_last_year=self._relative.count_sibling_changes(file_index),
        )
        return FileHistory(
            features={name: round(float(values[name]), 4) for name in FEATURES},
            counts=counts,
            period=self._period,
            class_name=path.rpartition("/")[2].removesuffix(".java"),
        )

    def _get_issue_weight(self, edit: int) -> float:
        weight = self._weights[edit] * self._issue_weights[self._timeline.issue_flags[edit]]
        return weight / sqrt(self._timeline.file_counts[edit])

    def _get_file_age(self, file: int) -> float:
        creation = self._timeline.creation_times[file], self._timeline.creation_indexes[file]
        return self._get_age_days(self._clock.correct_time(*creation))

    def _get_age_days(self, timestamp: int) -> float:
        return (self._clock.now - timestamp) / DAY


def _get_period(clock: Clock) -> Period:
    if abs(time.time() - clock.now) <= _DORMANT_DAYS * DAY:
        return Period()
    days = min(clock.now // DAY, (date.max - _EPOCH).days)
    return Period(_EPOCH + timedelta(days), clock.has_later_commits)
