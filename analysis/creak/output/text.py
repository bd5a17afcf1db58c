"""Text output: one finding per line, the riskiest classes and a summary."""

from collections.abc import Iterator
from functools import cache

from click import style

from creak.core.results import Finding, Severity
from creak.output.run import Run
from creak.util.text import escape_control_characters, format_count

_COLORS = {"warning": "yellow", "info": "cyan", "hint": "bright_black"}


def render_findings(run: Run, list_hints: bool) -> Iterator[str]:
    findings = [finding for finding in run.findings if list_hints or finding.severity != "hint"]
    yield from map(_format_finding, findings)
    if findings:
        yield ""
    yield from _render_riskiest_classes(run)
    yield from render_summary(run, list_hints)


def render_skipped(run: Run) -> Iterator[str]:
    for path, reason in run.list_skipped():
        yield escape_control_characters(f"{path}: skipped: {reason}")


def render_summary(run: Run, list_hints: bool) -> Iterator[str]:
    counts = run.count_severities()
    hints = format_count(counts["hint"], "hint")
    if counts["hint"] and not list_hints:
        hints += " (--hints lists them)"
    file_count = sum(bool(file.model) and not file.generated for file in run.files)
    totals = f"{format_count(counts['warning'], 'warning')}, {counts['info']:,} info, {hints}"
    summary = f"Checked {format_count(file_count, 'file')}: {totals}."
    if run.improved_count is not None:
        summary = f"Checked {format_count(file_count, 'changed file')}. New or worse: {totals}. "
        summary += f"{format_count(run.improved_count, 'finding')} improved."
    yield style(summary, bold=True)
    if count := sum(file.generated for file in run.files):
        yield f"Skipped {format_count(count, 'generated file')} (--show-skipped lists them)."
    if count := sum(problem.fatal for problem in run.problems):
        yield f"Could not analyse {format_count(count, 'path')}."
    if run.models:
        models = ", ".join(run.models)
        yield escape_control_characters(f"Model: {models}, {_describe_history(run)}.")


def _format_finding(finding: Finding) -> str:
    location = f"{finding.path}:{finding.span.line}:{finding.span.column}"
    label, escape = _format_label(finding.severity, finding.rule), escape_control_characters
    return f"{escape(location)}: {label}: {escape(finding.message)}"


@cache
def _format_label(severity: Severity, rule: str) -> str:
    return style(f"{severity} {rule}", fg=_COLORS[severity])


def _describe_history(run: Run) -> str:
    if not (reasons := run.without_history):
        return "with git history"
    if not any(file.with_history for file in run.files):
        return f"code only, without git history ({'; '.join(reasons)})"
    groups = (f"{format_count(count, 'file')} ({reason})" for reason, count in reasons.items())
    return f"with git history; code only for {' and '.join(groups)}"


def _render_riskiest_classes(run: Run) -> Iterator[str]:
    if classes := run.list_riskiest_classes():
        yield style("Riskiest classes (times the typical class's risk):", bold=True)
        for path, unit in classes:
            line = f"  {unit.risk:4.1f}×  {unit.symbol}  {path}:{unit.line}"
            yield escape_control_characters(line)
        yield ""
