"""Parse Java, and convert offsets in the tree to lines and columns of the source."""

import time
from bisect import bisect_right
from itertools import accumulate
from operator import not_

from tree_sitter import Node, Parser

from creak.core.limits import (
    FILE_SIZE_ERROR,
    MAX_FILE_BYTES,
    PARSE_SECONDS,
    PARSE_SECONDS_PER_MEGABYTE,
)
from creak.core.units import Span
from creak.java.facts import decode_name
from creak.java.grammar import JAVA
from creak.java.masking import MaskedSource, mask_source
from creak.java.repairs import repair_source
from creak.util.errors import SourceError

_CHUNK_BYTES = 4096
# Maps the bytes of identifiers, keywords and numbers to "w", and all others to a space.
_WORD_MASK_TABLE = b"".join(
    b"w" if byte > 127 or chr(byte).isalnum() or byte in b"_$" else b" " for byte in range(256)
)


class Syntax:
    """A file's tree. Its offsets are those of the masked text, so it has no comments."""

    def __init__(self, masked: MaskedSource, parsed: bytes, root: Node) -> None:
        self.masked = masked
        self.parsed = parsed  # the masked text, with any repairs
        self.root = root
        lines = _split_lines(masked.text)
        self._line_starts = [0, *accumulate(map(len, lines))]
        self._code_lines_before = [0, *accumulate(map(not_, map(bytes.isspace, lines)))]
        self._source_line_starts = [0, *accumulate(map(len, _split_lines(masked.source)))]
        self._word_mask = b" " + parsed.translate(_WORD_MASK_TABLE)
        self._is_ascii = masked.source.isascii()
        self._last_position = (0, 0, 0)  # line, offset and column in the source
        self.errors = [self.get_span(*node.byte_range) for node in _find_error_nodes(root)]

    def get_line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def count_code_lines(self, first: int, last: int) -> int:
        """Count the lines from `first` to `last` that have more than comments and whitespace."""
        return self._code_lines_before[last] - self._code_lines_before[first - 1]

    def count_words(self, start: int, end: int) -> int:
        """Count the identifiers, keywords and literals that begin from `start` to before `end`."""
        return self._word_mask.count(b" w", start, end + 1)

    def has_code_before(self, line: int, offset: int) -> bool:
        return bool(self.masked.text[self._line_starts[line - 1] : offset].strip())

    def get_name(self, node: Node | None) -> str:
        """Return the text of `node` before any repair."""
        return decode_name(self.masked.text[slice(*node.byte_range)]) if node else ""

    def get_span(self, start: int, end: int) -> Span:
        get_source_offset = self.masked.get_source_offset
        return self.get_source_span(get_source_offset(start), get_source_offset(end))

    def get_source_span(self, start: int, end: int) -> Span:
        starts = self._source_line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        if self._is_ascii:
            return Span(first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1)
        return Span(first, self._get_column(first, start), last, self._get_column(last, end))

    def _get_column(self, line: int, offset: int) -> int:
        # Counting from the previous position keeps the time linear for a single-line file.
        last_line, last_offset, column = self._last_position
        if last_line != line:
            last_offset, column = self._source_line_starts[line - 1], 1
        between = self.masked.source[min(last_offset, offset) : max(last_offset, offset)]
        characters = len(between.decode("utf-8", "ignore"))
        column += characters if offset >= last_offset else -characters
        self._last_position = (line, offset, column)
        return column


def _split_lines(text: bytes) -> list[bytes]:
    return (text + b"\n").splitlines(keepends=True)  # as bytes, a form feed ends no line


def parse_syntax(text: str) -> Syntax:
    if len(text) > MAX_FILE_BYTES:
        raise SourceError(FILE_SIZE_ERROR)
    masked = mask_source(text)
    root = _parse_with_timeout(masked.text)
    if root.has_error and (repaired := repair_source(masked.text)) != masked.text:
        repaired_root = _parse_with_timeout(repaired)
        if _count_error_bytes(repaired_root) <= _count_error_bytes(root):
            return Syntax(masked, repaired, repaired_root)
    return Syntax(masked, masked.text, root)


def _parse_with_timeout(text: bytes) -> Node:
    """Recovering from thousands of errors in a row takes tree-sitter quadratic time."""
    timeout_seconds = PARSE_SECONDS + PARSE_SECONDS_PER_MEGABYTE * len(text) / 1e6
    deadline = time.thread_time() + timeout_seconds

    def read_chunk(offset: int, _: object) -> bytes:
        return text[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

    parser = Parser(JAVA)
    tree = parser.parse(read_chunk)
    if time.thread_time() >= deadline:
        raise SourceError(
            f"parse timeout: exceeded {timeout_seconds:.1f} s of CPU time for {len(text):,} bytes"
        )
    # Reuses the whole tree, and returns nodes that do not read their text through `read_chunk`.
    return parser.parse(text, tree).root_node


def _find_error_nodes(root: Node) -> list[Node]:
    """Return the innermost error nodes, in source order."""
    error_nodes = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        error_children = [child for child in node.children if child.has_error or child.is_error]
        if error_children:
            pending += reversed(error_children)
        else:
            error_nodes.append(node)
    return error_nodes


def _count_error_bytes(root: Node) -> int:
    return sum(node.end_byte - node.start_byte + 1 for node in _find_error_nodes(root))
