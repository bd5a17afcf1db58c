"""`creak report`."""

import sys
from pathlib import Path

import click

from creak.cli.console import print_diagnostic, print_problems
from creak.cli.options import add_paths_argument, add_workspace_options
from creak.cli.runs import check_discovered_files, discover_paths
from creak.core.source import JAVA_SUFFIX
from creak.util.atomic_write import write_atomically
from creak.util.errors import CreakError
from creak.util.paths import make_absolute
from creak.workspace.workspace import Workspace


@click.command()
@add_paths_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, writable=True, allow_dash=True, path_type=Path),
    default="creak-report.html",
    show_default=True,
    help="The file to write, or - for standard output.",
)
@add_workspace_options
def report(workspace: Workspace, paths: tuple[Path, ...], output: Path) -> None:
    """Write one HTML page with a map of the risk, and a table of the reasons."""
    from creak.output.html.page import render_page

    if output.suffix == JAVA_SUFFIX:  # as in `creak report -o *.java`
        raise CreakError(f"--output would overwrite the source file {output}; name an .html file")
    discovery = discover_paths(workspace, paths)
    if not discovery.files:
        print_problems(problem for result in discovery.unchecked for problem in result.problems)
        raise CreakError("found no Java files, so no report was written")
    output.parent.mkdir(parents=True, exist_ok=True)
    run = check_discovered_files(workspace, discovery)
    print_problems(run.problems)

    bundles = dict.fromkeys(workspace.get_bundle(file.settings) for file in discovery.files)
    title = make_absolute(paths[0] if len(paths) == 1 else ".").name
    page = render_page(run, title, [bundle.manifest for bundle in bundles]).encode()
    if output == Path("-"):
        click.echo(page, nl=False)
    else:
        write_atomically(output, page)
    print_diagnostic(f"Wrote {output}")
    sys.exit(2 if run.has_errors else 0)
