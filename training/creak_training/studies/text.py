"""Extract and mask the source text that a study passes to an encoder."""

from collections.abc import Sequence

from creak.api import Span, mask_source


def split_source_lines(text: str) -> list[str]:
    """Split `text` into the lines that a `Span` indexes."""
    return mask_source(text).source.decode().split("\n")


def extract_span(lines: Sequence[str], span: Span) -> str:
    span_lines = list(lines[span.line - 1 : span.end_line])
    span_lines[-1] = span_lines[-1][: span.end_column - 1]
    span_lines[0] = span_lines[0][span.column - 1 :]
    return "\n".join(span_lines)


def mask_indented(source: str, *, keep_comments: bool = False, keep_literals: bool = False) -> str:
    """Mask `source`, keeping line breaks and indentation and removing blank lines."""
    masked = mask_source(source, keep_comments=keep_comments, keep_literals=keep_literals).text
    return "\n".join(filter(None, (line.rstrip() for line in masked.decode().split("\n"))))
