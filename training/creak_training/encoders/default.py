"""The default encoder: a code-trained transformer, distilled onto the vocabulary of `overflow`."""

from collections.abc import Iterator
from pathlib import Path

from creak.api import collapse_whitespace, decode_source, mask_source
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_releases
from creak_training.datasets.source_files import read_java_files
from creak_training.encoders.presets import resolve_preset
from creak_training.encoders.store import get_or_build_encoder

TEACHER = "answerdotai/ModernBERT-base"
VOCABULARY = "FacebookAI/roberta-base"  # shared by CodeBERT and GraphCodeBERT
_CACHE_VERSION = 1  # increment when distillation produces different vectors


def get_default_encoder(data: DataDirectory, teacher: str = TEACHER) -> Path:
    """Return the static encoder's directory. A cache miss takes a few minutes of CPU time."""

    def build(directory: Path) -> None:
        from creak_training.encoders.checkpoints import load_checkpoint, load_tokenizer
        from creak_training.encoders.distillation import distill_encoder

        corpus = list(_read_corpus(data))
        vocabulary = load_tokenizer(VOCABULARY).backend_tokenizer
        distill_encoder(load_checkpoint(teacher), vocabulary, corpus, directory)

    source = resolve_preset(teacher).checkpoint
    return get_or_build_encoder(data.encoder_cache, source, f"static {_CACHE_VERSION}", build)


def _read_corpus(data: DataDirectory) -> Iterator[str]:
    """Yield the Crowdsmelling sources, on which no head is fitted or evaluated."""
    for release in get_releases("crowdsmelling"):
        for _, contents in sorted(read_java_files(data, release).items()):
            yield collapse_whitespace(mask_source(decode_source(contents)).text)
