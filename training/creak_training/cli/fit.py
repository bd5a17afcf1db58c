"""`creak-train fit`: fit a defect model on a repository's own fix commits."""

import re
import shlex
from pathlib import Path
from textwrap import fill
from typing import get_args

import click

from creak.api import CreakError, Kind, Repository, read_source
from creak.inference.bundle import open_bundle
from creak_training.cli.options import add_compute_options, data_option
from creak_training.datasets.directory import DataDirectory
from creak_training.util.parallel import Compute

_LINE_WIDTH = 100


def _compile_pattern(_context: object, _option: object, text: str | None) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text, re.IGNORECASE | re.MULTILINE)
    except re.error as error:
        raise click.BadParameter(f"not a regular expression: {error}") from error


@click.command()
@click.option(
    "--repo",
    required=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A git repository with its whole history.",
)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The new bundle.")
@click.option(
    "--as-of", default="HEAD", metavar="REF", help="Read no commit after this one.  [default: HEAD]"
)
@click.option(
    "--fix-pattern",
    metavar="REGEX",
    callback=_compile_pattern,
    help="A fix is a commit with this in its message, in any case.  "
    "[default: a subject that speaks of a fix, a bug or a failure]",
)
@click.option(
    "--fix-commits",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file that lists the fixes, each line starting with a commit.",
)
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    help="The bundle to compare with, which gives the encoder and the other heads.  "
    "[default: the default bundle]",
)
@data_option
@add_compute_options
def fit(
    repo: Path,
    out: Path,
    as_of: str,
    fix_pattern: re.Pattern[str] | None,
    fix_commits: Path | None,
    model: Path | None,
    data: DataDirectory,
    compute: Compute,
) -> None:
    """Fit a defect model on your own repository's history.

    It learns from early snapshots, selects on the next and tests on the latest. The new bundle is
    recommended only if it beats size alone and the default bundle on validation.
    """
    from creak_training.mining.fixes import FixRule
    from creak_training.pipelines.own_model import NEW_BUNDLE, fit_repository

    if fix_pattern and fix_commits:
        raise click.UsageError("--fix-pattern and --fix-commits are mutually exclusive")
    rule = FixRule(fix_pattern, _read_revisions(fix_commits) if fix_commits else None)
    base = open_bundle(model)
    repository = _find_repository(repo)
    result = fit_repository(repository, as_of, rule, base, out, data.encoder_cache, compute)
    manifest = result.bundle.manifest
    for kind in get_args(Kind):
        key = f"{kind.capitalize()} risk"
        summary = f"{key} was {manifest.provenance[key]}"
        if kind in result.test:
            fusion = result.bundle.get_head("defect-risk", kind, with_history=True).fusion
            weight = f"{fusion.weight:g} ({fusion.mode} fusion)" if fusion else "0"
            summary += f" The encoder's weight is {weight}."
        click.echo(fill(summary, _LINE_WIDTH, break_on_hyphens=False))
    for section in (*result.validation.values(), *result.test.values()):
        method = fill(section.method, _LINE_WIDTH)
        click.echo(f"\n{section.title}\n{method}\n\n{section.format_table()}")
    if result.winner == NEW_BUNDLE:
        click.echo("\nRecommended: the new bundle had the best PR-AUC on validation. To use it:")
        click.echo(f"  creak check --model {shlex.quote(str(out))}")
    else:
        click.echo(f"\nNot recommended: on validation, the best PR-AUC is under {result.winner!r}.")
        click.echo(f"Keep the {base.manifest.name} bundle. The new one is in {out} all the same.")


def _find_repository(directory: Path) -> Repository:
    is_bare = (directory / "HEAD").is_file() and (directory / "objects").is_dir()
    repository = Repository(directory) if is_bare else Repository.find(directory)
    if repository is None:
        raise CreakError(f"{directory} is not in a git repository")
    return repository


def _read_revisions(path: Path) -> list[str]:
    """Return the first word of each line, which accepts the output of `git log --oneline`."""
    words = (line.replace(",", " ").split() for line in read_source(path, "utf-8-sig").splitlines())
    return [line[0] for line in words if line and not line[0].startswith("#")]
