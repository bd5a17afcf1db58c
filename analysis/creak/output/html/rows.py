"""The report's rows: one per class, with the findings on the class and on its methods."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from creak.core.results import SEVERITIES, FileResult, Finding, UnitResult
from creak.core.rule_id import RuleId
from creak.core.symbol import Symbol


class Row(Struct, kw_only=True):
    name: str
    symbol: str
    path: str
    line: int = 1
    lines: int = 0
    area: int = 1  # `lines`, minus those of nested classes, which have their own rows
    tokens: int = 0
    risk: float | None = None
    findings: list[dict[str, object]] = []


def list_classes(file: FileResult) -> Iterator[UnitResult]:
    return (unit for unit in file.units if unit.kind == "class")


def create_rows(file: FileResult) -> list[Row]:
    rows: dict[Symbol | None, Row] = {}
    for unit in list_classes(file):
        lines, name = int(unit.metrics["loc"]), unit.symbol.simple_type_name
        if outer := _find_enclosing_class(unit.symbol, rows):
            rows[outer].area = max(rows[outer].area - lines, 1)
            name = rows[outer].name + "".join(unit.symbol.types[len(outer.types) :])
        row = Row(
            name=name,
            symbol=str(unit.symbol),
            path=file.path,
            line=unit.line,
            lines=lines,
            area=lines,
            tokens=unit.tokens,
            risk=unit.risk and round(unit.risk, 2),
        )
        rows.setdefault(unit.symbol, row)

    stem = PurePosixPath(file.path).stem
    for finding in sorted(file.findings, key=_get_sort_key):
        symbol = finding.symbol
        owner = symbol if symbol in rows else _find_enclosing_class(symbol, rows)
        # The methods of a compact source file are in no declared class.
        rows.setdefault(owner, Row(name=stem, symbol=stem, path=file.path)).findings.append(
            {
                "rule": finding.rule,
                "severity": finding.severity,
                "line": finding.span.line,
                "message": finding.message,
            }
        )
    return list(rows.values())


def _get_sort_key(finding: Finding) -> tuple[bool, int]:
    """The finding that explains the row's risk comes first, then the most severe."""
    explains_risk = finding.rule == RuleId.DEFECT_RISK and finding.symbol.member is None
    return not explains_risk, SEVERITIES.index(finding.severity)


def _find_enclosing_class(symbol: Symbol, rows: Mapping[Symbol | None, Row]) -> Symbol | None:
    return next((outer for outer in symbol.list_enclosing_types() if outer in rows), None)
