"""`creak explain`."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import click

from creak.cli.console import print_lines, print_problems
from creak.cli.options import add_workspace_options
from creak.core.file_history import HistoryUnavailable
from creak.core.method_history import MethodHistory
from creak.core.source import JAVA_SUFFIX, read_source
from creak.ide.baseline import Baseline, create_baseline
from creak.ide.rule_docs import render_rule_page
from creak.rules.registry import RULES
from creak.util.errors import CreakError, SourceError
from creak.util.paths import get_display_path, make_absolute
from creak.util.text import escape_control_characters, format_count
from creak.workspace.workspace import Workspace

if TYPE_CHECKING:
    from creak.engine.analysis import FileAnalysis

# A column is accepted, so that a location can be pasted from `creak check`.
_LOCATION = re.compile(r"(.+?):(\d{1,9})(?::\d+)?:?")
_MAX_METHOD_HISTORIES = 5
_HISTORY_TIMEOUT_SECONDS = 5  # no further history is started after this


@click.command()
@click.argument("target", metavar="FILE[:LINE]|RULE")
@add_workspace_options
def explain(workspace: Workspace, target: str) -> None:
    """Say why code scores as it does and what to change, or describe a rule.

    With a line, explain the class or method there. Without one, explain the file's top-level
    classes and whatever has a finding.
    """
    if target in RULES:
        click.echo(render_rule_page(RULES[target]), nl=False)
        return
    location = _LOCATION.fullmatch(target)
    name, line = (location[1], int(location[2])) if location else (target, None)
    if not name.endswith(JAVA_SUFFIX):
        matches = get_close_matches(target, RULES, n=1)
        hint = f"did you mean {matches[0]}?" if matches else f"the rules are {', '.join(RULES)}"
        raise CreakError(f"{target} is neither a {JAVA_SUFFIX} file nor a rule; {hint}")
    path = Path(get_display_path(make_absolute(name)))
    print_lines(map(escape_control_characters, _explain_file(workspace, path, line)))


def _explain_file(workspace: Workspace, path: Path, line: int | None) -> Iterator[str]:
    from creak.ide.hover import describe_model, explain_unit  # imports onnxruntime

    try:
        text = read_source(path, workspace.get_settings(path).encoding)
        analysis = workspace.analyze_text(path, text)
    except SourceError as error:
        raise CreakError(f"{path.as_posix()}: {error}") from error
    baseline: Baseline = {}
    committed_text = workspace.read_committed_text(path)
    if committed_text is not None and committed_text != text:
        with suppress(SourceError):
            baseline = create_baseline(workspace.analyze_text(path, committed_text))
    print_problems(analysis.problems)

    indices = _select_units(analysis, line)
    histories, omitted_count = _read_method_histories(workspace, analysis, indices)
    for index in indices:
        title, *lines = explain_unit(analysis, index, baseline, histories.get(index)).to_lines()
        yield f"{analysis.path}:{analysis.units[index].unit.name_span.line}: {title}"
        yield from lines
        for finding in analysis.findings:
            if finding.unit_index == index:
                yield f"  {finding.severity} {finding.rule}: {finding.message}"
                for span, message in finding.related_locations:
                    yield f"    {analysis.path}:{span.line}: {message}"
        yield ""
    if omitted_count:
        methods = format_count(omitted_count, "method")
        yield f"The history of {methods} is omitted; FILE:LINE shows that of any method."
    yield describe_model(analysis, workspace.get_history(path))


def _read_method_histories(
    workspace: Workspace, analysis: "FileAnalysis", indices: list[int]
) -> tuple[dict[int, MethodHistory | HistoryUnavailable], int]:
    """Return the histories of the riskiest methods in `indices`, and the count of the others."""
    methods = [index for index in indices if analysis.units[index].unit.kind == "method"]
    methods.sort(key=lambda index: -(analysis.get_relative_risk(index) or 0))
    histories = {}
    deadline = time.monotonic() + _HISTORY_TIMEOUT_SECONDS
    for index in methods[:_MAX_METHOD_HISTORIES]:
        if (history := workspace.read_method_history(analysis, index)) is None:
            return {}, 0
        histories[index] = history
        if time.monotonic() > deadline:
            break
    return histories, len(methods) - len(histories)


def _select_units(analysis: "FileAnalysis", line: int | None) -> list[int]:
    """Return the innermost unit at `line`, or else the top-level and the reported units."""
    units = {index: analysis.units[index].unit for index in analysis.list_checked_indices()}
    if not units:
        reason = "is generated code; set check-generated = true in creak.toml to include it"
        reason = reason if analysis.units else "has no class or method"
        raise CreakError(f"{analysis.path} {reason}")
    if line is None:
        reported = {finding.unit_index for finding in analysis.findings}
        return [index for index, unit in units.items() if unit.parent is None or index in reported]
    enclosing = [i for i, unit in units.items() if unit.span.line <= line <= unit.span.end_line]
    if not enclosing:
        raise CreakError(f"{analysis.path} has no class or method at line {line}")
    # A finding gives the line of a name, and a whole class may be on that one line.
    return [next((i for i in enclosing if units[i].name_span.line == line), enclosing[-1])]
