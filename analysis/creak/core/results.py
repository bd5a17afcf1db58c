"""The serializable results of analyzing a file."""

from collections.abc import Mapping
from enum import Enum
from typing import Literal, NamedTuple, Self

from msgspec import Struct

from creak.core.symbol import Symbol
from creak.core.token_coverage import Grade
from creak.core.units import Kind, Span

Severity = Literal["warning", "info", "hint"]
SEVERITIES: tuple[Severity, ...] = ("warning", "info", "hint")  # most severe first


class Detail(Enum):
    """What a `FileResult` contains."""

    SUMMARY = "summary"  # findings, classes and reported methods
    RELATED = "related"  # the summary, with each finding's related locations
    INDEXED = "indexed"  # indices count trivial methods; findings precede `select_findings`
    METRICS = "metrics"  # every unit, with every metric and score


class RelatedLocation(NamedTuple):
    """Code that shows how to act on a finding."""

    span: Span
    message: str


class Finding(Struct, frozen=True, kw_only=True, array_like=True):
    rule: str
    severity: Severity
    path: str
    symbol: Symbol
    span: Span  # of the unit's name
    score: float
    message: str
    unit_index: int
    related_locations: tuple[RelatedLocation, ...] = ()


class Problem(Struct, frozen=True, kw_only=True, array_like=True):
    path: str
    message: str
    fatal: bool = False  # the file could not be analyzed


class UnitResult(Struct, frozen=True, kw_only=True, array_like=True):
    kind: Kind
    symbol: Symbol
    start_line: int
    end_line: int
    line: int  # of the unit's name
    column: int
    tokens: int
    overflow: Grade
    risk: float | None  # relative to the typical unit's; None where `defect-risk` does not apply
    metrics: Mapping[str, int | float]
    scores: Mapping[str, float]


class FileResult(Struct, frozen=True, kw_only=True, array_like=True):
    path: str
    findings: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    units: tuple[UnitResult, ...] = ()
    unused_suppressions: tuple[Problem, ...] = ()
    model: str | None = None  # the bundle's name, if the file was read
    with_history: bool = False
    no_history_reason: str | None = None  # set by the workspace; not cached
    generated: bool = False  # and therefore skipped
    method_grade_counts: tuple[int, ...] = (0, 0, 0, 0)  # in the order of GRADES
    skip_reason: str | None = None  # why discovery omitted the path

    @classmethod
    def from_error(cls, path: str, message: str) -> Self:
        return cls(path=path, problems=(Problem(path=path, message=message, fatal=True),))
