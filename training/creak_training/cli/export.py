"""`creak-train export`."""

from pathlib import Path
from typing import get_args

import click

from creak.encoding.spec import STRATEGIES, Pooling, Strategy
from creak.inference.bundle import Bundle
from creak_training.cli.evaluate import compare_option
from creak_training.cli.options import add_compute_options, data_option, pmd_option
from creak_training.datasets.directory import DataDirectory
from creak_training.encoders.default import get_default_encoder
from creak_training.encoders.export import get_exported_encoder
from creak_training.encoders.vectors import Encoding
from creak_training.export.bundle import check_destination, write_bundle
from creak_training.pipelines.provenance import build_provenance
from creak_training.pipelines.public_model import TrainingPipeline
from creak_training.util.parallel import Compute


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The bundle's directory: new, empty, or a bundle to replace.",
)
@data_option
@click.option(
    "--encoder",
    metavar="NAME_OR_DIR",
    help="A preset, a Hugging Face checkpoint or its directory.  [default: the static encoder]",
)
@click.option("--quantise", "quantize", is_flag=True, help="Store the encoder's weights as int8.")
@click.option(
    "--pooling",
    type=click.Choice(get_args(Pooling)),
    help="How tokens become one vector.  [default: the preset's, else mean]",
)
@click.option(
    "--strategy",
    type=click.Choice(STRATEGIES),
    help="How the encoder reads long code.  [default: chunk-mean]",
)
@click.option(
    "--limit",
    metavar="ROWS",
    type=click.IntRange(min=1),
    help="Fit each head on a sample of this many rows, and skip the corpus's test split.",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@pmd_option
@compare_option
@add_compute_options
def export(
    out: Path,
    data: DataDirectory,
    encoder: str | None,
    quantize: bool,
    pooling: Pooling | None,
    strategy: Strategy | None,
    limit: int | None,
    seed: int,
    pmd: Path | None,
    compared: Bundle | None,
    compute: Compute,
) -> None:
    """Fit the models, score them on held-out data, and write a bundle with its model card."""
    if encoder is None and (quantize or pooling or strategy):
        raise click.UsageError("--quantise, --pooling and --strategy need --encoder")
    if limit and compared:
        raise click.UsageError("--compare needs the corpus's test split, which --limit leaves out")
    check_destination(out)
    if encoder is None:
        directory = get_default_encoder(data)
    else:
        directory = get_exported_encoder(encoder, data.encoder_cache, quantize, pooling)
    encoding = Encoding(directory, strategy or "chunk-mean")
    pipeline = TrainingPipeline(data, encoding, compute, seed, limit, pmd, compared)
    if strategy == "chunk-attention":
        pipeline = pipeline.fit_attention()
    heads, evaluation = pipeline.run()
    record = build_provenance(pipeline, heads)
    write_bundle(out, out.resolve().name, pipeline.encoding, heads, record, evaluation)
    for exported in heads:
        fusion = exported.head.fusion
        weight = fusion.weight if fusion else 0
        click.echo(f"{exported.head.name} (encoder's weight {weight:g})")
        click.echo(f"    {evaluation[exported.head.name].summary}")
    click.echo(f"Wrote {out}")
