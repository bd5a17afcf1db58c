"""Find a method in an older version of its file, and that version after a rename."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from creak.core.units import Unit
from creak.git.raw import Change
from creak.history.contents import ContentComparer
from creak.java.masking import mask_source
from creak.java.parsed_file import parse_file
from creak.java.syntax import Syntax, parse_syntax
from creak.matching.renames import find_renames
from creak.matching.units import find_predecessor
from creak.util.errors import SourceError

_TEXT_COMPARER = ContentComparer(str.encode)  # takes texts in place of blob ids


class SourceVersion:
    """One version of a file. It is parsed on first use, unless `parsed` is given."""

    def __init__(
        self, path: str, text: str, parsed: tuple[Syntax, Sequence[Unit]] | None = None
    ) -> None:
        self.path, self.text, self._parsed = path, text, parsed

    @cached_property
    def code(self) -> str:
        """The text without comments."""
        return _remove_comments(self.text)

    def parse(self) -> tuple[Syntax, Sequence[Unit]]:
        if self._parsed is None:
            syntax = parse_syntax(self.text)
            self._parsed = syntax, parse_file(syntax, PurePosixPath(self.path).stem).units
        return self._parsed

    def get_method(self, index: int) -> "MethodVersion":
        syntax, units = self.parse()
        masked, (start, end) = syntax.masked, units[index].offsets
        context_start, context_end = max(len(masked.text[:start].rstrip()) - 1, 0), end
        if units[index].form == "lambda":  # its expression may be a prefix of an older one
            context_end = len(masked.text) - len(masked.text[end:].lstrip()) + 1
        code, code_with_context = (
            _remove_comments(
                masked.source[slice(*map(masked.get_source_offset, offsets))].decode(
                    errors="replace"
                )
            )
            for offsets in ((start, end), (context_start, context_end))
        )
        return MethodVersion(self, units[index].name, code, code_with_context, index)


class MethodVersion(NamedTuple):
    source: SourceVersion
    name: str
    code: str  # without comments
    # From the token before it, so that it is not found in a version that has more modifiers.
    code_with_context: str
    unit_index: int | None  # None if it was found by its text

    def differs_from(self, other: "MethodVersion") -> bool:
        """Whether they differ in more than whitespace and comments."""
        return self.code != other.code and _TEXT_COMPARER.have_different_tokens(
            self.code, other.code
        )

    def find_in(self, old_source: SourceVersion) -> "MethodVersion | None":
        """Return the method in `old_source`. Raises SourceError if a syntax error may hide it."""
        # Most commits to a file leave the method as it is, and then nothing is parsed.
        if all(file.code.count(self.code_with_context) == 1 for file in (old_source, self.source)):
            return self._replace(source=old_source, unit_index=None)
        old_syntax, old_units = old_source.parse()
        old_index = find_predecessor(old_units, self.source.parse()[1], self.get_index())
        if old_index is None and old_syntax.errors:
            raise SourceError("syntax error")
        return None if old_index is None else old_source.get_method(old_index)

    def get_index(self) -> int:
        if self.unit_index is not None:
            return self.unit_index
        for index, unit in enumerate(self.source.parse()[1]):
            is_candidate = unit.kind == "method" and unit.name == self.name
            if (
                is_candidate
                and self.source.get_method(index).code_with_context == self.code_with_context
            ):
                return index
        raise SourceError("syntax error")


def find_renamed_file(
    source: SourceVersion, changes: Iterable[Change], read_text: Callable[[str], str]
) -> tuple[str, str] | None:
    """Return the path and blob id of the file that `changes` delete and `source` continues."""
    blobs = {item.path: item.old_blob for item in changes if item.was_file and not item.is_file}
    name = PurePosixPath(source.path).name
    # A package move deletes thousands of files, of which few have this name.
    for paths in ([path for path in blobs if PurePosixPath(path).name == name], list(blobs)):
        deleted = {path: read_text(blobs[path]).encode() for path in paths}
        if path := find_renames(deleted, {source.path: source.text.encode()}).get(source.path):
            texts = deleted[path].decode(), source.text
            if _TEXT_COMPARER.are_related(*texts, (path, source.path)):
                return path, blobs[path]
    return None


def _remove_comments(text: str) -> str:
    return mask_source(text, keep_literals=True).text.decode()
