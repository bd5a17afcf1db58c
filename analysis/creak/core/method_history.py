"""The commits that changed one method."""

from datetime import date
from typing import Literal, NamedTuple

MAX_LISTED_CHANGES = 3


class MethodChange(NamedTuple):
    commit: str
    date: date  # the author date, in UTC
    subject: str
    kind: Literal["added", "fix", "change"]


class MethodHistory(NamedTuple):
    status: Literal["committed", "edited", "new"]  # of the analyzed text, against HEAD
    since: date  # the first day of the counted period, a year before HEAD
    changes: tuple[MethodChange, ...] = ()  # the latest of any age, newest first
    change_count: int = 0  # includes the fixes, but not the commit that added the method
    fix_count: int = 0
    stop_reason: str | None = None  # why older commits were not read
    has_exact_counts: bool = True  # false if the unread commits may be in the period
