"""Reduce the lines of a hunk to their code: no comments, imports or whitespace."""

import re
from collections.abc import Sequence

# A hunk may start inside a block comment, which only a leading asterisk reveals.
_LITERAL_OR_IGNORED = re.compile(
    rb"""("(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""
    rb"|//.*+|/\*(?s:.*?)(?:\*/|\Z)"
    rb"|\n[ \t]*+(?:\*|(?:import|package)[ \t]).*+"
)
# NULs and a byte order mark are dropped, so that ASCII text in UTF-16 matches too.
_NON_TEXT_BYTES = b"\0\xfe\xff"
_WHITESPACE = b" \t\r\f"


def extract_code(lines: Sequence[bytes]) -> list[bytes]:
    """Return the code of each of `lines`; it is empty for a line without code."""
    text = b"\n".join([b"", *lines]).translate(None, _NON_TEXT_BYTES)
    code = _LITERAL_OR_IGNORED.sub(lambda match: match[1] or b"\n" * match[0].count(b"\n"), text)
    return code.translate(None, _WHITESPACE).split(b"\n")[1:]
