from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from creak.config.settings import Probability, describe_key
from creak.core.file_history import FILE_SUBJECT, FileHistory
from creak.core.results import Severity
from creak.core.rule_id import RuleId
from creak.core.units import Kind, Unit
from creak.inference.features import HISTORY
from creak.rules.base import Rule, RuleContext, ThresholdOptions, Violation

if TYPE_CHECKING:  # a cached run loads no model
    from creak.inference.attribution import FeatureAttribution

MAX_METHODS_PER_FILE = 3
_MAX_REASONS = 2
_MIN_REASON_EXCESS = 3  # over the typical value
_MIN_METHOD_SIZE = 10  # in `Unit.logic_size`
_INFO_ODDS_RATIO = 2  # to the report threshold
_MIN_INFO_BRANCHES = {"class": 30, "method": 7}
_MIN_INFO_FIXES = 3  # of the file, in the last year


class RiskOptions(ThresholdOptions, frozen=True):
    method_threshold: Annotated[
        Probability | None,
        describe_key("The score from which a method is reported, instead of the bundle's."),
    ] = None

    def get_threshold(self, kind: Kind) -> float | None:
        return self.method_threshold if kind == "method" else self.threshold


def _join_reasons(phrases: Sequence[str]) -> str:
    """Join `phrases` with "and", without repeating a subject that all of them share."""
    if phrases and all(phrase.startswith(FILE_SUBJECT) for phrase in phrases):
        return FILE_SUBJECT + " and ".join(phrase.removeprefix(FILE_SUBJECT) for phrase in phrases)
    return " and ".join(phrases)


def _has_logic(unit: Unit) -> bool:
    """Whether `unit` is more than a getter, a delegation or a table, if it is a method."""
    return unit.kind == "class" or unit.logic_size >= _MIN_METHOD_SIZE


def _get_severity(context: RuleContext, unit: Unit, score: float) -> Severity:
    """Return "info" for a high risk in intricate code, which recent fixes bear out."""
    threshold, metrics = context.get_threshold(unit.kind), unit.metrics
    is_high = score * (1 - threshold) >= _INFO_ODDS_RATIO * threshold * (1 - score)
    if unit.kind == "class":
        branch_count = metrics["non_table_cyclomatic"] - metrics["methods"]
    else:
        branch_count = metrics["non_table_cyclomatic"] - 1
    is_intricate = branch_count >= _MIN_INFO_BRANCHES[unit.kind]
    has_fixes = context.history is None or _has_recent_fixes(context.history)
    return "info" if is_high and is_intricate and has_fixes else "hint"


def _select_reasons(
    attributions: Sequence["FeatureAttribution"], history: FileHistory | None
) -> list[str]:
    """Return the most telling phrases: one on the history and one on the code, where possible."""
    groups = ("fixes", "changes") if _has_recent_fixes(history) else ("changes",)
    from_history = [entry for entry in attributions if entry.feature.startswith(HISTORY)]
    from_history.sort(key=lambda entry: (*groups, entry.group).index(entry.group))
    from_code = [
        entry
        for entry in attributions
        # Not, for example, a nesting depth of 1 where 0 is typical.
        if entry.value >= max(2 * entry.typical, entry.typical + _MIN_REASON_EXCESS)
        and entry not in from_history
        and entry.feature != "imports"  # predictive, but no reason that a reader can act on
    ]
    selected = [*from_history[:1], *from_code, *from_history[1:]] or attributions
    return [entry.phrase for entry in attributions if entry in selected[:_MAX_REASONS]]


def _has_recent_fixes(history: FileHistory | None) -> bool:
    return history is not None and history.counts.fixes_last_year >= _MIN_INFO_FIXES


def _describe_next_step(context: RuleContext, index: int) -> str:
    if context.units[index].unit.kind == "method":
        return "Test its branches before you change it."
    methods = [
        scored
        for _, scored in context.candidates
        if scored.unit.parent == index
        and scored.unit.form == "method"
        and RULE.is_reportable(scored.unit)
    ]
    riskiest = max(methods, key=lambda scored: scored.scores[RULE.id], default=None)
    first_step = f", starting with {riskiest.unit.name}" if riskiest else ""
    return f"Review changes to it closely, and cover it with tests{first_step}."


def _find_violations(context: RuleContext) -> Iterator[Violation]:
    flagged = list(context.find_flagged_units())
    if not flagged:
        return
    models, history = context.models, context.history
    units, indices = [scored.unit for scored in context.units], [entry[0] for entry in flagged]
    all_attributions = models.scorer.attribute_scores(units, indices, RULE.id, history)
    for (index, unit, score), attributions in zip(flagged, all_attributions, strict=True):
        reasons = _join_reasons(_select_reasons(attributions, history))
        risk = models.get_relative_risk(context.units[index], history)
        yield Violation(
            unit_index=index,
            severity=_get_severity(context, unit, score),
            score=score,
            message=f"{unit.name} is {risk:.1f}× as likely as a typical {unit.kind} to need a fix"
            f"{reasons and ': '}{reasons}. {_describe_next_step(context, index)}",
        )


RULE = Rule(
    id=RuleId.DEFECT_RISK,
    title="Likely to need a fix",
    kinds=("class", "method"),
    severity="info",
    check=_find_violations,
    option_type=RiskOptions,
    applies_to=_has_logic,
    checks_tests=False,
    reports=(
        "Classes and methods with a high calibrated chance of needing a fix, as a multiple "
        "of the typical unit's, with what drives it. The thresholds are fixed from the training "
        "data, where they flag about 10% of classes and 1% of methods. Test code is left out. So "
        "are getters and other small methods: those whose statements, plus two for each branch, "
        "come to less than 10 outside `switch` tables.\n\n"
        "Only the three riskiest unsuppressed methods of a file are reported. Hovers and "
        "`creak metrics` have the risk of every method.\n\n"
        "A finding is info if its odds are at least twice the threshold's, the unit has 30 "
        "branches (7 for a method), and, where there is history, its file was fixed at least "
        "three times in the last year. It is a hint otherwise, and also if the unit already has a "
        "warning, or if it is a class and its file has a riskier one."
    ),
    rationale=(
        "Bugs cluster in code that is large, tangled and often changed. The score is a forecast "
        "from other projects' bugs. It does not say that this code is wrong, and much flagged "
        "code never needs a fix."
    ),
    remedy=(
        "Spend review and testing here first. Add tests before you change the code, and shrink "
        "what the message names when you are working on it anyway."
    ),
)
