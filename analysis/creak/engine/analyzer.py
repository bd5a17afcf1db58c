"""The pipeline: parse a file, score its units, and run the rules."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePath

from creak.config.settings import Settings
from creak.core.file_history import FileHistory
from creak.core.results import Detail, Finding, Problem
from creak.core.rule_id import RuleId
from creak.core.units import Kind, ScoredUnit
from creak.engine.analysis import FileAnalysis
from creak.inference.models import Models
from creak.inference.scorer import ALL_SCORES, ScoreFilter
from creak.java.parsed_file import parse_file
from creak.java.syntax import Syntax
from creak.rules.base import Rule, RuleContext
from creak.rules.registry import RULES

RISK_SCORES: ScoreFilter = {RuleId.DEFECT_RISK: ALL_SCORES[RuleId.DEFECT_RISK]}
_REPORTABLE_SMELLS = {name: r.is_reportable for name, r in RULES.items() if name not in RISK_SCORES}


def analyze_source(
    path: str,
    source: str | Syntax,
    *,
    settings: Settings,
    models: Models,
    history: FileHistory | None,
    detail: Detail | None = None,
    use_transformer: bool = True,
    check_cancelled: Callable[[], None] | None = None,
) -> FileAnalysis:
    """Analyze `source`. `path` is absolute, or relative to the working directory.

    With `detail`, work that `to_result(detail)` does not need is skipped. `check_cancelled` is
    called while a transformer runs, and may raise. Raises SourceError beyond an input limit.
    """
    # A method with at most as many bytes as the budget has tokens cannot overflow.
    max_omitted_bytes = models.bundle.manifest.token_budget if detail is Detail.SUMMARY else 0
    parsed = parse_file(source, PurePath(path).stem, max_omitted_bytes)
    is_test = settings.is_test(Path(path))
    score_filter = ALL_SCORES
    if detail not in (None, Detail.METRICS):
        # A summary has every unit's risk, but a smell's score only where it can be reported.
        score_filter = {**_REPORTABLE_SMELLS, **({} if is_test else RISK_SCORES)}
    analysis = FileAnalysis(
        path=path,
        settings=settings,
        models=models,
        history=history,
        is_test=is_test,
        syntax=parsed.syntax,
        units=models.score_units(
            parsed.units, history, score_filter, use_transformer, check_cancelled
        ),
        problems=_describe_syntax_errors(path, parsed.syntax),
        stray_suppressions=parsed.stray_suppressions,
        omitted_method_count=parsed.omitted_method_count,
    )
    findings = run_rules(analysis, RULES.values(), with_related=detail in (None, Detail.RELATED))
    return replace(analysis, all_findings=list(findings))


def run_rules(
    analysis: FileAnalysis, rules: Iterable[Rule], *, with_related: bool = False
) -> Iterator[Finding]:
    checked_units: dict[Kind, list[tuple[int, ScoredUnit]]] = {"class": [], "method": []}
    for index in analysis.list_checked_indices():
        checked_units[analysis.units[index].unit.kind].append((index, analysis.units[index]))
    for rule in rules:
        options = rule.get_options(analysis.settings)
        if not options.enabled:
            continue
        context = RuleContext(
            rule=rule,
            options=options,
            models=analysis.models,
            syntax=analysis.syntax,
            history=analysis.history,
            is_test=analysis.is_test,
            units=analysis.units,
            candidates=[candidate for kind in rule.kinds for candidate in checked_units[kind]],
        )
        find_related = rule.find_related_locations if with_related else None
        for violation in rule.check(context):
            index = violation.unit_index
            yield Finding(
                rule=rule.id.value,
                severity=options.severity or violation.severity,
                path=analysis.path,
                symbol=analysis.units[index].unit.symbol,
                span=analysis.units[index].unit.name_span,
                score=violation.score,
                message=violation.message,
                unit_index=index,
                related_locations=tuple(find_related(context, index)) if find_related else (),
            )


def _describe_syntax_errors(path: str, syntax: Syntax) -> tuple[Problem, ...]:
    if not syntax.errors:
        return ()
    first, *others = syntax.errors
    remainder = f" (and {len(others)} more)" if others else ""
    location = f"line {first.line}, column {first.column}{remainder}"
    message = f"syntax error at {location}; results near it may be incomplete"
    return (Problem(path=path, message=message),)
