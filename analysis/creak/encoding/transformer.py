"""Encode windows of token ids with a transformer's ONNX graph."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from creak.encoding.session import open_session
from creak.encoding.spec import GRAPH_FILE, EncoderSpec, read_spec
from creak.encoding.strategies import TokenIds, Vectors

# Padded tokens in one batch. A CPU gains nothing from more than one full window at a time.
_BATCH_TOKENS = 512

ModelInputs = dict[str, NDArray[np.int64]]


def build_model_inputs(windows: Sequence[TokenIds], spec: EncoderSpec) -> ModelInputs:
    """Return one padded batch, with each window between the model's special tokens."""
    rows = [[*spec.prefix, *window.tolist(), *spec.suffix] for window in windows]
    ids = np.full((len(rows), max(map(len, rows))), spec.padding, np.int64)
    mask = np.zeros_like(ids)
    for index, row in enumerate(rows):
        ids[index, : len(row)] = row
        mask[index, : len(row)] = 1
    return {"input_ids": ids, "attention_mask": mask}


class TransformerEncoder:
    def __init__(self, directory: Path) -> None:
        self.spec = read_spec(directory)
        self._session = open_session(directory / GRAPH_FILE)

    def encode(self, windows: Sequence[TokenIds]) -> Vectors:
        """Return one vector for each of `windows`, in order."""
        # An int8 graph scales its activations by the whole batch's range, padding included.
        # A batch size of 1 keeps each vector independent of the other windows.
        batch_tokens = 0 if self.spec.quantised else _BATCH_TOKENS
        return encode_batches(windows, self.spec, self._compute_states, batch_tokens)

    def _compute_states(self, inputs: ModelInputs) -> Vectors:
        return np.asarray(self._session.run(["last_hidden_state"], inputs)[0])


def encode_batches(
    windows: Sequence[TokenIds],
    spec: EncoderSpec,
    compute_states: Callable[[ModelInputs], Vectors],
    batch_tokens: int,
) -> Vectors:
    """Return each window's pooled hidden states, computed in batches of `batch_tokens`."""
    vectors = np.empty((len(windows), spec.dimensions), np.float32)
    for batch in _split_batches(windows, spec, batch_tokens):
        inputs = build_model_inputs([windows[index] for index in batch], spec)
        lengths = inputs["attention_mask"].sum(axis=1)
        for index, state, length in zip(batch, compute_states(inputs), lengths, strict=True):
            vectors[index] = state[0] if spec.pooling == "cls" else state[:length].mean(0)
    return vectors


def _split_batches(
    windows: Sequence[TokenIds], spec: EncoderSpec, batch_tokens: int
) -> Iterator[list[int]]:
    """Group window indexes by length, to minimize padding."""
    longest_first = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
    special_count = len(spec.prefix) + len(spec.suffix)
    start = 0
    while start < len(windows):
        row_length = len(windows[longest_first[start]]) + special_count
        batch_size = max(1, batch_tokens // row_length)
        yield longest_first[start : start + batch_size]
        start += batch_size
