"""The entry point: dispatches to a subcommand, and maps errors to exit statuses."""

import atexit
import io
import os
import signal
import sys
from importlib import import_module

import click

from creak.util.errors import CreakError
from creak.util.runtime import raise_gc_threshold
from creak.util.text import escape_control_characters

_COMMANDS = ("check", "metrics", "explain", "report")
_SIGINT_STATUS = 130
_SIGPIPE_STATUS = 141


class _LazyGroup(click.Group):
    """Imports a subcommand's module on first use."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"creak.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> None:
        # Click would exit with status 1 on these errors, and 1 means "findings".
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            _discard_output()
            ctx.exit(_SIGPIPE_STATUS)
        except (CreakError, OSError) as error:
            click.echo(f"creak: error: {escape_control_characters(str(error))}", err=True)
            _discard_output()
            ctx.exit(2)


def _discard_output() -> None:
    """Redirect stdout to the null device, so that the flush at exit cannot fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="creak", prog_name="creak")
def creak() -> None:
    """Find the Java classes and methods that are likely to break, and say why."""


def main() -> None:
    # A library may swallow or mishandle KeyboardInterrupt. No cleanup is needed: the caches are
    # crash-safe, and workers exit with their parent.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_SIGINT_STATUS))
    status: list[int] = []
    atexit.register(_exit_immediately, status)  # registered first, so it runs last
    # Starting the BLAS thread pool takes 10% of a short run, and nothing uses it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    raise_gc_threshold()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        creak(prog_name="creak")
    except SystemExit as system_exit:
        status.append(int(system_exit.code or 0))
        raise


def _exit_immediately(status: list[int]) -> None:
    """Skip interpreter finalization, which takes 10% of a short run."""
    if status:
        sys.stdout.flush()
        os._exit(status[0])
