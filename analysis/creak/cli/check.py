"""`creak check`."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import get_args

import click
from msgspec import structs

from creak.cli.console import print_lines, print_problems
from creak.cli.options import add_paths_argument, add_workspace_options
from creak.cli.runs import check_discovered_files, discover_paths
from creak.config.settings import FailLevel
from creak.output import json, text
from creak.output.run import Run
from creak.workspace.workspace import Workspace

_CI_FORMATS = ("sarif", "github", "gitlab")  # each is a module of `creak.output`


@click.command()
@add_paths_argument
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json", *_CI_FORMATS]),
    default="text",
    show_default=True,
    help="The output format.",
)
@click.option("--staged", is_flag=True, help="Report only what the staged changes make worse.")
@click.option(
    "--diff",
    "ref",
    metavar="REF|BASE..HEAD",
    help="Report only what is new or worse since the merge base with REF. With BASE..HEAD, "
    "compare two commits and ignore the working tree.",
)
@click.option(
    "--fail-on",
    type=click.Choice(get_args(FailLevel)),
    help="Exit with 1 on a finding of this severity or above. [default: warning]",
)
@click.option("--hints", is_flag=True, help="List hints in text output, not only their count.")
@click.option("--unused-suppressions", is_flag=True, help="List suppressions that hide nothing.")
@click.option("--show-skipped", is_flag=True, help="List the skipped paths, each with its reason.")
@add_workspace_options
def check(
    workspace: Workspace,
    paths: tuple[Path, ...],
    output_format: str,
    staged: bool,
    ref: str | None,
    fail_on: str | None,
    hints: bool,
    unused_suppressions: bool,
    show_skipped: bool,
) -> None:
    """Report defect risk, overflow and smells in Java files and directories."""
    if staged and ref is not None:
        raise click.UsageError("--staged and --diff cannot be used together.")
    if staged or ref is not None:
        from creak.cli.changes import review_changes

        review = review_changes(workspace, paths, ref)
        files, run = review.files, Run.from_results(review.results, review.improved_count)
    else:
        discovery = discover_paths(workspace, paths)
        files, run = discovery.files, check_discovered_files(workspace, discovery)
    if unused_suppressions:
        results = [
            structs.replace(f, problems=f.problems + f.unused_suppressions) for f in run.files
        ]
        run = structs.replace(run, files=results)

    fail_levels = {file.display_path: fail_on or file.settings.fail_on for file in files}
    print_problems(run.problems)
    if show_skipped and output_format != "json":
        for line in text.render_skipped(run):
            click.echo(line, err=output_format != "text")
    list_hints = hints or "hint" in fail_levels.values()  # a failing finding is never hidden
    print_lines(_render_findings(run, output_format, list_hints, show_skipped))
    sys.exit(run.get_exit_status(fail_levels))


def _render_findings(
    run: Run, output_format: str, list_hints: bool, show_skipped: bool
) -> Iterator[str]:
    if output_format in _CI_FORMATS:
        yield from import_module(f"creak.output.{output_format}").render_findings(run)
    elif output_format == "json":
        yield from json.render_findings(run, show_skipped)
    else:
        yield from text.render_findings(run, list_hints)
