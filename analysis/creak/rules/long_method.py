from collections.abc import Iterator

from creak.core.results import RelatedLocation, Severity
from creak.core.rule_id import RuleId
from creak.core.units import Unit
from creak.rules.base import Rule, RuleContext, Violation, WarningOptions
from creak.util.text import format_count, format_names

_MIN_WARNING_SIZE = 70  # in `Unit.logic_size`
# A method that calls few others is usually one algorithm, which splitting does not simplify.
_MIN_ALGORITHM_WARNING_SIZE = 120
_MIN_CALLED_METHODS = 20
_MAX_SIZE_AROUND_TABLE = 15
_MAX_TABLE_STATEMENTS = 3
_MAX_CALL_LIST_COMPLEXITY = 3
_MAX_CALL_LIST_LOCALS = 3
_MIN_CALL_LIST_SHARE = 0.9  # calls for each statement
_FIELD_WISE_METHODS = ("equals", "hashCode", "toString")  # their length follows the field count


def _has_extractable_code(unit: Unit) -> bool:
    """A method that only builds one value, or is mostly a flat `switch`, has nothing to extract."""
    metrics = unit.metrics
    if metrics["non_table_words"] * 2 < metrics["code_words"]:
        return unit.logic_size > _MAX_SIZE_AROUND_TABLE
    has_logic = metrics["cyclomatic"] > 1 or metrics["lambdas"] or _count_nested_lines(unit)
    return bool(has_logic) or metrics["statements"] > _MAX_TABLE_STATEMENTS


def _count_nested_lines(unit: Unit) -> float:
    """Return the logical lines of the classes inside `unit`."""
    metrics = unit.metrics
    return metrics["logical_lines"] - 1 - metrics["statements"] - metrics["catches"]


def _get_fixed_severity(unit: Unit) -> Severity:
    """Decide by size: MLCQ has few very long methods, so a model's score levels off there."""
    metrics = unit.metrics
    is_call_list = (  # such as the registration of routes or options
        metrics["non_table_cyclomatic"] <= _MAX_CALL_LIST_COMPLEXITY
        and metrics["locals"] <= _MAX_CALL_LIST_LOCALS
        and metrics["calls"] >= metrics["statements"] * _MIN_CALL_LIST_SHARE
    )
    is_boilerplate = is_call_list or unit.name in _FIELD_WISE_METHODS
    is_algorithm = metrics["rfc"] < _MIN_CALLED_METHODS
    min_size = _MIN_ALGORITHM_WARNING_SIZE if is_algorithm else _MIN_WARNING_SIZE
    return "warning" if unit.logic_size >= min_size and not is_boilerplate else "hint"


def _find_violations(context: RuleContext) -> Iterator[Violation]:
    for index, unit, score in context.find_flagged_units():
        metrics = unit.metrics
        if _count_nested_lines(unit) * 2 > metrics["logical_lines"]:
            next_step = "Move the class inside it out, and give that a name."
        else:
            next_step = "Extract a step into a method of its own."
        typical = context.format_typical_values("method", "loc", "cyclomatic")
        yield Violation(
            unit_index=index,
            severity=context.get_severity(unit, score),
            score=score,
            message=f"{unit.name} has {format_count(metrics['loc'], 'line')} of code and "
            f"complexity {metrics['cyclomatic']:,}{typical}. {next_step}",
        )


def _suggest_extraction(context: RuleContext, index: int) -> Iterator[RelatedLocation]:
    from creak.refactoring.extract_method import suggest_extraction  # loads the grammar

    syntax, unit = context.syntax, context.units[index].unit
    if syntax and (extraction := suggest_extraction(syntax, unit)):
        span = syntax.get_span(unit.offsets[0] + extraction.start, unit.offsets[0] + extraction.end)
        inputs = format_names(extraction.inputs) if extraction.inputs else "no arguments"
        output = f", and returns {extraction.output}" if extraction.output else ""
        output += ", and return its result" * extraction.returns_result
        output += ", and return after the call" * extraction.returns_void
        lines = f"lines {span.line}–{span.end_line}"
        yield RelatedLocation(span, f"Extract {lines} into a method that takes {inputs}{output}.")


RULE = Rule(
    id=RuleId.LONG_METHOD,
    title="A method too long to follow",
    kinds=("method",),
    severity="warning",
    check=_find_violations,
    option_type=WarningOptions,
    find_related_locations=_suggest_extraction,
    applies_to=_has_extractable_code,
    get_fixed_severity=_get_fixed_severity,
    test_threshold=0.9,  # tests are long by nature
    reports=(
        "A method is a warning if its statements, plus two for each branch, come to 70 or more. "
        "If it calls fewer than 20 distinct methods, as one algorithm does, the limit is 120. "
        "Line breaks do not matter, and the rows of a flat `switch` table and classes inside the "
        "method do not count. `equals`, `hashCode`, `toString` and a plain list of calls, such as "
        "a route table, are hints at any size. If you set `warning-threshold`, the score decides "
        "instead.\n\n"
        "Other methods are hints if they are like those that professional developers called long "
        "in the MLCQ reviews. Test code gets only hints, from a score of 0.9 or the size of a "
        "warning. Methods of up to 20 words of code are exempt, and so are tables: little but a "
        "flat `switch`, or up to three statements with no branch, lambda or class."
    ),
    rationale=(
        "A reader has to keep every variable and branch of a method in mind at once, and a test "
        "has to reach each path through all of it."
    ),
    remedy=(
        "Extract a run of statements that has few inputs and one result, and name it for what it "
        "does. The editor and `creak explain` suggest one."
    ),
)
