from collections.abc import Iterator

from creak.core.results import RelatedLocation, Severity
from creak.core.rule_id import RuleId
from creak.core.units import Unit
from creak.rules.base import Rule, RuleContext, Violation, WarningOptions
from creak.util.text import format_count, format_names

_LOW_COHESION = 1 / 3
_MIN_METHODS = 5  # with fewer there is nothing to split: it is a table, or a long method
_MIN_BRANCHING_METHODS = 15
_MIN_WARNING_COMPLEXITY = 100
_MIN_SINGLE_PURPOSE_COMPLEXITY = 200
_MIN_COUPLED_TYPES = 45
_MIN_COMPLEXITY_WITH_MANY_GROUPS = 75
_MANY_GROUPS = 5
_DOMINANT_SHARE = 2 / 3  # of the class's methods
_MAX_GROUPS = 4
_MIN_GROUP_NAMES = 3  # a getter and a setter, or one method's overloads, are not a class
_MIN_CORE_SHARE = 1 / 3  # of the class's methods
_MIN_NESTED_CLASS_SHARE = 1 / 4  # of the class's lines


def _is_splittable(unit: Unit) -> bool:
    # An interface that only declares methods has no implementation to split.
    return unit.metrics["methods"] >= _MIN_METHODS and unit.metrics["cyclomatic"] > 0


def _get_fixed_severity(unit: Unit) -> Severity | None:
    """Return "hint" for a class that is large, but offers little to split."""
    metrics = unit.metrics
    dominant_count = metrics["methods"] * _DOMINANT_SHARE
    min_complexity = _MIN_WARNING_COMPLEXITY
    if metrics["fields"] <= 1 or metrics["static_methods"] > dominant_count:
        min_complexity = _MIN_SINGLE_PURPOSE_COMPLEXITY  # a library of functions, or one algorithm
    elif metrics["responsibilities"] >= _MANY_GROUPS:
        min_complexity = _MIN_COMPLEXITY_WITH_MANY_GROUPS
    elif metrics["cbo"] < _MIN_COUPLED_TYPES:
        min_complexity = _MIN_SINGLE_PURPOSE_COMPLEXITY
    is_worth_splitting = (
        metrics["branching_methods"] >= _MIN_BRANCHING_METHODS
        and metrics["non_table_cyclomatic"] >= min_complexity
        and metrics["overrides"] <= dominant_count  # or else its supertypes dictate its methods
    )
    return None if is_worth_splitting else "hint"


def _find_violations(context: RuleContext) -> Iterator[Violation]:
    for index, unit, score in context.find_flagged_units():
        metrics = unit.metrics
        if metrics["fields"] > 1 and metrics["tcc"] < _LOW_COHESION:
            detail = ", and its methods share few fields"
        else:
            detail = f", in {format_count(metrics['loc'], 'line')} of code"
        typical = context.format_typical_values("class", "methods", "cyclomatic")
        yield Violation(
            unit_index=index,
            severity=context.get_severity(unit, score),
            score=score,
            message=f"{unit.name} has {format_count(metrics['methods'], 'method')} and complexity "
            f"{metrics['cyclomatic']:,}{typical}{detail}. Split it by responsibility.",
        )


def _suggest_splits(context: RuleContext, index: int) -> Iterator[RelatedLocation]:
    units = [scored.unit for scored in context.units]
    yield from _describe_responsibilities(units[index], units)
    class_loc = units[index].metrics["loc"]
    for unit in units:
        is_member_type = unit.parent == index and unit.kind == "class"
        if is_member_type and unit.metrics["loc"] >= class_loc * _MIN_NESTED_CLASS_SHARE:
            yield RelatedLocation(
                unit.name_span,
                f"{unit.name} takes {unit.metrics['loc']:,} of its {class_loc:,} lines "
                "of code, and could move to a file of its own.",
            )


def _describe_responsibilities(owner: Unit, units: list[Unit]) -> Iterator[RelatedLocation]:
    units_by_symbol = {unit.symbol: unit for unit in units}
    groups = []
    for group in owner.responsibilities:
        methods = [units_by_symbol[symbol] for symbol in group.methods if symbol in units_by_symbol]
        names = list(dict.fromkeys(method.name for method in methods))
        if len(names) >= _MIN_GROUP_NAMES:
            groups.append((methods, names, group.fields))
    for rank, (methods, names, fields) in enumerate(groups[:_MAX_GROUPS]):
        # Fields that most methods use are the class's core state, such as a BigInteger's digits.
        is_core = rank == 0 and len(methods) >= owner.metrics["methods"] * _MIN_CORE_SHARE
        if not (is_core and len(groups) == 1):
            advice = "are the core, and could stay" if is_core else "could be a class of their own"
            message = f"{len(methods)} methods that work on {format_names(fields)} {advice}"
            yield RelatedLocation(methods[0].name_span, f"{message}: {format_names(names)}.")


RULE = Rule(
    id=RuleId.GOD_CLASS,
    title="A class with too many responsibilities",
    kinds=("class",),
    severity="warning",
    check=_find_violations,
    option_type=WarningOptions,
    find_related_locations=_suggest_splits,
    applies_to=_is_splittable,
    get_fixed_severity=_get_fixed_severity,
    checks_tests=False,
    reports=(
        "Classes like those that professional developers called a blob in the MLCQ reviews. Test "
        "code is exempt, and so is a class with fewer than five methods or no method bodies.\n\n"
        "It is a warning from the score at which four in five such classes were called one, if "
        "there is enough to split: 15 methods with branches, and complexity 100 outside `switch` "
        "tables, or 75 with five groups of methods that share fields. "
        "A class needs complexity 200 if it likely has one purpose: it has at most one field, over "
        "two thirds static methods, or fewer than five groups and uses fewer than 45 types. "
        "With over two thirds `@Override` methods, its supertypes dictate "
        "its size. Every other finding is a hint. If you set `warning-threshold`, the score alone "
        "decides."
    ),
    rationale=(
        "A class that does many jobs changes for many reasons. Each change has to be understood "
        "against all the others, and none of its jobs can be tested or reused alone."
    ),
    remedy=(
        "Find methods that work on the same few fields, and move them and those fields to a new "
        "class. The editor and `creak explain` list such groups."
    ),
)
