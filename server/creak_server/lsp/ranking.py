"""A file's classes and reported methods by risk, for the "Riskiest code" view."""

from dataclasses import dataclass, field

from lsprotocol import types

from creak.api import FileResult, Span, UnitResult
from creak_server.lsp.diagnostics import SpanLocator


@dataclass(slots=True, kw_only=True)
class RiskyUnit:
    uri: str
    range: types.Range
    kind: str
    name: str
    symbol: str
    multiple: float


@dataclass(slots=True, kw_only=True)
class RiskyClass(RiskyUnit):
    methods: list[RiskyUnit] = field(default_factory=list)


def get_name_start(unit: UnitResult) -> Span:
    return Span(unit.line, unit.column, unit.line, unit.column)


def list_risky_classes(uri: str, result: FileResult, locate_span: SpanLocator) -> list[RiskyClass]:
    classes: list[tuple[int, RiskyClass]] = []  # (end line, class)
    for unit in result.units:
        name_range = locate_span(get_name_start(unit))
        if unit.risk is None or name_range is None:
            continue
        risky_unit = (RiskyClass if unit.kind == "class" else RiskyUnit)(
            uri=uri,
            range=name_range,
            kind=unit.kind,
            name=unit.symbol.member or unit.symbol.simple_type_name,
            symbol=str(unit.symbol),
            multiple=unit.risk,
        )
        if isinstance(risky_unit, RiskyClass):
            classes.append((unit.end_line, risky_unit))
        elif parent := next((cls for end, cls in reversed(classes) if end >= unit.end_line), None):
            parent.methods.append(risky_unit)
    for _, risky_class in classes:
        risky_class.methods.sort(key=lambda method: -method.multiple)
    return [risky_class for _, risky_class in classes]
