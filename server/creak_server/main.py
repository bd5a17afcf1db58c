"""The `creak-server` entry point."""

import gc
import logging
import sys
from importlib.metadata import version

import click


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--stdio", is_flag=True, expose_value=False, help="The default and only transport.")
@click.version_option(package_name="creak", prog_name="creak-server")
def main() -> None:
    """Run Creak's language server on stdio."""
    logging.basicConfig(format="%(levelname)s: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)  # suppress late-cancellation warnings
    # Imported modules live until exit, so exclude them from garbage collection.
    gc.disable()
    from creak.api import raise_gc_threshold
    from creak_server.server import create_server, run_server

    server = create_server(version("creak"))
    gc.freeze()
    raise_gc_threshold()
    gc.enable()
    sys.exit(run_server(server))
