"""Check the paths of a command line, and collect the results in a `Run`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from creak.cli.console import print_diagnostic, show_progress
from creak.config.settings import SETTINGS_FILE
from creak.core.results import Detail
from creak.output.run import Run
from creak.workspace.discovery import Discovery
from creak.workspace.workspace import Workspace


def validate_settings(workspace: Workspace, directory: Path) -> None:
    """An invalid `creak.toml` or bundle is an error even with no file to check."""
    workspace.get_bundle(workspace.get_settings(directory / SETTINGS_FILE))


def discover_paths(workspace: Workspace, paths: Sequence[Path]) -> Discovery:
    discovery = workspace.discover_files(paths or [Path()])
    if not discovery.files:
        validate_settings(workspace, Path())
    return discovery


def check_discovered_files(
    workspace: Workspace, discovery: Discovery, detail: Detail = Detail.SUMMARY
) -> Run:
    files = discovery.files
    with closing(workspace.check_files(files, detail)) as outputs:
        results = [*discovery.unchecked, *show_progress(outputs, len(files))]
    run = Run.from_results(results)
    if not run.problems and len(run.list_skipped()) == len(results):
        hint = "; `creak check --show-skipped` lists what was skipped" if results else ""
        print_diagnostic(f"creak: warning: found no Java files to check{hint}")
    return run
