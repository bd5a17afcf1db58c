"""A static encoder: the sum of the embedding table's rows for a unit's tokens."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from creak.encoding.session import open_session
from creak.encoding.spec import GRAPH_FILE, read_spec
from creak.encoding.strategies import TokenIds, Vectors

_TOKENS_PER_CALL = 2_048  # onnxruntime retains the memory of its largest call


class StaticEncoder:
    """The graph sums integers, so a unit's vector does not depend on its batch."""

    def __init__(self, directory: Path) -> None:
        self.spec = read_spec(directory)
        self._session = open_session(directory / GRAPH_FILE)

    def encode(self, units: Sequence[TokenIds]) -> Vectors:
        """Return a normalized vector for each unit, or zeros for one without tokens."""
        sums = np.zeros((len(units), self.spec.dimensions))
        offsets = np.cumsum([0, *map(len, units)], dtype=np.int64)
        ids = np.concatenate(units, dtype=np.int64) if len(units) else offsets[:0]
        for start in range(0, len(ids), _TOKENS_PER_CALL):
            block = ids[start : start + _TOKENS_PER_CALL]
            first, last = offsets.searchsorted([start, start + len(block) - 1], side="right")
            splits = np.concatenate([[0], offsets[first:last] - start, [len(block)]])
            sums[first - 1 : last] += self._session.run(None, {"ids": block, "cuts": splits})[0]
        norms = np.linalg.norm(sums, axis=1, keepdims=True)
        return np.asarray(sums / np.maximum(norms, 1), np.float32)
