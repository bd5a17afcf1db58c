"""Features that depend on the other units of a file."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from creak.core.units import Unit


class ContextFeature(NamedTuple):
    group: str
    label: str
    measure: Callable[[Sequence[Unit]], Sequence[float]]  # a value for each unit of a file


def _compute_file_shares(units: Sequence[Unit]) -> list[float]:
    total = sum(unit.metrics["loc"] for unit in units if unit.parent is None) or 1
    return [unit.metrics["loc"] / total for unit in units]


def _mark_deprecated(units: Sequence[Unit]) -> list[float]:
    flags: list[float] = []
    for unit in units:
        is_inherited = unit.parent is not None and flags[unit.parent]
        flags.append(float(is_inherited or "Deprecated" in unit.annotations))
    return flags


CONTEXT_FEATURES: Mapping[str, ContextFeature] = {
    "file_share": ContextFeature("file share", "share of its file's code", _compute_file_shares),
    "is_deprecated": ContextFeature("role", "deprecated", _mark_deprecated),
}
