from collections.abc import Iterator
from typing import Annotated, Literal

from creak.config.settings import RuleOptions, describe_key
from creak.core.results import RelatedLocation
from creak.core.rule_id import RuleId
from creak.core.token_coverage import GRADES
from creak.core.units import Span
from creak.rules.base import Rule, RuleContext, Violation


class OverflowOptions(RuleOptions, frozen=True):
    grade: Annotated[
        Literal["mild", "moderate", "severe"], describe_key("The lowest grade that is reported.")
    ] = "severe"


def _find_violations(context: RuleContext) -> Iterator[Violation]:
    assert isinstance(context.options, OverflowOptions)
    if context.is_test and not context.rule.checks_tests:
        return
    reported_grades = GRADES[GRADES.index(context.options.grade) :]
    for index, scored in context.candidates:
        unit, coverage = scored.unit, scored.coverage
        if coverage.tokens > coverage.budget and coverage.grade in reported_grades:
            yield Violation(
                unit_index=index,
                severity="hint",
                score=coverage.truncated_share,
                message=f"Too long for a {coverage.window_size}-token code model "
                f"({coverage.grade}): {unit.name} has {coverage.tokens:,} tokens in "
                f"{coverage.chunk_count} chunks, and truncation after line "
                f"{context.models.find_window_end_line(scored)} loses "
                f"{min(coverage.truncated_share, 0.99):.0%}. Split it, or have such a model read "
                "it in chunks.",
            )


def _find_window_end(context: RuleContext, index: int) -> Iterator[RelatedLocation]:
    scored = context.units[index]
    line = context.models.find_window_end_line(scored)
    message = f"The first {scored.coverage.budget:,} tokens end on this line."
    yield RelatedLocation(Span(line, 1, line, 1), message)


RULE = Rule(
    id=RuleId.OVERFLOW,
    title="Too long for a code model",
    kinds=("class", "method"),
    severity="hint",
    check=_find_violations,
    option_type=OverflowOptions,
    find_related_locations=_find_window_end,
    checks_tests=False,
    reports=(
        "Units with more tokens than the bundle's encoder reads at once: 510 with the default "
        "bundle, counted with CodeBERT's vocabulary after comments are removed, literals masked "
        "and white space collapsed. Overflow is mild up to twice that budget, moderate up to four "
        "times, and severe beyond. Only severe overflow is reported by default, and none in test "
        "code. This rule has nothing to do with integer overflow."
    ),
    rationale=(
        "Tools built on 512-token encoders cut longer code off without saying so, and long "
        "classes are the ones that most often hold bugs. Creak's own default models see the "
        "whole unit."
    ),
    remedy=(
        "Split the unit if it also has several jobs. Otherwise make sure that any model which "
        "reads it does so in chunks."
    ),
)
