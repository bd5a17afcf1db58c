"""Terminal output that the commands share."""

import sys
import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import click

from creak.core.results import Problem
from creak.util.text import escape_control_characters

Item = TypeVar("Item")
_PROGRESS_DELAY_SECONDS = 1.0
_LINES_PER_WRITE = 1000


def show_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    """Yield `items`, with a progress bar on a terminal once the delay has passed."""
    remaining_items, start_time = iter(items), time.monotonic()
    for count, item in enumerate(remaining_items, 1):
        yield item
        if time.monotonic() - start_time > _PROGRESS_DELAY_SECONDS and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(remaining_items, total=total, initial=count, unit=" files", leave=False)


def print_diagnostic(message: str) -> None:
    click.echo(escape_control_characters(message), err=True)


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        level = "error" if problem.fatal else "problem"
        print_diagnostic(f"{problem.path}: {level}: {problem.message}")


def print_lines(lines: Iterable[str]) -> None:
    remaining_lines = iter(lines)
    for first_line in remaining_lines:
        click.echo("\n".join(chain([first_line], islice(remaining_lines, _LINES_PER_WRITE))))
