"""The order in which findings are kept where a service limits their number."""

from collections import Counter
from collections.abc import Iterable

from creak.core.results import SEVERITIES, Finding


def get_priority(finding: Finding) -> tuple[int, float]:
    """Return a sort key that puts the most severe finding first, then the highest score."""
    return SEVERITIES.index(finding.severity), -finding.score


def format_counts(levels: Iterable[str]) -> str:
    return ", ".join(f"{count:,} at level {level}" for level, count in Counter(levels).items())
