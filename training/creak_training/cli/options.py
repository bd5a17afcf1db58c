"""Options that several subcommands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import joblib

from creak_training.datasets.directory import DataDirectory
from creak_training.util.parallel import Compute, Result

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda _context, _parameter, path: DataDirectory.locate(path),
    help="The data directory.  [default: $CREAK_DATA, else your user data directory]",
)

pmd_option = click.option(
    "--pmd",
    type=click.Path(exists=True, dir_okay=False, executable=True, path_type=Path),
    help="PMD 7's launcher, to score PMD on the same smell samples.",
)


def add_compute_options(command: Callable[..., Result]) -> Callable[..., Result]:
    """Add --device, --jobs and --scheduler to `command`, which receives them as `compute`."""

    @click.option(
        "--device",
        type=click.Choice(["cpu", "cuda"]),
        default="cpu",
        show_default=True,
        help="Where encoders run.",
    )
    @click.option(
        "--jobs",
        type=click.IntRange(min=1),
        help="Processes on this machine.  [default: one a core]",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Send parallel work to a Dask cluster.")
    @functools.wraps(command)
    def run_command(
        *args: Any, device: str, jobs: int | None, scheduler: str | None, **kwargs: Any
    ) -> Result:
        if device == "cuda" and scheduler is None:
            from creak_training.encoders.torch_encoder import require_device

            require_device(device)  # fail before the data is loaded
        jobs = jobs or joblib.cpu_count()
        return command(*args, compute=Compute(device, jobs, scheduler), **kwargs)

    return run_command
