"""Deduplicate, encode and pool the windows of units, for both training and serving."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from creak.encoding.spec import EncoderSpec, Strategy
from creak.encoding.strategies import TokenIds, Vectors, pool_vectors, split_windows
from creak.encoding.vector_cache import VectorCache, compute_window_key

Job = list[TokenIds]


class Embeddings:
    """The window vectors of units under `strategies`. Each distinct window is stored once."""

    def __init__(
        self,
        token_ids: Sequence[TokenIds],
        strategies: Iterable[Strategy],
        spec: EncoderSpec,
        budget: int | None = None,
    ) -> None:
        self._dimensions = spec.dimensions
        self._windows: dict[bytes, TokenIds] = {}
        self._vectors: dict[bytes, Vectors] = {}
        self._keys: dict[Strategy, list[list[bytes]]] = {}
        for strategy in strategies:
            self._keys[strategy] = []
            for ids in token_ids:
                windows = split_windows(ids, strategy, min(budget or spec.budget, spec.budget))
                keys = [compute_window_key(window, spec) for window in windows]
                self._keys[strategy].append(keys)
                self._windows.update(zip(keys, windows, strict=True))

    def encode_missing(
        self,
        encode: Callable[[list[Job]], Iterable[Vectors]],
        cache: VectorCache | None,
        job_tokens: int,
    ) -> None:
        """Encode uncached windows. Each job is cached at once, so an interrupted run resumes."""
        if cache:
            self._vectors = cache.get(self._windows)
        jobs = self._plan_jobs(job_tokens)
        results = encode([[self._windows[key] for key in keys] for keys in jobs])
        for keys, vectors in zip(jobs, results, strict=True):
            encoded = dict(zip(keys, vectors, strict=True))
            self._vectors.update(encoded)
            if cache:
                cache.put(encoded)

    def get_vectors(self, strategy: Strategy, attention: Vectors | None = None) -> Vectors:
        """Return one row for each unit."""
        matrices = map(self._stack_vectors, self._keys[strategy])
        pooled = [pool_vectors(matrix, strategy, attention) for matrix in matrices]
        return np.array(pooled, np.float32).reshape(-1, self._dimensions)

    def get_chunks(self) -> list[Vectors]:
        """Return a matrix for each unit, with one row for each chunk."""
        for strategy, unit_keys in self._keys.items():
            if strategy.startswith("chunk-"):
                return [self._stack_vectors(keys) for keys in unit_keys]
        raise ValueError("no chunk strategy was embedded")

    def _stack_vectors(self, keys: list[bytes]) -> Vectors:
        return np.stack([self._vectors[key] for key in keys])

    def _plan_jobs(self, job_tokens: int) -> list[list[bytes]]:
        """Group the keys of unencoded windows, longest first, into jobs of about `job_tokens`."""
        lengths = {key: len(ids) for key, ids in self._windows.items() if key not in self._vectors}
        jobs: list[list[bytes]] = []
        remaining_tokens = 0
        for key in sorted(lengths, key=lengths.__getitem__, reverse=True):
            if not jobs or lengths[key] > remaining_tokens:
                jobs.append([])
                remaining_tokens = job_tokens
            jobs[-1].append(key)
            remaining_tokens -= lengths[key]
        return jobs
