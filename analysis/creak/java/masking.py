"""Java text without its comments and the contents of its literals.

The parser, the line counts and the tokenizer read the masked text. It preserves line numbers.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass

STRING_MASK = b'"STR"'
CHARACTER_MASK = b"'C'"

# The compiler turns \u005c into a backslash before it reads anything else, so it escapes too.
_BACKSLASH = rb"\\(?:u+005[cC])?+"
_ESCAPE = _BACKSLASH + rb"(?:" + _BACKSLASH + rb"|[^\n])?+"
# An unclosed comment or literal runs to the end of its file or line, so nothing is scanned twice.
_COMMENT_OR_LITERAL = re.compile(
    rb"//[^\n]*+"
    rb"|/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?+"
    rb'|"""(?:[^"\\]++|' + _ESCAPE + rb'|"(?!""))*+(?:""")?+'
    rb'|"(?:[^"\\\n]++|' + _ESCAPE + rb')*+(")?+'
    rb"|'(?:[^'\\\n]++|" + _ESCAPE + rb")*+(')?+"
)
_SLASH, _QUOTE = b'/"'


@dataclass(frozen=True, slots=True)
class MaskedSource:
    """The source and the masked text, as UTF-8 with LF line endings, and their offset mapping."""

    source: bytes
    text: bytes
    comments: list[tuple[int, int]]  # start and end in `source`
    comment_lines: list[int]  # prefix sums of the comments' line counts
    mask_ends: list[int]  # where each replacement ends in `text`
    source_ends: list[int]  # where what it replaced ends in `source`

    def get_source_offset(self, offset: int) -> int:
        """Map `offset`, a token boundary in the masked text, to the source."""
        last = bisect_right(self.mask_ends, offset) - 1
        return self.source_ends[last] + offset - self.mask_ends[last]


def mask_source(
    text: str, *, keep_comments: bool = False, keep_literals: bool = False
) -> MaskedSource:
    """Remove comments, and replace string and character literals with placeholders."""
    # Not `splitlines`: a form feed ends no line in Java.
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = lines.encode("utf-8", "replace")
    pieces: list[bytes] = []
    comments: list[tuple[int, int]] = []
    comment_lines, mask_ends, source_ends = [0], [0], [0]
    for match in _COMMENT_OR_LITERAL.finditer(source):
        start, end = span = match.span()
        if source[start] == _SLASH:
            newline_count = source.count(b"\n", start, end)
            comments.append(span)
            comment_lines.append(comment_lines[-1] + newline_count + 1)
            if keep_comments:
                continue
            replacement = b"\n" * newline_count or b" "
            if source[start + 1] != _SLASH and not source.endswith(b"*/", start + 2, end):
                replacement = b"/*" + replacement  # unterminated: the parser reports it
        elif keep_literals:
            continue
        elif match.lastindex:
            replacement = STRING_MASK if source[start] == _QUOTE else CHARACTER_MASK
        elif source.endswith(b'"""', start + 3, end):
            replacement = STRING_MASK + b"\n" * source.count(b"\n", start, end)
        else:
            continue  # unterminated: the parser reports it
        unmasked = source[source_ends[-1] : start]
        pieces += (unmasked, replacement)
        mask_ends.append(mask_ends[-1] + len(unmasked) + len(replacement))
        source_ends.append(end)
    pieces.append(source[source_ends[-1] :])
    return MaskedSource(source, b"".join(pieces), comments, comment_lines, mask_ends, source_ends)
