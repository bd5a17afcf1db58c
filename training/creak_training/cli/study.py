"""`creak-train study`: reproduce the defect study or the smell study."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from creak.encoding.spec import STRATEGIES, Strategy
from creak_training.cli.options import add_compute_options, data_option
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_study_splits
from creak_training.util.parallel import Compute

Command = Callable[..., None]

_QUICK_SECTIONS = ("coverage", "metrics", "frozen", "fusion")
_DEFECT_SECTIONS = (*_QUICK_SECTIONS, "fine-tuning", "data-flow", "comments", "cost")
_SMELL_SECTIONS = ("classifiers", "geometry", "cooccurrence", "seeds")
_QUICK_SPLIT, _QUICK_LIMIT = "synapse-1", 40
_DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)


def _add_shared_options(command: Command) -> Command:
    out = click.option(
        "--out",
        required=True,
        type=click.Path(file_okay=False, path_type=Path),
        help="The directory for report.md, results.json, the CSV files and the figures.",
    )
    int8 = click.option("--int8", is_flag=True, help="Quantise frozen encoders, for speed.")
    return out(int8(data_option(add_compute_options(command))))


def _add_choices(flag: str, name: str, choices: Iterable[str], text: str) -> Callable[..., Command]:
    kind = click.Choice(list(choices), case_sensitive=False)
    return click.option(flag, name, multiple=True, type=kind, help=f"{text}  [default: all]")


def _require_distinct_labels(labels: Iterable[str]) -> None:
    for label, count in Counter(labels).items():
        if count > 1:
            raise click.UsageError(f"{count} inputs have the label {label}: rename or remove one")


@click.group()
def study() -> None:
    """Reproduce the defect study or the smell study.

    Finished work is cached in the data directory, so a stopped run resumes.
    """


@study.command()
@click.option(
    "--encoder",
    "names",
    multiple=True,
    default=("codebert", "graphcodebert", "codet5"),
    show_default=True,
    metavar="NAME_OR_DIR",
    help="A checkpoint, a bundle, or `creak` for Creak's default encoder. May be repeated.",
)
@_add_choices("--section", "sections", _DEFECT_SECTIONS, "Run only this part. May be repeated.")
@_add_choices("--strategy", "strategies", STRATEGIES, "How to read long code, beside first-window.")
@_add_choices(
    "--split", "splits", (split.name for split in get_study_splits()), "Use only this split."
)
@click.option(
    "--scope",
    type=click.Choice(["all", "labelled", "both"]),
    default="both",
    show_default=True,
    help="All classes, as in the paper, or only those that PROMISE labels.",
)
@click.option(
    "--layout",
    type=click.Choice(["indented", "collapsed"]),
    default="indented",
    show_default=True,
    help="The white space that checkpoints read. The paper's token counts fit the first.",
)
@click.option("--ubd", type=_DIRECTORY, help="Read the classes from the Unified Bug Dataset.")
@click.option("--limit", type=click.IntRange(min=10), help="At most so many classes a release.")
@click.option(
    "--quick",
    is_flag=True,
    help=f"A trial run: {_QUICK_SPLIT}, {_QUICK_LIMIT} classes a release, the first window and "
    "the first four sections, unless you choose otherwise.",
)
@_add_shared_options
def defects(
    names: tuple[str, ...],
    sections: tuple[str, ...],
    strategies: tuple[Strategy, ...],
    splits: tuple[str, ...],
    scope: str,
    layout: str,
    ubd: Path | None,
    limit: int | None,
    quick: bool,
    out: Path,
    int8: bool,
    data: DataDirectory,
    compute: Compute,
) -> None:
    """Do code encoders predict defects better than metrics, on later releases?

    The whole study with the paper's three encoders is work for a GPU.
    """
    from creak_training.studies.defects.experiment import ALL, LABELED, SCOPES
    from creak_training.studies.defects.study import Plan, run_study
    from creak_training.studies.encoder import Encoder

    encoders = [Encoder(name, data, compute, int8) for name in names]
    _require_distinct_labels(encoder.label for encoder in encoders)
    selected = {"first-window", *(strategies or (() if quick else STRATEGIES))}
    plan = Plan(
        encoders=encoders,
        sections=sections or (_QUICK_SECTIONS if quick else _DEFECT_SECTIONS),
        strategies=[strategy for strategy in STRATEGIES if strategy in selected],
        splits=set(splits or ([_QUICK_SPLIT] if quick else [])),
        scopes={"all": [ALL], "labelled": [LABELED], "both": list(SCOPES)}[scope],
        layout=layout,
        limit=limit or (_QUICK_LIMIT if quick else None),
        ubd=ubd,
    )
    out.mkdir(parents=True, exist_ok=True)  # fail before the study runs
    click.echo(run_study(plan, data, compute).write_files(out))


@study.command()
@click.option(
    "--encoder",
    "names",
    multiple=True,
    metavar="NAME_OR_DIR",
    help="A checkpoint, a bundle, `creak`, or text-embedding-3-small, which sends the study's "
    "code to OpenAI. May be repeated.  [default: codebert and minilm, or none with --vectors]",
)
@click.option(
    "--vectors",
    "vector_paths",
    multiple=True,
    type=_DIRECTORY,
    help="A directory with rows.csv and vectors.csv: stored vectors and folds. May be repeated.",
)
@_add_choices("--section", "sections", _SMELL_SECTIONS, "Run only this part. May be repeated.")
@click.option("--quick", is_flag=True, help="Draw the folds 3 times, not 20.")
@_add_shared_options
def smells(
    names: tuple[str, ...],
    vector_paths: tuple[Path, ...],
    sections: tuple[str, ...],
    quick: bool,
    out: Path,
    int8: bool,
    data: DataDirectory,
    compute: Compute,
) -> None:
    """Can embeddings tell three code smells apart?"""
    from creak_training.studies.encoder import Encoder
    from creak_training.studies.smells.study import run_study

    names = names or (() if vector_paths else ("codebert", "minilm"))
    encoders = [Encoder(name, data, compute, int8, pooling="mean") for name in names]
    labels = [encoder.label for encoder in encoders]
    _require_distinct_labels(labels + [path.resolve().name for path in vector_paths])
    out.mkdir(parents=True, exist_ok=True)
    seed_count = 3 if quick else 20
    report = run_study(data, encoders, vector_paths, sections or _SMELL_SECTIONS, seed_count)
    click.echo(report.write_files(out))
