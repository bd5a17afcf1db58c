"""The in-memory analysis of one file, and its projection to a `FileResult`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from creak.config.settings import Settings
from creak.core.file_history import FileHistory
from creak.core.results import Detail, FileResult, Finding, Problem, UnitResult
from creak.core.rule_id import RuleId
from creak.core.token_coverage import GRADES
from creak.core.units import ScoredUnit, Suppression, Unit
from creak.engine.selection import select_findings
from creak.engine.suppression import apply_suppressions
from creak.inference.models import Models
from creak.java.syntax import Syntax
from creak.rules.registry import RULES


@dataclass(frozen=True, kw_only=True)
class FileAnalysis:
    path: str
    settings: Settings
    models: Models
    history: FileHistory | None
    is_test: bool
    syntax: Syntax | None  # None if restored from cached metrics
    units: Sequence[ScoredUnit]  # in source order
    problems: tuple[Problem, ...]
    stray_suppressions: Sequence[Suppression]
    omitted_method_count: int
    all_findings: Sequence[Finding] = ()  # before suppressions and `select_findings` apply

    @cached_property
    def findings(self) -> Sequence[Finding]:
        """The reported findings, in source order."""
        return select_findings(self._suppression_result[0], self.settings)

    def is_checked(self, unit: Unit) -> bool:
        return self.settings.check_generated or not unit.generated

    def list_checked_indices(self) -> list[int]:
        return [index for index, scored in enumerate(self.units) if self.is_checked(scored.unit)]

    def get_relative_risk(self, index: int) -> float | None:
        """Return a unit's risk relative to the typical unit's, if `defect-risk` applies to it."""
        scored, is_enabled = self.units[index], self.settings.is_rule_enabled(RuleId.DEFECT_RISK)
        if is_enabled and not self.is_test and self.is_checked(scored.unit):
            return self.models.get_relative_risk(scored, self.history)
        return None

    def to_result(self, detail: Detail = Detail.SUMMARY) -> FileResult:
        unsuppressed, unused_suppressions = self._suppression_result
        # A change is reviewed before the selection, which depends on the file's other units.
        findings = unsuppressed if detail is Detail.INDEXED else self.findings
        reported_indices = {finding.unit_index for finding in findings}
        has_metrics = detail is Detail.METRICS
        grades = [scored.coverage.grade for scored in self.units if scored.unit.kind == "method"]
        grades += GRADES[:1] * self.omitted_method_count
        return FileResult(
            path=self.path,
            findings=tuple(findings),
            problems=self.problems,
            units=tuple(
                self._create_unit_result(index, has_metrics)
                for index, scored in enumerate(self.units)
                if has_metrics or scored.unit.kind == "class" or index in reported_indices
            ),
            unused_suppressions=tuple(
                Problem(path=self.path, message=_describe_unused_suppression(suppression))
                for suppression in (*unused_suppressions, *self.stray_suppressions)
            ),
            model=self.models.bundle.manifest.name,
            with_history=self.history is not None,
            generated=bool(self.units) and not any(self.is_checked(s.unit) for s in self.units),
            method_grade_counts=tuple(map(grades.count, GRADES)),
        )

    def _create_unit_result(self, index: int, has_metrics: bool) -> UnitResult:
        scored = self.units[index]
        unit = scored.unit
        return UnitResult(
            kind=unit.kind,
            symbol=unit.symbol,
            start_line=unit.span.line,
            end_line=unit.span.end_line,
            line=unit.name_span.line,
            column=unit.name_span.column,
            tokens=scored.coverage.tokens,
            overflow=scored.coverage.grade,
            risk=self.get_relative_risk(index),
            metrics=unit.metrics if has_metrics else {"loc": unit.metrics["loc"]},
            scores=scored.scores if has_metrics else {},
        )

    @cached_property
    def _suppression_result(self) -> tuple[list[Finding], list[Suppression]]:
        findings = sorted(self.all_findings, key=attrgetter("unit_index"))
        return apply_suppressions(findings, [scored.unit for scored in self.units])


def _describe_unused_suppression(suppression: Suppression) -> str:
    rule, span = suppression
    reason = "hides nothing" if not rule or rule in RULES else "names no rule"
    return f"line {span.line}: the suppression of {rule or 'all rules'} {reason}"
