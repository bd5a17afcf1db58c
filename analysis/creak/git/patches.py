"""Read the changed lines of commits, ignoring whitespace."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from creak.git.repository import JAVA_PATHSPEC, Repository

_OPTIONS = (
    *("--root", "-r", "-p", "-w", "-M", "-l1000", "--full-index", "--indent-heuristic", "--text"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--format=commit %H"),
)
_INDEX_LINE = re.compile(rb"\nindex ([0-9a-f,]+)\.\.([0-9a-f]+)")
_RANGE = re.compile(rb" [-+](\d+)(?:,(\d+))?")


class Hunk(NamedTuple):
    """Replaces the `removed` lines at `old_index` with the `added` lines at `new_index`."""

    old_index: int  # counts from 0
    new_index: int
    removed: list[bytes]
    added: list[bytes]


class FilePatch(NamedTuple):
    old_blobs: list[str | None]  # one per parent; None if the parent lacks the file
    text: bytes

    def parse_hunks(self, parent_index: int = 0) -> Iterator[Hunk]:
        """Yield the differences from one parent, in line order and without context lines."""
        parent_count = len(self.old_blobs)
        for section in self.text.split(b"\n@@")[1:]:
            header, *lines = section.split(b"\n")
            ranges = _RANGE.findall(header)[: parent_count + 1]
            lines = [line for line in lines if line and not line.startswith(b"\\")]
            if parent_count > 1:
                indices = int(ranges[parent_index][0]) - 1, int(ranges[-1][0]) - 1
                yield from _split_combined_hunk(lines, *indices, parent_index, parent_count)
                continue
            # An empty range names the line before it.
            old_index, new_index = (int(start) - (count != b"0") for start, count in ranges)
            contents, removed_count = [line[1:] for line in lines], int(ranges[0][1] or 1)
            yield Hunk(old_index, new_index, contents[:removed_count], contents[removed_count:])


def read_patches(
    repository: Repository, commits: Sequence[str], *, are_merges: bool = False
) -> dict[str, dict[str, FilePatch]]:
    """Return the patches of Java files, by commit id and by the id of the resulting blob.

    A merge has patches only for the files that differ from every parent.
    """
    # Without context lines, git miscounts the ranges of a combined diff.
    options = ("-c", "-U1") if are_merges else ("-U0",)
    output = b"\n" + repository.run(
        *("diff-tree", "--stdin", *_OPTIONS, *options, "--", JAVA_PATHSPEC),
        stdin="".join(f"{commit}\n" for commit in commits).encode(),
        environment={"GIT_DIFF_OPTS": ""},  # it would override -U
    )
    patches: dict[str, dict[str, FilePatch]] = {}
    for entry in output.split(b"\ncommit ")[1:]:
        header, *files = entry.split(b"\ndiff --")
        by_blob = patches[header.decode().strip()] = {}
        for text in files:
            if b"\n@@" in text and (match := _INDEX_LINE.search(text)):
                old_blobs = [
                    id_ if id_.strip("0") else None for id_ in match[1].decode().split(",")
                ]
                by_blob[match[2].decode()] = FilePatch(old_blobs, text)
    return patches


def _split_combined_hunk(
    lines: Sequence[bytes], old_index: int, new_index: int, parent_index: int, parent_count: int
) -> Iterator[Hunk]:
    hunk = Hunk(old_index, new_index, [], [])
    for line in lines:
        marker = line[parent_index : parent_index + 1]
        if marker != b" ":
            (hunk.removed if marker == b"-" else hunk.added).append(line[parent_count:])
        elif b"-" not in line[:parent_count]:  # otherwise, only another parent has the line
            if hunk.removed or hunk.added:
                yield hunk
            old_end, new_end = hunk.old_index + len(hunk.removed), hunk.new_index + len(hunk.added)
            hunk = Hunk(old_end + 1, new_end + 1, [], [])
    if hunk.removed or hunk.added:
        yield hunk
