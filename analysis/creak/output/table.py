"""The main metrics and the scores of each unit, in columns. JSON and CSV have them all."""

from collections.abc import Iterator

from creak.output.run import Run
from creak.util.text import escape_control_characters

_METRICS = ("loc", "cyclomatic", "cognitive", "nesting", "cbo", "atfd")
_SCORES = ("defect-risk", "god-class", "data-class", "long-method", "feature-envy")
_HEADINGS = ("line", *_METRICS, "tokens", *_SCORES)
_ROW_TEMPLATE = " ".join(f"{{:>{max(len(heading), 5)}}}" for heading in _HEADINGS) + "  {}"


def render_units(run: Run) -> Iterator[str]:
    if any(file.units for file in run.files):
        yield _ROW_TEMPLATE.format(*_HEADINGS, "symbol")
    for file in run.files:
        if file.units:
            yield escape_control_characters(file.path)
        for unit in file.units:
            metrics = (unit.metrics[name] for name in _METRICS)
            scores = (f"{unit.scores[name]:.2f}" if name in unit.scores else "" for name in _SCORES)
            symbol = escape_control_characters(str(unit.symbol))
            yield _ROW_TEMPLATE.format(unit.line, *metrics, unit.tokens, *scores, symbol)
