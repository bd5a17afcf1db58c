"""Formatting and escaping of text."""

import re
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&~$|]")
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "\n")
_MAX_LISTED_NAMES = 4


def format_count(count: float, noun: str, plural: str | None = None) -> str:
    """Return, for example, "1 file" or "1,200 files". `count` is rounded."""
    return f"{count:,.0f} {noun if round(count) == 1 else plural or noun + 's'}"


def format_frequency(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count} times")


def format_names(names: Sequence[str]) -> str:
    """Return, for example, "a, b and c" or "a, b, c, d and 5 more"."""
    if len(names) > _MAX_LISTED_NAMES + 1:
        names = [*names[:_MAX_LISTED_NAMES], f"{len(names) - _MAX_LISTED_NAMES} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def collapse_whitespace(code: bytes) -> str:
    """Decode `code`, with each run of whitespace replaced by one space."""
    return b" ".join(code.split()).decode("utf-8", "replace")


def escape_control_characters(text: str) -> str:
    """Return `text` as one line that a terminal does not interpret."""
    if text.isprintable():  # much faster than the search
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_markdown(text: str) -> str:
    """Return `text` as one line of literal Markdown."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def escape_csv_formula(value: str) -> str:
    """Prefix a quote to a value that a spreadsheet would evaluate as a formula."""
    return f"'{value}" if value.startswith(_FORMULA_PREFIXES) else value
