"""`creak-train evaluate`."""

from pathlib import Path

import click

from creak.inference.bundle import Bundle, BundleError, open_bundle
from creak_training.cli.options import add_compute_options, data_option, pmd_option
from creak_training.datasets.directory import DataDirectory
from creak_training.encoders.vectors import Encoding
from creak_training.evaluation.sections import Section
from creak_training.export.model_card import format_sections, plot_reliability
from creak_training.pipelines.provenance import LIMIT, SEED, is_reproducible
from creak_training.pipelines.public_model import TrainingPipeline
from creak_training.util.parallel import Compute

compare_option = click.option(
    "--compare",
    "compared",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda _context, _parameter, path: path and open_bundle(path),
    help="Another bundle, to score its risk heads on the corpus's test split.",
)


@click.command()
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    help="The bundle's directory.  [default: the default bundle]",
)
@data_option
@click.option(
    "--recorded", is_flag=True, help="Print the scores stored in the bundle; it needs no data."
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the reliability plot in this SVG file.",
)
@pmd_option
@compare_option
@add_compute_options
def evaluate(
    model: Path | None,
    data: DataDirectory,
    recorded: bool,
    plot: Path | None,
    pmd: Path | None,
    compared: Bundle | None,
    compute: Compute,
) -> None:
    """Print held-out scores beside trivial baselines.

    The bundle's encoder, seed and row limit are used to fit its heads again, and each fold and the
    corpus's test split are scored by models that never saw them.
    """
    bundle = open_bundle(model)
    record = bundle.manifest.provenance
    if recorded or not is_reproducible(bundle):
        click.echo(f"Scores recorded when the bundle {bundle.manifest.name} was made.", err=True)
        sections = _read_recorded_sections(bundle)
    else:
        encoding = Encoding.from_bundle(bundle)
        seed, limit = record[SEED], record.get(LIMIT)
        pipeline = TrainingPipeline(data, encoding, compute, seed, limit, pmd, compared)
        _, evaluation = pipeline.run()
        sections = list(evaluation.values())
    click.echo("\n\n".join(format_sections(sections)))
    if plot and not plot_reliability(sections, plot):
        raise BundleError(bundle.directory, "the manifest has no reliability curve for --plot")


def _read_recorded_sections(bundle: Bundle) -> list[Section]:
    try:
        return [Section.from_manifest(fields) for fields in bundle.manifest.evaluation.values()]
    except (TypeError, KeyError, AttributeError) as error:
        raise BundleError(bundle.directory, "the manifest's `evaluation` is malformed") from error
