"""Annotations for GitHub Actions, as workflow commands."""

from collections.abc import Iterator

from creak.output.priority import format_counts, get_priority
from creak.output.run import Run
from creak.util.text import escape_control_characters

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
# GitHub annotates a step's first commands of each level. The rest appear only in the log.
_MAX_ANNOTATIONS_PER_LEVEL = 10


def render_findings(run: Run) -> Iterator[str]:
    commands: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
    for finding in sorted(run.findings, key=get_priority):
        level = "warning" if finding.severity == "warning" else "notice"
        command = _format_command(
            level,
            finding.message,
            file=finding.path,
            line=finding.span.line,
            endLine=finding.span.end_line,
            col=finding.span.column,
            endColumn=finding.span.end_column,
            title=f"creak {finding.rule}",
        )
        commands[level].append(command)
    for problem in run.problems:
        level = "error" if problem.fatal else "warning"
        command = _format_command(level, problem.message, file=problem.path, title="creak")
        commands[level].append(command)

    limit = _MAX_ANNOTATIONS_PER_LEVEL
    if any(len(lines) > limit for lines in commands.values()):
        limits = {"error": limit, "warning": limit, "notice": limit - 1}  # the summary is a notice
        omitted_levels = (level for level in commands for _ in commands[level][limits[level] :])
        omitted = format_counts(omitted_levels)
        summary = f"GitHub shows {limit} annotations of each level. Only in the log: {omitted}."
        yield _format_command("notice", summary, title="creak")
    for lines in commands.values():
        yield from lines


def _format_command(level: str, message: str, **properties: object) -> str:
    pairs = (f"{key}={str(text).translate(_PROPERTY_ESCAPES)}" for key, text in properties.items())
    command = f"::{level} {','.join(pairs)}::{message.translate(_MESSAGE_ESCAPES)}"
    return escape_control_characters(command)
