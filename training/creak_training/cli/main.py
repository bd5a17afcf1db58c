"""The `creak-train` command. Subcommands load on use: their libraries are slow to import."""

from importlib import import_module
from typing import Any

import click

from creak.api import CreakError

_SUMMARIES = {
    "data": "Get the label tables and sources, and join labels to units.",
    "export": "Fit the models and write a bundle.",
    "evaluate": "Print held-out scores beside size alone.",
    "fit": "Fit a defect model on your own repository's history.",
    "study": "Reproduce the defect study or the smell study.",
}


class _CommandError(click.ClickException):
    exit_code = 2


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        command: click.Command = getattr(import_module(f"creak_training.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            raise _CommandError(
                f"creak-train needs {error.name}, which comes with the [train] extra: "
                "in Creak's checkout, run `pip install '.[train]'`"
            ) from error
        except BrokenPipeError:
            raise  # click exits without a message
        except (CreakError, OSError) as error:
            raise _CommandError(str(error)) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="creak")
def main() -> None:
    """Train, evaluate and export Creak's models."""
