"""Compute training vectors with the same tokenization and pooling as the scorer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from creak.encoding.spec import TOKENIZER_FILE, Strategy, read_spec
from creak.encoding.static import StaticEncoder
from creak.encoding.strategies import Vectors
from creak.encoding.tokenizer import Tokenizer
from creak.encoding.windowed import Embeddings
from creak.inference.bundle import Bundle
from creak_training.encoders.embedding import embed_tokens
from creak_training.util.disk_cache import DiskCache
from creak_training.util.parallel import Compute

_UNITS_PER_BATCH = 2_000


@dataclass(frozen=True)
class Encoding:
    """An encoder or bundle directory, and its strategy for long inputs."""

    directory: Path
    strategy: Strategy = "chunk-mean"
    attention: tuple[float, ...] | None = None

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Encoding":
        return cls(bundle.directory, bundle.manifest.strategy, bundle.manifest.attention)

    def compute_vectors(self, code: pd.Series, cache: Path, compute: Compute) -> Vectors:
        """Return one vector for each element of `code`."""
        rows, unique_code = pd.factorize(code.to_numpy(object))
        spec = read_spec(self.directory)
        if spec.kind == "transformer":
            attention = np.array(self.attention, np.float32) if self.attention else None
            embeddings = self.compute_embeddings(unique_code, cache, compute)
            return np.asarray(embeddings.get_vectors(self.strategy, attention)[rows])
        # Static vectors are cached per data set: a lookup per unit is slower than encoding.
        digest = hashlib.sha256()
        for text in unique_code:
            digest.update(text.encode() + b"\n")
        key = spec.fingerprint, digest.hexdigest()
        encode = partial(self._encode_static, unique_code)
        table = DiskCache(cache).get_or_compute_table(key, encode)
        return np.asarray(table.to_numpy(np.float32)[rows])

    def compute_embeddings(self, code: Sequence[str], cache: Path, compute: Compute) -> Embeddings:
        tokenizer = Tokenizer(self.directory / TOKENIZER_FILE)
        token_ids = [tokenizer.encode(text) for text in code]
        return embed_tokens(self.directory, token_ids, [self.strategy], cache, compute)

    def _encode_static(self, code: Sequence[str]) -> pd.DataFrame:
        tokenizer = Tokenizer(self.directory / TOKENIZER_FILE)
        encoder = StaticEncoder(self.directory)
        starts = range(0, len(code), _UNITS_PER_BATCH)
        parts = [
            encoder.encode(list(map(tokenizer.encode, code[start : start + _UNITS_PER_BATCH])))
            for start in tqdm(starts, "Embedding", leave=False, disable=None, delay=1)
        ]
        return pd.DataFrame(np.concatenate(parts)).rename(columns=str)
