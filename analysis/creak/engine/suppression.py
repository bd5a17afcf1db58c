"""Apply the suppressions in a file to its findings."""

from collections.abc import Iterator, Sequence

from creak.core.results import Finding
from creak.core.units import Suppression, Unit


def apply_suppressions(
    findings: Sequence[Finding], units: Sequence[Unit]
) -> tuple[list[Finding], list[Suppression]]:
    """Return the unsuppressed findings and the unused suppressions."""
    # A suppression on a field is shared by all the units in its initializer.
    declared = dict.fromkeys(suppression for unit in units for suppression in unit.suppressions)
    unsuppressed, used = [], set[Suppression]()
    for finding in findings:
        enclosing = _list_suppressions_in_scope(finding.unit_index, units)
        if matches := [entry for entry in enclosing if entry.rule in ("", finding.rule)]:
            used.update(matches)
        else:
            unsuppressed.append(finding)
    return unsuppressed, [suppression for suppression in declared if suppression not in used]


def _list_suppressions_in_scope(index: int | None, units: Sequence[Unit]) -> Iterator[Suppression]:
    while index is not None:
        yield from units[index].suppressions
        index = units[index].parent
