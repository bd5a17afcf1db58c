"""The types that define a rule, and the context that its check receives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from creak.config.settings import Probability, RuleOptions, Settings, describe_key
from creak.core.file_history import FileHistory
from creak.core.results import RelatedLocation, Severity
from creak.core.rule_id import RuleId
from creak.core.units import Kind, ScoredUnit, Unit
from creak.inference.manifest import Head

if TYPE_CHECKING:  # a cached run loads neither the models nor the grammar
    from creak.inference.models import Models
    from creak.java.syntax import Syntax


class ThresholdOptions(RuleOptions, frozen=True):
    threshold: Annotated[
        Probability | None,
        describe_key(
            "The score from which a unit is reported, instead of the bundle's. For `defect-risk`, "
            "it applies to classes."
        ),
    ] = None

    def get_threshold(self, kind: Kind) -> float | None:
        return self.threshold


class WarningOptions(ThresholdOptions, frozen=True):
    warning_threshold: Annotated[
        Probability | None,
        describe_key(
            "The score from which a finding is a warning, instead of the rule's own criteria."
        ),
    ] = None


class Violation(Struct, frozen=True, kw_only=True):
    unit_index: int
    severity: Severity
    score: float
    message: str


class Rule(Struct, frozen=True, kw_only=True):
    id: RuleId
    title: str
    kinds: tuple[Kind, ...]
    severity: Severity  # the highest default severity
    check: Callable[["RuleContext"], Iterator[Violation]]
    option_type: type[RuleOptions] = ThresholdOptions
    applies_to: Callable[[Unit], bool] = lambda _: True  # False for an exempt unit
    # The severity that a unit's metrics decide, or None if its score decides.
    get_fixed_severity: Callable[[Unit], Severity | None] = lambda _: None
    checks_tests: bool = True
    test_threshold: float | None = None  # replaces the bundle's report threshold in test code
    find_related_locations: Callable[["RuleContext", int], Iterable[RelatedLocation]] | None = None
    # Markdown sections of the rule's documentation page.
    reports: str
    rationale: str
    remedy: str

    def get_options(self, settings: Settings) -> RuleOptions:
        return settings.rules.get(self.id) or self.option_type()

    def is_reportable(self, unit: Unit) -> bool:
        """Whether `unit` is reported if its score reaches the threshold."""
        return not unit.is_trivial and self.applies_to(unit)

    def get_threshold(self, options: RuleOptions, head: Head, is_test: bool) -> float:
        configured = options.get_threshold(head.kind)
        default = (is_test and self.test_threshold) or head.report_threshold
        return default if configured is None else configured


class RuleContext(Struct, frozen=True, kw_only=True):
    """One rule's view of one file."""

    rule: Rule
    options: RuleOptions
    models: "Models"
    syntax: "Syntax | None"  # None when only the risk is recomputed from cached metrics
    history: FileHistory | None
    is_test: bool
    units: Sequence[ScoredUnit]
    candidates: Sequence[tuple[int, ScoredUnit]]  # checked units of the rule's kinds, by index

    def find_flagged_units(self) -> Iterator[tuple[int, Unit, float]]:
        """Yield the index, unit and score of each reportable candidate above the threshold.

        A unit whose metrics make it a warning needs no score, unless a threshold is configured.
        """
        rule = self.rule
        if self.is_test and not rule.checks_tests:
            return
        thresholds = {kind: self.get_threshold(kind) for kind in rule.kinds}
        for index, scored in self.candidates:
            unit, score = scored.unit, scored.scores.get(rule.id)
            if score is None:
                continue
            is_flagged = score >= thresholds[unit.kind] or (
                self.options.get_threshold(unit.kind) is None
                and rule.get_fixed_severity(unit) == "warning"
            )
            if is_flagged and rule.is_reportable(unit):
                yield index, unit, score

    def get_threshold(self, kind: Kind) -> float:
        head = self._get_head(self.rule.id, kind)
        return self.rule.get_threshold(self.options, head, self.is_test)

    def get_severity(self, unit: Unit, score: float) -> Severity:
        """For a rule with WarningOptions. Test code never gets a warning, so it never blocks."""
        assert isinstance(self.options, WarningOptions)
        if self.is_test:
            return "hint"
        threshold = self.options.warning_threshold
        if threshold is None:
            if fixed_severity := self.rule.get_fixed_severity(unit):
                return fixed_severity
            threshold = self._get_head(self.rule.id, unit.kind).warning_threshold
        return "warning" if threshold is not None and score >= threshold else "hint"

    def format_typical_values(self, kind: Kind, *metrics: str) -> str:
        """Return, for example, " (typical: 6 and 11)", or "" if the bundle lacks a value."""
        typical = dict(self._get_head(self.rule.id, kind).typical)
        # The risk message quotes the typical size too, and the two must agree.
        if "loc" in (risk_typical := self._get_head(RuleId.DEFECT_RISK, kind).typical):
            typical["loc"] = risk_typical["loc"]
        if not all(metric in typical for metric in metrics):
            return ""
        return f" (typical: {' and '.join(f'{typical[metric]:.0f}' for metric in metrics)})"

    def _get_head(self, rule: str, kind: Kind) -> Head:
        return self.models.get_head(rule, kind, self.history)
