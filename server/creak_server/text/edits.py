"""Text edits, and the mapping of offsets from an earlier version through them."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

# Line diffing is quadratic in the worst case. A larger replacement is a single splice.
_MAX_COMPARED_LINES = 3000


class Splice(NamedTuple):
    start: int
    end: int
    length: int  # of the replacement


class Edit:
    def __init__(self, start: int, removed: str, inserted: str) -> None:
        self._start = start
        self._removed = removed
        self._inserted = inserted

    @cached_property
    def splices(self) -> list[Splice]:
        """The minimal changes, last first. Some clients replace whole lines or the whole text."""
        old = self._removed.splitlines(keepends=True)
        new = self._inserted.splitlines(keepends=True)
        if not 1 < len(old) <= _MAX_COMPARED_LINES or len(new) > _MAX_COMPARED_LINES:
            return [trim_edit(self._start, self._removed, self._inserted)]
        starts = list(accumulate(map(len, old), initial=self._start))
        return [
            trim_edit(starts[i], "".join(old[i:j]), "".join(new[k:m]))
            for tag, i, j, k, m in reversed(SequenceMatcher(None, old, new).get_opcodes())
            if tag != "equal"
        ]


def map_range(start: int, end: int, edits: Iterable[Edit]) -> tuple[int, int] | None:
    """Map the range `start`..`end` through `edits`. Return None if they delete it."""
    for edit in edits:
        for splice in edit.splices:
            delta = splice.length - (splice.end - splice.start)
            if splice.end <= start:
                start, end = start + delta, end + delta
            elif splice.start < end:
                inserted_end = splice.start + splice.length
                start = start if start <= splice.start else inserted_end
                end = end + delta if end >= splice.end else splice.start
                if start >= end:
                    return None
    return start, end


def trim_edit(start: int, removed: str, inserted: str) -> Splice:
    """Exclude the common prefix and suffix of `removed` and `inserted` from a replacement."""
    prefix = len(commonprefix([removed, inserted]))  # noqa: RUF071 (these are not paths)
    suffix = len(commonprefix([removed[prefix:][::-1], inserted[prefix:][::-1]]))  # noqa: RUF071
    return Splice(start + prefix, start + len(removed) - suffix, len(inserted) - prefix - suffix)
