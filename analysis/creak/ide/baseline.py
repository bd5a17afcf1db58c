"""A unit's risk compared with its risk at HEAD."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from creak.core.symbol import Symbol

if TYPE_CHECKING:
    from creak.engine.analysis import FileAnalysis

Baseline = Mapping[Symbol, float]  # relative risk


def create_baseline(committed: "FileAnalysis") -> Baseline:
    """`committed` must use the current history, so that only the edit changes a score."""
    return {
        scored.unit.symbol: committed.models.get_relative_risk(scored, committed.history)
        for scored in committed.units
    }


def format_risk(risk: float, baseline_risk: float | None) -> str:
    """Return, for example, "3.1× typical, up from 2.4× at HEAD"."""
    text = f"{risk:.1f}× typical"
    if baseline_risk is None or round(baseline_risk, 1) == round(risk, 1):
        return text
    return f"{text}, {'up' if risk > baseline_risk else 'down'} from {baseline_risk:.1f}× at HEAD"
