"""Findings and metrics as JSON."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from msgspec import structs

from creak.core.results import Finding
from creak.output.run import Run


def render_findings(run: Run, show_skipped: bool) -> Iterator[str]:
    fields: dict[str, object] = {
        "riskiest": [
            {"path": path, "symbol": str(unit.symbol), "line": unit.line, "risk": unit.risk}
            for path, unit in run.list_riskiest_classes()
        ]
    }
    if run.improved_count is not None:
        fields["improved"] = run.improved_count
    if show_skipped:
        fields["skipped"] = [{"path": path, "reason": text} for path, text in run.list_skipped()]
    return _render_document(run, "findings", map(_serialize_finding, run.findings), fields)


def render_units(run: Run) -> Iterator[str]:
    records = (
        {"path": file.path, **structs.asdict(unit), "symbol": str(unit.symbol)}
        for file in run.files
        for unit in file.units
    )
    return _render_document(run, "units", records, {})


def _serialize_finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "symbol": str(finding.symbol),
        **finding.span._asdict(),
        "score": finding.score,
        "message": finding.message,
    }


def _render_document(
    run: Run, key: str, records: Iterable[object], fields: dict[str, object]
) -> Iterator[str]:
    """Stream one JSON object, with one record per line."""
    yield f'{{"{key}": ['
    for line, next_line in pairwise(chain(map(json.dumps, records), [None])):
        yield f"{line}," if next_line else f"{line}"
    trailer = {
        "problems": list(map(structs.asdict, run.problems)),
        **fields,
        "models": run.models,
        "history": {
            "files_with": sum(file.with_history for file in run.files),
            "files_without": run.without_history,
        },
    }
    yield "]," + json.dumps(trailer, indent=1).removeprefix("{")
