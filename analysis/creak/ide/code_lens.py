"""A one-line summary of each class and each reported method."""

from collections import defaultdict
from collections.abc import Iterator

from creak.core.results import FileResult, UnitResult
from creak.core.rule_id import RuleId
from creak.ide.baseline import Baseline, format_risk


def list_lens_titles(result: FileResult, baseline: Baseline) -> Iterator[tuple[UnitResult, str]]:
    """Yield each unit with a title of its risk and the other rules that report it."""
    rules_by_position = defaultdict[tuple[int, int], list[str]](list)
    for finding in result.findings:
        if finding.rule != RuleId.DEFECT_RISK:
            rules_by_position[finding.span.line, finding.span.column].append(finding.rule)
    for unit in result.units:
        parts = rules_by_position[unit.line, unit.column]
        if unit.risk is not None:
            parts = [f"risk {format_risk(unit.risk, baseline.get(unit.symbol))}", *parts]
        if parts:
            yield unit, " · ".join(parts)
