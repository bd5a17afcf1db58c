"""Parse the entries that git's diff commands print with `--raw -z`."""

import os
from collections.abc import Iterator

from msgspec import Struct

from creak.git.repository import REGULAR_MODE_PREFIX, SUBMODULE_MODE


class Change(Struct, frozen=True, gc=False):
    status: str  # A, M, D, R or U, as in `git log --name-status`; a type change is M
    path: str
    old_path: str  # differs from `path` only in a rename
    edited: bool  # false for a deletion, an exact rename or a mode change
    blob: str = ""  # all zeros in a deletion, or if the working tree differs from the index
    old_blob: str = ""  # all zeros in an addition
    similarity: int = 100  # of a rename that git detected, in percent
    is_file: bool = True  # false for a deleted path, a symbolic link or a submodule
    was_file: bool = True
    is_submodule: bool = False


def parse_change(header: bytes, fields: Iterator[bytes]) -> Change:
    """Parse a raw or combined diff entry, consuming its paths from `fields`."""
    *columns, letters = header.decode().lstrip(":").split()
    parent_count = len(columns) // 2 - 1
    # A merge is described against the first parent that has the path.
    parent_index = (len(letters) - len(letters.lstrip("A"))) % parent_count
    status = letters[parent_index].replace("T", "M")
    old_blob, blob = columns[parent_count + 1 + parent_index], columns[-1]
    old_path = os.fsdecode(next(fields))
    return Change(
        status=status,
        path=os.fsdecode(next(fields)) if status == "R" else old_path,
        old_path=old_path,
        edited=status != "D" and old_blob != blob,
        blob=blob,
        old_blob=old_blob,
        similarity=int(letters[1:]) if status == "R" else 100,
        is_file=columns[parent_count].startswith(REGULAR_MODE_PREFIX),
        was_file=columns[parent_index].startswith(REGULAR_MODE_PREFIX),
        is_submodule=columns[parent_count] == SUBMODULE_MODE,
    )
