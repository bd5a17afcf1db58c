"""Follow lines through a history. State is kept per blob, so renames and branches need no paths."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from creak.api import FilePatch, Hunk
from creak_training.mining.code_lines import extract_code

NO_LINE = 0  # a line id that no blob contains


class Origin(NamedTuple):
    """Where a line's code was written. `line` counts from 1, in that commit's version."""

    commit: str
    path: str
    line: int


class FileEdit(NamedTuple):
    """The code that one commit edits in one file, as line ids of the previous version."""

    removed: list[int]  # rewritten or deleted
    blamed: list[int]  # those of `removed` that have more than brackets and separators
    inserted_after: list[int]
    added_count: int


class LineTracker:
    """Gives each line an id, which it keeps until a hunk replaces it."""

    def __init__(self, read_blob: Callable[[str], bytes]) -> None:
        self._read_blob = read_blob
        self._line_ids: dict[str, array[int]] = {}  # by blob
        # By line id: the line that it replaced, or, negated, the line it was inserted after.
        self._predecessors = array("i", [NO_LINE])
        # By line id: the line that first had its code. It differs after a formatting edit.
        self._originals = array("i", [NO_LINE])
        # The origin of the first line of each run of consecutive ids.
        self._run_starts = [NO_LINE]
        self._run_origins: list[Origin | None] = [None]

    def get_line_ids(self, blob: str | None) -> "array[int]":
        """Return the ids of the lines of `blob`. Those of an untracked blob have no origin."""
        if blob is None:
            return array("i")
        if blob not in self._line_ids:
            line_count = self._read_blob(blob).count(b"\n") + 1
            self._line_ids[blob] = self._create_lines([NO_LINE] * line_count, None)
        return self._line_ids[blob]

    def find_origin(self, line_id: int) -> Origin | None:
        original = self._originals[line_id]
        run = bisect_right(self._run_starts, original) - 1
        origin = self._run_origins[run]
        return origin and origin._replace(line=origin.line + original - self._run_starts[run])

    def find_ancestors(
        self, line_ids: NDArray[np.int32], targets: NDArray[np.int32]
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """Return each line's nearest predecessor in `targets` (the line itself, if it is one).

        Also return whether an insertion lies between them. `NO_LINE` means that there is none.
        """
        predecessors = np.array(self._predecessors)
        is_final = np.zeros(len(predecessors), bool)
        is_final[targets] = is_final[NO_LINE] = True
        ancestors, is_inserted = line_ids.copy(), np.zeros(len(line_ids), bool)
        pending = np.flatnonzero(~is_final[ancestors])
        while len(pending):
            links = predecessors[ancestors[pending]]
            ancestors[pending] = np.abs(links)
            is_inserted[pending] |= links < 0
            pending = pending[~is_final[ancestors[pending]]]
        return ancestors, is_inserted

    def copy_lines(self, old_blob: str, blob: str) -> None:
        """Record that `blob` differs from `old_blob` at most in the whitespace within lines."""
        self._line_ids.setdefault(blob, self.get_line_ids(old_blob))

    def apply_patch(
        self, patch: FilePatch, blob: str, commit: str, path: str, *, is_formatting: bool
    ) -> FileEdit:
        """Record the lines of `blob`, which the non-merge `commit` wrote to `path`."""
        old_ids = self.get_line_ids(patch.old_blobs[0])
        removed, blamed, inserted_after, added_count = [], [], [], 0
        hunks: list[tuple[Hunk, array[int]]] = []
        for hunk in patch.parse_hunks():
            old_code, new_code = extract_code(hunk.removed), extract_code(hunk.added)
            new_ids = self._replace_lines(old_ids, hunk, Origin(commit, path, hunk.new_index + 1))
            hunks.append((hunk, new_ids))
            code_lines = [
                (old_ids[hunk.old_index + offset], code)
                for offset, code in enumerate(old_code)
                if code
            ]
            if is_formatting or b"".join(old_code) == b"".join(new_code):
                self._inherit_origins(code_lines, zip(new_ids, new_code, strict=True))
                continue
            added_count += sum(map(bool, new_code))
            removed += [line_id for line_id, _ in code_lines]
            blamed += [line_id for line_id, code in code_lines if code.strip(b"{}();,")]
            if not code_lines and (end := hunk.old_index + len(old_code)):
                inserted_after.append(old_ids[end - 1])
        # A blob that recurs, as after a revert or a cherry-pick, keeps its first ids.
        self._line_ids.setdefault(blob, _splice_hunks(old_ids, hunks))
        return FileEdit(removed, blamed, inserted_after, added_count)

    def apply_merge(self, patch: FilePatch, blob: str) -> None:
        """Record the lines of `blob`. Each comes from the first parent that has it."""
        if blob in self._line_ids or not any(old in self._line_ids for old in patch.old_blobs):
            return
        parents = list(map(self.get_line_ids, patch.old_blobs))
        first_new_id = len(self._predecessors)
        versions = []
        for index, old_ids in enumerate(parents):
            hunks = [(h, self._replace_lines(old_ids, h, None)) for h in patch.parse_hunks(index)]
            versions.append(np.array(_splice_hunks(old_ids, hunks)))
        # A version may end with one more id, for the empty text after the last newline.
        line_count = min(map(len, versions))
        stacked = np.stack([version[:line_count] for version in versions])
        merged = stacked[(stacked < first_new_id).argmax(axis=0), np.arange(line_count)]
        self._line_ids[blob] = array("i", merged.tobytes())

    def _replace_lines(
        self, old_ids: "array[int]", hunk: Hunk, origin: Origin | None
    ) -> "array[int]":
        """Create the added lines. They replace the removed ones in order; the rest are inserted."""
        end = hunk.old_index + len(hunk.removed)
        replaced = old_ids[hunk.old_index : end][: len(hunk.added)]
        previous = old_ids[end - 1] if end else NO_LINE
        inserted = [-previous] * (len(hunk.added) - len(replaced))
        return self._create_lines([*replaced, *inserted], origin)

    def _create_lines(self, predecessors: list[int], origin: Origin | None) -> "array[int]":
        start = len(self._predecessors)
        line_ids = array("i", range(start, start + len(predecessors)))
        self._predecessors.extend(predecessors)
        self._originals.extend(line_ids)
        self._run_starts.append(start)
        self._run_origins.append(origin)
        return line_ids

    def _inherit_origins(
        self, old_lines: list[tuple[int, bytes]], new_lines: Iterable[tuple[int, bytes]]
    ) -> None:
        """Link each reformatted line to the old line in which its first character was."""
        old_ids = [line_id for line_id, code in old_lines for _ in code] or [NO_LINE]
        offset = 0
        for line_id, code in new_lines:
            if code:
                old_id = self._predecessors[line_id] = old_ids[min(offset, len(old_ids) - 1)]
                self._originals[line_id] = self._originals[old_id]
                offset += len(code)


def _splice_hunks(
    old_ids: "array[int]", hunks: Iterable[tuple[Hunk, "array[int]"]]
) -> "array[int]":
    line_ids, position = array("i"), 0
    for hunk, added_ids in hunks:
        line_ids += old_ids[position : hunk.old_index] + added_ids
        position = hunk.old_index + len(hunk.removed)
    return line_ids + old_ids[position:]
