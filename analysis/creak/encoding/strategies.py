"""Split code that exceeds a model's token budget into windows, and pool their vectors."""

import numpy as np
from numpy.typing import NDArray

from creak.encoding.spec import Strategy

TokenIds = NDArray[np.integer]
Vectors = NDArray[np.float32]

MAX_CHUNKS = 32


def split_windows(ids: TokenIds, strategy: Strategy, budget: int) -> list[TokenIds]:
    """Return the windows that the model reads, each of at most `budget` tokens."""
    if len(ids) <= budget:
        return [ids]
    match strategy:
        case "first-window":
            return [ids[:budget]]
        case "last-window":
            return [ids[-budget:]]
        case "head-tail":
            head_length = budget // 2
            return [np.concatenate([ids[:head_length], ids[head_length - budget :]])]
        case "chunk-mean" | "chunk-max" | "chunk-attention":
            starts = range(0, len(ids), budget)[:MAX_CHUNKS]
            return [ids[start : start + budget] for start in starts]
    raise ValueError(f"unknown strategy {strategy!r}")


def compute_attention_weights(chunks: Vectors, attention: Vectors) -> Vectors:
    """Return each chunk's softmax weight. A bias would cancel out, so there is none."""
    scores = chunks @ np.asarray(attention, np.float32)
    weights = np.exp(scores - scores.max())
    return np.asarray(weights / weights.sum())


def pool_vectors(vectors: Vectors, strategy: Strategy, attention: Vectors | None = None) -> Vectors:
    """Pool the vectors of a unit's windows into one."""
    if strategy == "chunk-attention":
        if attention is None:
            raise ValueError("chunk-attention requires an `attention` vector, got None")
        return compute_attention_weights(vectors, attention) @ vectors
    return np.asarray(vectors.max(axis=0) if strategy == "chunk-max" else vectors.mean(axis=0))
