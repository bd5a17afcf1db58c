from collections.abc import Iterator

from creak.core.results import RelatedLocation
from creak.core.rule_id import RuleId
from creak.core.units import MIN_ENVY_ACCESSES, Unit
from creak.rules.base import Rule, RuleContext, Violation
from creak.util.text import format_frequency


def _uses_mostly_foreign_data(unit: Unit) -> bool:
    """Whether the envied object is editable and dominates. Only a declared method can move."""
    envy = unit.envy
    return bool(
        envy
        and envy.is_editable
        and unit.form == "method"
        and envy.accesses >= MIN_ENVY_ACCESSES
        and envy.accesses >= 2 * envy.own_accesses
    )


def _find_violations(context: RuleContext) -> Iterator[Violation]:
    for index, unit, score in context.find_flagged_units():
        if unit.envy:
            name, type_name, accesses, own_accesses, *_ = unit.envy
            own_uses = format_frequency(own_accesses)
            yield Violation(
                unit_index=index,
                severity="hint",
                score=score,
                message=f"{unit.name} uses the data of {name} {accesses} times, and its own "
                f"class's members {own_uses}. Consider moving that work to {type_name}.",
            )


def _find_first_access(context: RuleContext, index: int) -> Iterator[RelatedLocation]:
    if envy := context.units[index].unit.envy:
        message = f"The first of {envy.accesses} uses of {envy.name}'s data."
        yield RelatedLocation(envy.first_use, message)


RULE = Rule(
    id=RuleId.FEATURE_ENVY,
    title="A method that works mostly on another object's data",
    kinds=("method",),
    severity="hint",
    check=_find_violations,
    find_related_locations=_find_first_access,
    applies_to=_uses_mostly_foreign_data,
    checks_tests=False,  # tests read other objects' data by design
    reports=(
        "Methods that score like the feature envy in the MLCQ reviews, and that use one other "
        "object's fields or accessors at least three times, and twice as often as their own "
        "class's members. Constructors, initializers, lambdas in fields, methods of up to 20 "
        "words of code and test code are exempt. Reviewers seldom agree on this smell, so it is "
        "only a hint.\n\n"
        "The object's type must be one that you can edit, judging by the file alone: declared in "
        "it, in its package, or imported from a package with the same prefix, such as `com.acme` "
        "or `org.apache.kafka`. A type that could come from a library, for example through a "
        "wildcard import, is exempt, and so is an object whose type the file does not state."
    ),
    rationale=(
        "Logic that lives away from its data has to change whenever that data does, and tends to "
        "be written again by the next caller."
    ),
    remedy=(
        "Move the method, or the part that reads the other object, into that object's class. "
        "Leave it where it is if keeping the two apart is the design, as in a mapper or a visitor."
    ),
)
