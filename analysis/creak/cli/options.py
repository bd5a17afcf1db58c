"""The options that the analysis commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from creak.util.paths import make_absolute
from creak.workspace.workspace import Workspace


def add_workspace_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options to `command`, which receives them as `workspace`."""

    @click.option(
        "--model",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Score with the bundle in this directory.",
    )
    @click.option("--no-history", is_flag=True, help="Score from the code alone, without git.")
    @click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
    @click.option(
        "-j",
        "--jobs",
        type=click.IntRange(min=1),
        metavar="N",
        help="Use at most this many processes. [default: all cores]",
    )
    @wraps(command)
    def run_command(
        model: Path | None, no_history: bool, no_cache: bool, jobs: int | None, **arguments: Any
    ) -> None:
        overrides: dict[str, Any] = {"history": False} if no_history else {}
        if model:
            overrides["model"] = make_absolute(model)
        workspace = Workspace(overrides=overrides, use_cache=not no_cache, max_workers=jobs)
        command(workspace=workspace, **arguments)

    return run_command


# Not validated here, so that one bad path does not prevent the results of the others.
add_paths_argument = click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[PATH]..."
)
