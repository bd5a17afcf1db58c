"""One version of a document's text, with all position conversions.

pygls's documents also end lines at form feeds, unlike LSP and Java.
"""

import re
from array import array
from bisect import bisect_right
from functools import cached_property

from lsprotocol import types

from creak.api import Span

_LINE_END = re.compile(r"\r\n?|\n")
# Position encoding -> (codec, bytes per code unit).
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class SourceText:
    """Offsets count code points from 0. Positions use the negotiated `encoding`."""

    def __init__(self, source: str, encoding: str) -> None:
        self.source = source
        self.encoding = encoding
        self._codec, self._unit_size = _CODECS[encoding]

    @cached_property
    def _line_starts(self) -> "array[int]":
        return array("L", [0, *(match.end() for match in _LINE_END.finditer(self.source))])

    @property
    def newline(self) -> str:
        match = _LINE_END.search(self.source)
        return match.group() if match else "\n"

    def to_offset(self, position: types.Position) -> int:
        """Clamp `position` to the end of its line, or of the text."""
        starts = self._line_starts
        if position.line >= len(starts):
            return len(self.source)
        start = starts[position.line]
        end = starts[position.line + 1] if position.line + 1 < len(starts) else len(self.source)
        line = self._encode(self.source[start:end].rstrip("\r\n"))
        prefix = line[: position.character * self._unit_size]
        return start + len(prefix.decode(self._codec, "ignore"))

    def to_position(self, offset: int) -> types.Position:
        line = bisect_right(self._line_starts, offset) - 1
        prefix = self._encode(self.source[self._line_starts[line] : offset])
        return types.Position(line, len(prefix) // self._unit_size)

    def to_range(self, start: int, end: int) -> types.Range:
        return types.Range(self.to_position(start), self.to_position(end))

    def locate_span(self, span: Span) -> types.Range:
        return self.to_range(*self.to_offsets(span))

    def to_offsets(self, span: Span) -> tuple[int, int]:
        start = self._to_offset(span.line, span.column)
        return start, self._to_offset(span.end_line, span.end_column)

    def _to_offset(self, line: int, column: int) -> int:
        starts = self._line_starts
        if line > len(starts):
            return len(self.source)
        # Creak's columns exclude the BOM, which some clients send.
        bom_length = line == 1 and self.source.startswith("\ufeff")
        return min(starts[line - 1] + bom_length + column - 1, len(self.source))

    def _encode(self, text: str) -> bytes:
        return text.encode(self._codec, "replace")
