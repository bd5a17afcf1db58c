"""`creak metrics`."""

import sys
from pathlib import Path

import click

from creak.cli.console import print_lines, print_problems
from creak.cli.options import add_paths_argument, add_workspace_options
from creak.cli.runs import check_discovered_files, discover_paths
from creak.core.results import Detail
from creak.output import csv, json, table
from creak.workspace.workspace import Workspace

_FORMATS = {"table": table.render_units, "json": json.render_units, "csv": csv.render_units}


@click.command()
@add_paths_argument
@click.option(
    "--format",
    "output_format",
    type=click.Choice(_FORMATS),
    default="table",
    show_default=True,
    help="The output format.",
)
@add_workspace_options
def metrics(workspace: Workspace, paths: tuple[Path, ...], output_format: str) -> None:
    """Print the metrics and scores of every class and method."""
    run = check_discovered_files(workspace, discover_paths(workspace, paths), Detail.METRICS)
    print_problems(run.problems)
    print_lines(_FORMATS[output_format](run))
    sys.exit(2 if run.has_errors else 0)
