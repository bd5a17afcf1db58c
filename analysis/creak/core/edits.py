"""Source edits as data, independent of any output format."""

from typing import NamedTuple

from creak.core.units import Span


class TextEdit(NamedTuple):
    span: Span  # empty for an insertion
    text: str  # with LF line endings
