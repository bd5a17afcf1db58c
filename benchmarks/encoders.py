"""Compare exported encoders with torch on real Java, and time one window.

python benchmarks/encoders.py JAVA_DIRECTORY minilm google-t5/t5-small [--device cuda]
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from creak.api import collapse_whitespace, mask_source, read_source
from creak.encoding.spec import GRAPH_FILE, Pooling
from creak.encoding.transformer import TransformerEncoder
from creak_training.datasets.directory import DataDirectory
from creak_training.encoders.backends import load_encoder
from creak_training.encoders.checkpoints import load_checkpoint
from creak_training.encoders.embedding import tokenize_texts
from creak_training.encoders.export import get_exported_encoder
from creak_training.encoders.verification import (
    compute_cosines,
    compute_relative_errors,
    compute_torch_vectors,
)

# The short windows exercise padded batches.
LENGTHS = (510, 510, 510, 380, 250, 200, 160, 120, 90, 60, 40, 25, 15, 8)


@click.command()
@click.argument("java_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, required=True)
@click.option("--pooling", type=click.Choice(["cls", "mean"]))
@click.option("--old-style", is_flag=True, help="Export from a copy in CodeBERT's legacy format.")
@click.option("--device", help="Also compare this torch device with the float graph on the CPU.")
def main(
    java_directory: Path,
    names: tuple[str, ...],
    pooling: Pooling | None,
    old_style: bool,
    device: str | None,
) -> None:
    files = sorted(java_directory.rglob("*.java"), key=lambda path: (-path.stat().st_size, path))
    texts = [
        collapse_whitespace(mask_source(read_source(path)).text) for path in files[: len(LENGTHS)]
    ]
    for name in names:
        checkpoint = load_checkpoint(name, pooling)
        with TemporaryDirectory() as temporary_directory:
            source, cache = name, DataDirectory.locate().get_cache_path("encoders")
            if old_style:
                source, cache = f"{temporary_directory}/old", Path(temporary_directory)
                checkpoint.model.save_pretrained(source, safe_serialization=False)
                checkpoint.tokenizer.save_pretrained(source, legacy_format=True)
                file_names = sorted(path.name for path in Path(source).iterdir())
                click.echo(f"From {', '.join(file_names)}")
            expected = None
            for quantize in (False, True):
                directory = get_exported_encoder(source, cache, quantize, checkpoint.pooling)
                encoder = TransformerEncoder(directory)
                # Start in the middle, since file headers are similar.
                pairs = zip(tokenize_texts(directory, texts), LENGTHS, strict=True)
                windows = [ids[len(ids) // 2 :][:length] for ids, length in pairs]
                if expected is None:
                    expected = compute_torch_vectors(checkpoint, encoder.spec, windows)
                served = encoder.encode(windows)
                if device and not quantize:
                    vectors = load_encoder(directory, device).encode(windows)
                    click.echo(
                        f"{name} on {device}: "
                        f"lowest cosine {compute_cosines(vectors, served).min():.6f}, "
                        f"relative error {compute_relative_errors(vectors, served).max():.1e}"
                    )
                min_cosine = np.min(compute_cosines(served, expected))
                start_time = time.process_time()
                encoder.encode(windows[:1])
                click.echo(
                    f"{name}, {checkpoint.pooling}, {'int8' if quantize else 'float'}: "
                    f"lowest cosine {min_cosine:.6f}, "
                    f"{(directory / GRAPH_FILE).stat().st_size / 1e6:.0f} MB, "
                    f"{1000 * (time.process_time() - start_time):.0f} CPU ms a window"
                )


if __name__ == "__main__":
    main()
