"""Content-addressed disk cache of window vectors."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from creak.encoding.spec import EncoderSpec
from creak.encoding.strategies import TokenIds, Vectors
from creak.util.sqlite_cache import MAX_BYTES, SqliteCache


def compute_window_key(window: TokenIds, spec: EncoderSpec) -> bytes:
    """Hash the tokens and the encoder, so that units and strategies share equal windows."""
    encoder = f"{spec.fingerprint} {spec.pooling} {spec.prefix} {spec.suffix}".encode()
    return hashlib.blake2b(encoder + window.astype("<u4").tobytes(), digest_size=16).digest()


class VectorCache:
    def __init__(self, directory: Path, max_bytes: int = MAX_BYTES) -> None:
        self._cache = SqliteCache(directory / "windows.sqlite", max_bytes)

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Vectors]:
        entries = self._cache.get(list(keys))
        return {key: np.frombuffer(data, "<f4") for key, data in entries.items()}

    def put(self, vectors: Mapping[bytes, Vectors]) -> None:
        self._cache.put({key: vector.astype("<f4").tobytes() for key, vector in vectors.items()})
