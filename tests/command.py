"""Run the `creak` command, in-process or as a subprocess."""

import json
import subprocess
import sys

from click.testing import CliRunner

from creak.cli.main import creak

CREAK = ("-m", "creak")


def run_command(*arguments):
    """Invoke a subcommand in-process. An error that `main` would print is raised."""
    command = creak.get_command(None, arguments[0])
    return CliRunner().invoke(command, list(map(str, arguments[1:])), catch_exceptions=False)


def run_json(*arguments):
    return json.loads(run_command(*arguments, "--format", "json").stdout)


def start_process(directory, *arguments, program=CREAK, **options):
    """Start the command as a subprocess in `directory`, with stdout and stderr piped."""
    command = [sys.executable, *program, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=directory, **pipes | options)


def run_process(directory, *arguments, **options):
    """Run the command as a subprocess, and return its exit status, stdout and stderr."""
    process = start_process(directory, *arguments, **options)
    stdout, stderr = process.communicate(timeout=120)
    return process.returncode, stdout, stderr
