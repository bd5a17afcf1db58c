"""`creak-train data`."""

from collections import Counter
from collections.abc import Mapping

import click

from creak_training.cli.options import add_compute_options, data_option
from creak_training.datasets import corpus
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.download import GITHUB, Downloader
from creak_training.datasets.loader import MAPPED, LabelLoader
from creak_training.datasets.registry import TRAINING_DATASETS
from creak_training.datasets.releases import get_releases
from creak_training.datasets.tables import Origin
from creak_training.util.parallel import Compute


@click.command()
@data_option
@click.option(
    "--server",
    metavar="URL",
    default=GITHUB,
    show_default=True,
    help="Fetch each repository from URL/OWNER/NAME.",
)
@click.option(
    "--corpus",
    "with_corpus",
    is_flag=True,
    help="Also fetch the corpus's repositories, and mine their labels.",
)
@add_compute_options
def data(data: DataDirectory, server: str, with_corpus: bool, compute: Compute) -> None:
    """Get the label tables and sources, and join labels to units.

    Whatever is already in the data directory is used, so an interrupted run resumes.
    """
    click.echo(f"Data directory: {data.root}", err=True)
    downloader = Downloader(data, server, lambda message: click.echo(message, err=True))
    for release in get_releases():
        downloader.download_release(release)
    loader = LabelLoader(data, compute)
    for name, dataset in TRAINING_DATASETS.items():
        dataset.load_units(loader, get_releases(name))
    for table, counts in loader.join_counts.items():
        total, mapped = counts.total(), counts[MAPPED]
        click.echo(f"{table}: {mapped:,} of {total:,} mapped")
        for reason, count in counts.most_common():
            if reason != MAPPED:
                click.echo(f"{count:>9,}  {reason}")
    if with_corpus:
        _mine_corpus(downloader, loader)


def _mine_corpus(downloader: Downloader, loader: LabelLoader) -> None:
    repositories = corpus.get_repositories()
    for entry in repositories:
        downloader.download_history(Origin(entry.name, entry.commit))
    totals: Counter[str] = Counter()
    for number, (entry, counts) in enumerate(corpus.mine_repositories(loader, repositories), 1):
        totals.update(counts)
        progress = f"[{number}/{len(repositories)}] {entry.name}: {_format_counts(counts)}"
        click.echo(progress, err=True)
    click.echo(f"Corpus: {_format_counts(totals)}")


def _format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {noun}" for noun, count in counts.items())
