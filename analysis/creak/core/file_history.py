"""A file's git history: the features that models read, and the counts that messages quote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from creak.util.text import format_count, format_frequency

YEAR_DAYS = 365
FILE_SUBJECT = "its file was "


class HistoryUnavailable(NamedTuple):
    reason: str


HISTORY_DISABLED = HistoryUnavailable("turned off")


class Counts(NamedTuple):
    """Unweighted counts for messages. The models read weighted features instead."""

    changes_last_year: int = 0
    fixes_last_year: int = 0
    fixes: int = 0
    authors: int = 1
    authors_last_year: int = 0
    sibling_changes_last_year: int = 0  # summed over the other files of its directory


class Period(NamedTuple):
    """The year that `Counts` covers, for messages. No score depends on it."""

    as_of: date | None = None  # its end; None while that is close to today
    is_open_ended: bool = False  # the counts include commits dated after `as_of`

    def format_phrase(self) -> str:
        if self.as_of is None:
            return "in the last year"
        if self.is_open_ended:
            return f"since {self.as_of - timedelta(YEAR_DAYS)}"
        return f"in the year to {self.as_of}"


@dataclass(frozen=True, slots=True)
class FileHistory:
    features: Mapping[str, float]
    counts: Counts = field(default_factory=Counts)
    period: Period = field(default_factory=Period)
    # The file name without `.java`, which identifies the main class.
    class_name: str = field(default="", compare=False)

    def format_reason(self, group: str, *, name_file: bool = False) -> str:
        """Format the features of `group` as a reason, such as "fixed 7 times in the last year".

        Set `name_file` for a unit that is only a part of the file.
        """
        return (FILE_SUBJECT if name_file else "") + self._describe_group(group)

    def _describe_group(self, group: str) -> str:
        counts, year, as_of = self.counts, self.period.format_phrase(), self.period.as_of
        earlier = f"over a year before {as_of}" if as_of else "over a year ago"
        if group == "age":
            return f"added {self._describe_day(self.features['age_days'])}"
        if group == "changes":
            return self._describe_changes()
        if group == "directory":
            changes = format_count(counts.sibling_changes_last_year, "change")
            return f"in a directory whose other files had {changes} {year}"
        if group == "authors":
            if counts.authors_last_year:
                return f"changed by {format_count(counts.authors_last_year, 'author')} {year}"
            return f"changed by {format_count(counts.authors, 'author')}, {earlier}"
        if counts.fixes_last_year:
            return f"fixed {format_frequency(counts.fixes_last_year)} {year}"
        return (
            f"fixed {format_frequency(counts.fixes)}, {earlier}" if counts.fixes else "never fixed"
        )

    def _describe_changes(self) -> str:
        idle_days, change_count = self.features["idle_days"], self.counts.changes_last_year
        if change_count:
            # One or two changes raise the risk only because they are recent.
            latest = f" (most recently {self._describe_day(idle_days)})" * (change_count <= 2)
            return f"changed {format_frequency(change_count)} {self.period.format_phrase()}{latest}"
        if idle_days > YEAR_DAYS:
            return f"last changed {self._describe_day(idle_days)}"
        return f"added {self.period.format_phrase()}"

    def _describe_day(self, days: float) -> str:
        as_of, is_open_ended = self.period
        if days >= 1:
            return f"{format_count(days, 'day')} before {as_of or 'the latest commit'}"
        if as_of is None:
            return "on the day of the latest commit"
        return f"on or after {as_of}" if is_open_ended else f"on {as_of}"
