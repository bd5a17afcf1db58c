"""Which findings a change introduces or makes worse, and which it improves."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from creak.config.settings import Settings, WorseSettings
from creak.core.results import SEVERITIES, FileResult, Finding
from creak.core.units import Unit, UnitId
from creak.diff.unit_history import BaseUnit, StopReason, UnitHistory
from creak.engine.selection import select_findings
from creak.matching.unit_index import UnitIndex
from creak.matching.units import match_units

_PAST_VERSION_LABELS: dict[StopReason, str] = {
    "period_start": "its version {days:,} days before the base",
    "first_version": "its first version",
    "incomplete_clone": "its oldest version in this clone",
}


class FileVersion(NamedTuple):
    """One side of a changed file, analyzed."""

    repository_path: str  # of this side; `result.path` is the new display path on both sides
    settings: Settings
    result: FileResult  # with its findings before `select_findings`
    units: Sequence[Unit] = ()


class FindingChange(NamedTuple):
    """A finding on a unit that is new or edited, relative to one base."""

    finding: Finding
    unit: Unit
    limits: WorseSettings
    base: BaseUnit | None = None  # None for a new unit
    was_warning: bool = False


class Comparison(NamedTuple):
    changes: dict[tuple[UnitId, str], FindingChange]  # by unit and rule
    improved: list[Finding]  # from the base: gone, less severe or materially smaller


def compare_versions(
    base_commit: str, before: Mapping[str, FileVersion], after: Mapping[str, FileVersion]
) -> Comparison:
    """Pair the findings of the two sides of a change, which are given by display path.

    Findings are compared before `select_findings`, so that a unit is not worse or improved for
    what happens to the other units of its file. Only selected findings are returned.
    """
    old_units = UnitIndex({path: version.units for path, version in before.items()})
    new_units = UnitIndex({path: version.units for path, version in after.items()})
    old_findings, new_findings = _index_findings(before), _index_findings(after)
    old_selected, new_selected = (_index_findings(side, selected=True) for side in (before, after))
    matches = match_units(old_units, new_units, dict.fromkeys(key[0] for key in new_findings))

    changes, unimproved_keys = {}, set()
    for (new_id, rule), finding in new_findings.items():
        unit, limits = new_units[new_id], after[new_id.path].settings.worse
        selected = new_selected.get((new_id, rule))
        if new_id not in matches:
            if selected:
                changes[new_id, rule] = FindingChange(selected, unit, limits)
            continue
        old_id, is_identical = matches[new_id]
        old_file, old_finding = before[old_id.path], old_findings.get((old_id, rule))
        if selected and not is_identical:
            base = BaseUnit(
                commit=base_commit,
                path=old_file.repository_path,
                encoding=old_file.settings.encoding,
                file_units=old_file.units,
                unit_index=old_id.unit_index,
            )
            was_warning = old_finding is not None and old_finding.severity == "warning"
            changes[new_id, rule] = FindingChange(selected, unit, limits, base, was_warning)
        old_unit = old_units[old_id]
        has_shrunk = _meets_limits(old_unit, _count_added(unit, old_unit), limits)
        if not has_shrunk and not (old_finding and _is_less_severe(finding, old_finding)):
            unimproved_keys.add((old_id, rule))

    # A file that can no longer be analyzed, or parsed completely, has not improved.
    broken_paths = {path for path, version in after.items() if version.result.problems}
    improved = [
        finding
        for (old_id, rule), finding in old_selected.items()
        if (old_id, rule) not in unimproved_keys
        and old_id.path not in broken_paths
        and not new_units.contains_identical(old_units[old_id])
    ]
    return Comparison(changes, improved)


def find_regression(changes: Sequence[FindingChange], history: UnitHistory) -> Finding | None:
    """Return the finding to report, if any. `changes` has one entry for each base of the change."""
    finding, unit, limits, *_ = changes[0]
    bases = [change.base for change in changes if change.base]
    if not bases:
        return _append_message(finding, "It is new.")

    base = max(bases, key=lambda candidate: candidate.unit.metrics["statements"])
    base_label = f"the base (commit {base.commit[:7]})"
    added_count = _count_own_statements(unit, bases, history)
    is_warning = finding.severity == "warning"
    if added_count >= max(limits.added_statements, 1):
        if _meets_limits(unit, added_count, limits):
            return _append_message(finding, _describe_growth(base.unit, unit, base_label))
        if is_warning and limits.days:
            past = history.find_past_unit(base, limits.days)
            if _meets_limits(unit, _count_added(past.unit, unit), limits):
                label = _PAST_VERSION_LABELS[past.stop_reason].format(days=limits.days)
                growth = _describe_growth(past.unit, unit, f"{label} (commit {past.commit[:7]})")
                return _append_message(finding, f"{growth} This change adds {added_count:,}.")
    if is_warning and not any(change.was_warning for change in changes):
        message = f"It became a warning since {base_label}, but grew too little to block."
        return _append_message(structs.replace(finding, severity="info"), message)
    return None


def _index_findings(
    versions: Mapping[str, FileVersion], *, selected: bool = False
) -> dict[tuple[UnitId, str], Finding]:
    return {
        (UnitId(path, finding.unit_index), finding.rule): finding
        for path, (_, settings, result, _) in versions.items()
        for finding in (select_findings(result.findings, settings) if selected else result.findings)
    }


def _is_less_severe(finding: Finding, other: Finding) -> bool:
    return SEVERITIES.index(finding.severity) > SEVERITIES.index(other.severity)


def _count_added(old: Unit, new: Unit) -> int:
    """Return the net growth in statements, which unlike lines do not depend on formatting."""
    return int(new.metrics["statements"] - old.metrics["statements"])


def _count_own_statements(unit: Unit, bases: Sequence[BaseUnit], history: UnitHistory) -> int:
    """Return the growth of `unit` beyond what merging its versions in `bases` accounts for."""
    counts = [_count_added(base.unit, unit) for base in bases]
    if len(bases) > 1 and min(counts) > 0 and (ancestor := history.find_common_ancestor(bases)):
        inherited_count = sum(_count_added(ancestor, base.unit) for base in bases)
        counts.append(_count_added(ancestor, unit) - inherited_count)
    return min(counts)


def _meets_limits(unit: Unit, growth: int, limits: WorseSettings) -> bool:
    """Whether reaching the size of `unit` by adding `growth` statements meets `limits`."""
    if growth <= 0:
        return False
    if unit.kind == "class" and growth >= limits.class_statements:
        return True
    old_count = unit.metrics["statements"] - growth
    return growth >= limits.statements and growth >= round(limits.share * old_count, 6)


def _describe_growth(old: Unit, new: Unit, old_label: str) -> str:
    ranges = [
        f"from {old.metrics[metric]:,} to {new.metrics[metric]:,} {noun}"
        for metric, noun in (("loc", "lines"), ("statements", "statements"))
        if new.metrics[metric] > old.metrics[metric]
    ]
    return f"Since {old_label}, it grew {' and '.join(ranges)}."


def _append_message(finding: Finding, sentence: str) -> Finding:
    return structs.replace(finding, message=f"{finding.message} {sentence}")
