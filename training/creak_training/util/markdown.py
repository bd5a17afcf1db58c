"""Markdown tables."""

from collections.abc import Sequence


def format_markdown_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], delimiters: Sequence[str] = ()
) -> str:
    """Without `delimiters` (such as `---:`), cells are padded for display in a terminal."""
    columns = zip(header, *rows, strict=True)
    widths = [0 if delimiters else max(map(len, cells)) for cells in columns]
    lines = [header, delimiters or ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
