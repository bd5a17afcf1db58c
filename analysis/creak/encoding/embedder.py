"""Embed the units of a file with a bundle's encoder."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from creak.encoding.spec import Strategy, read_spec
from creak.encoding.static import StaticEncoder
from creak.encoding.strategies import TokenIds, Vectors
from creak.encoding.transformer import TransformerEncoder
from creak.encoding.vector_cache import VectorCache
from creak.encoding.windowed import Embeddings, Job
from creak.util.sqlite_cache import get_cache_directory


class Embedder:
    """Loads the ONNX graph lazily, so not at all if every window is cached."""

    def __init__(self, directory: Path, cache: VectorCache | None) -> None:
        self.spec = read_spec(directory)
        self._directory = directory
        self._cache = cache

    def embed(
        self,
        token_ids: Sequence[TokenIds],
        strategy: Strategy = "chunk-mean",
        attention: Vectors | None = None,
        check_cancelled: Callable[[], None] | None = None,
    ) -> Vectors:
        """Return one row for each unit. A static encoder ignores `strategy`.

        `check_cancelled` is called between windows, and may raise. Finished windows stay cached.
        """
        if self.spec.kind == "static":
            return self._static_encoder.encode(token_ids)

        def encode_jobs(jobs: list[Job]) -> Iterator[Vectors]:
            for job in jobs:
                if check_cancelled:
                    check_cancelled()
                yield self._transformer_encoder.encode(job)

        embeddings = Embeddings(token_ids, [strategy], self.spec)
        embeddings.encode_missing(encode_jobs, self._cache, job_tokens=self.spec.budget)
        return embeddings.get_vectors(strategy, attention)

    @cached_property
    def _static_encoder(self) -> StaticEncoder:
        return StaticEncoder(self._directory)

    @cached_property
    def _transformer_encoder(self) -> TransformerEncoder:
        return TransformerEncoder(self._directory)


def open_embedder(directory: Path, cache: bool = True) -> Embedder:
    """With `cache`, a transformer's vectors are stored in the user's cache directory."""
    return Embedder(directory, VectorCache(get_cache_directory()) if cache else None)
