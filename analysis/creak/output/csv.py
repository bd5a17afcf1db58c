"""Every metric and score of every unit, one row per unit."""

import csv
import io
from collections.abc import Iterator

from creak.java.metrics import METRICS
from creak.output.run import Run
from creak.rules.registry import RULES
from creak.util.text import escape_csv_formula

_FIELDS = ("start_line", "end_line", "tokens", "overflow")
_METRICS = tuple(metric.name for metric in METRICS)
_SCORES = tuple(rule for rule in RULES if rule != "overflow")


def render_units(run: Run) -> Iterator[str]:
    yield _format_row("path", "kind", "symbol", *_FIELDS, *_METRICS, *_SCORES)
    for file in run.files:
        for unit in file.units:
            yield _format_row(
                escape_csv_formula(file.path),
                unit.kind,
                escape_csv_formula(str(unit.symbol)),
                *(getattr(unit, field) for field in _FIELDS),
                *map(unit.metrics.get, _METRICS),
                *map(unit.scores.get, _SCORES),
            )


def _format_row(*values: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(values)
    return line.getvalue().removesuffix("\r\n")
