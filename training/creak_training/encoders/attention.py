"""Trainable chunk attention over frozen chunk vectors, with the defect study's settings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from creak.encoding.strategies import Vectors, compute_attention_weights, pool_vectors
from creak_training.stats.measures import compute_mcc

_LEARNING_RATE = 1e-3
_WEIGHT_DECAY = 0.01
_MAX_EPOCHS = 30
_PATIENCE = 2
_BATCH_SIZE = 32  # not specified by the study
_THRESHOLDS = np.arange(5, 96) / 100


@dataclass(frozen=True, slots=True)
class ChunkAttention:
    """Fitted parameters as NumPy arrays, applied by the serving code."""

    attention: Vectors
    coefficients: Vectors
    intercept: float
    epoch: int

    def compute_weights(self, chunks: Sequence[Vectors]) -> list[Vectors]:
        return [compute_attention_weights(unit, self.attention) for unit in chunks]

    def predict_probabilities(self, chunks: Sequence[Vectors]) -> NDArray[np.float64]:
        vectors = [pool_vectors(unit, "chunk-attention", self.attention) for unit in chunks]
        pooled = np.stack(vectors)
        return np.asarray(expit(pooled @ self.coefficients + self.intercept), np.float64)


def fit_chunk_attention(
    train_chunks: Sequence[Vectors],
    train_labels: ArrayLike,
    validation_chunks: Sequence[Vectors],
    validation_labels: ArrayLike,
    seed: int = 42,
) -> ChunkAttention:
    """Return the epoch with the best validation MCC. A unit is a (chunks, dimensions) array."""
    units = [torch.tensor(unit) for unit in train_chunks]
    labels = torch.tensor(np.asarray(train_labels), dtype=torch.float32)
    generator = torch.Generator().manual_seed(seed)
    dimensions = units[0].shape[1]
    bound = dimensions**-0.5  # torch's default initialization of a linear layer
    attention, coefficients, intercept = parameters = [
        torch.empty(size).uniform_(-bound, bound, generator=generator).requires_grad_()
        for size in (dimensions, dimensions, 1)
    ]
    optimizer = torch.optim.AdamW(parameters, lr=_LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    loss = torch.nn.BCEWithLogitsLoss(pos_weight=(1 - labels).sum() / labels.sum().clamp(min=1))
    epochs: list[ChunkAttention] = []
    scores: list[float] = []
    for epoch in range(1, _MAX_EPOCHS + 1):
        for batch in torch.split(torch.randperm(len(units), generator=generator), _BATCH_SIZE):
            pooled = _pool_batch([units[index] for index in batch.tolist()], attention)
            optimizer.zero_grad()
            loss(pooled @ coefficients + intercept, labels[batch]).backward()
            optimizer.step()
        scorer, classifier = torch.stack([attention, coefficients]).detach().numpy()
        epochs.append(ChunkAttention(scorer, classifier, intercept.item(), epoch))
        flagged = epochs[-1].predict_probabilities(validation_chunks) >= _THRESHOLDS[:, None]
        scores.append(float(compute_mcc(np.asarray(validation_labels, bool), flagged).max()))
        if len(scores) - 1 - np.argmax(scores) >= _PATIENCE:
            break
    return epochs[int(np.argmax(scores))]


def _pool_batch(units: list[torch.Tensor], attention: torch.Tensor) -> torch.Tensor:
    """Differentiable, batched equivalent of `pool`."""
    padded = torch.nn.utils.rnn.pad_sequence(units, batch_first=True)
    padding = torch.arange(padded.shape[1]) >= torch.tensor([[len(unit)] for unit in units])
    weights = (padded @ attention).masked_fill(padding, -torch.inf).softmax(dim=1)
    return (weights.unsqueeze(2) * padded).sum(dim=1)
