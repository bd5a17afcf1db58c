import re
from collections.abc import Iterator

from creak.core.rule_id import RuleId
from creak.core.units import Unit
from creak.rules.base import Rule, RuleContext, Violation
from creak.util.text import format_count

_DATA_ANNOTATIONS = re.compile(
    "Data|Value|Getter|Setter|(?:Super)?Builder|(?:All|No|Required)ArgsConstructor|With"  # Lombok
    "|Entity|Embeddable|MappedSuperclass|Table|Document"  # persistence
    "|AutoValue|Immutable|ConfigurationProperties|Schema|ApiModel|Json.+|Xml.+"  # binding
)
_THROWABLE = re.compile(".*(?:Exception|Error|Throwable)")
_DATA_NAMES = re.compile(".*(?:DTO|Dto|VO|Entity|Builder)")
_MAX_METHOD_STATEMENTS = 40


def _is_data_carrier(unit: Unit) -> bool:
    return (
        unit.form != "class"
        or any(map(_DATA_ANNOTATIONS.fullmatch, unit.annotations))
        or any(map(_THROWABLE.fullmatch, (unit.name, *unit.supertypes)))
        or bool(_DATA_NAMES.fullmatch(unit.name))
    )


def _exposes_data(unit: Unit) -> bool:
    metrics = unit.metrics
    is_exposed = metrics["fields"] > 0 and metrics["noam"] + metrics["nopa"] > 0
    return is_exposed and metrics["max_statements"] <= _MAX_METHOD_STATEMENTS


def _find_violations(context: RuleContext) -> Iterator[Violation]:
    for index, unit, score in context.find_flagged_units():
        metrics = unit.metrics
        method_count = metrics["behaviour_methods"]
        behavior = "but no behaviour"
        if method_count:
            is_few = method_count < metrics["noam"] + metrics["nopa"]
            methods = format_count(method_count, "method")
            behavior = f"{'but only' if is_few else 'and'} {methods} with behaviour"
        or_record = "" if unit.supertypes else ", or make it a record"  # which cannot extend
        yield Violation(
            unit_index=index,
            severity="hint",
            score=score,
            message=f"{unit.name} has {format_count(metrics['fields'], 'field')} and "
            f"{format_count(metrics['noam'], 'accessor')}, {behavior}. "
            f"Move the code that uses its data into it{or_record}.",
        )


RULE = Rule(
    id=RuleId.DATA_CLASS,
    title="Data with no behaviour",
    kinds=("class",),
    severity="hint",
    check=_find_violations,
    applies_to=lambda unit: _exposes_data(unit) and not _is_data_carrier(unit),
    reports=(
        "Classes that score like the data classes in the MLCQ reviews, and expose a field, "
        "publicly or through an accessor. A class with a method of over 40 statements is exempt. "
        "So are types that are meant to be plain data: "
        "records, enums, exceptions, Lombok types, entities, classes with JSON or XML binding "
        "annotations, and names that end in `DTO`, `Dto`, `VO`, `Entity` or `Builder`."
    ),
    rationale=(
        "When a class only exposes its data, the rules about that data end up spread over its "
        "callers, and nothing keeps them in step."
    ),
    remedy=(
        "Move the code that reads and changes the fields into the class, and drop the setters. If "
        "it really is only data, make it a record."
    ),
)
