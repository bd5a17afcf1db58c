"""Recompute defect risk from cached metrics, without parsing.

A commit changes every file's history features, and no other rule reads them.
"""

from dataclasses import replace
from pathlib import Path

from msgspec import Struct, structs

from creak.config.settings import Settings
from creak.core.file_history import FileHistory
from creak.core.results import Finding, Problem
from creak.core.rule_id import RuleId
from creak.core.units import ScoredUnit, Suppression
from creak.engine.analysis import FileAnalysis
from creak.engine.analyzer import RISK_SCORES, run_rules
from creak.inference.bundle import Bundle
from creak.inference.models import Models
from creak.java.metrics import METRICS
from creak.rules.registry import RULES
from creak.util.serialization import decode_json, encode_json

_RISK_RULE = RULES[RuleId.DEFECT_RISK]
_METRIC_NAMES = {
    kind: [metric.name for metric in METRICS if kind in metric.kinds] for kind in _RISK_RULE.kinds
}


class _CachedMetrics(Struct, kw_only=True, array_like=True):
    units: list[ScoredUnit]  # without source text or metrics
    metric_values: list[list[int | float]]  # per unit, without the repeated names
    findings: list[Finding]  # of the other rules
    problems: tuple[Problem, ...]
    stray_suppressions: list[Suppression]
    omitted_method_count: int


def can_rescore(bundle: Bundle) -> bool:
    """Whether only the risk heads read history, and they need no source text."""
    heads = [bundle.get_head(_RISK_RULE.id, kind, True) for kind in _RISK_RULE.kinds]
    return bundle.rules_with_history == {_RISK_RULE.id} and not any(head.fusion for head in heads)


def pack_metrics(analysis: FileAnalysis) -> bytes:
    return encode_json(
        _CachedMetrics(
            units=list(map(_strip_unit, analysis.units)),
            metric_values=[list(scored.unit.metrics.values()) for scored in analysis.units],
            findings=[entry for entry in analysis.all_findings if entry.rule not in RISK_SCORES],
            problems=analysis.problems,
            stray_suppressions=list(analysis.stray_suppressions),
            omitted_method_count=analysis.omitted_method_count,
        )
    )


def rescore_with_history(
    path: str, packed_metrics: bytes, *, settings: Settings, models: Models, history: FileHistory
) -> FileAnalysis:
    cached = decode_json(packed_metrics, _CachedMetrics)
    units = [
        structs.replace(s.unit, metrics=dict(zip(_METRIC_NAMES[s.unit.kind], values, strict=True)))
        for s, values in zip(cached.units, cached.metric_values, strict=True)
    ]
    risks = models.scorer.score_units(units, (), history, score_filter=RISK_SCORES)
    analysis = FileAnalysis(
        path=path,
        settings=settings,
        models=models,
        history=history,
        is_test=settings.is_test(Path(path)),
        syntax=None,
        units=[
            structs.replace(scored, unit=unit, scores={**scored.scores, **risk})
            for scored, unit, risk in zip(cached.units, units, risks, strict=True)
        ],
        problems=cached.problems,
        stray_suppressions=cached.stray_suppressions,
        omitted_method_count=cached.omitted_method_count,
    )
    return replace(analysis, all_findings=[*run_rules(analysis, [_RISK_RULE]), *cached.findings])


def _strip_unit(scored: ScoredUnit) -> ScoredUnit:
    unit = structs.replace(scored.unit, masked=b"", metrics={}, envy=None, responsibilities=())
    return structs.replace(scored, unit=unit)
