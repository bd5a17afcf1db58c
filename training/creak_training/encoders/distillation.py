"""Distill a transformer into one static vector for each token of another vocabulary.

A token's vector is the teacher's mean hidden state over its character spans in a Java corpus.
Vectors of rare and unseen tokens are regressed from the teacher's input embeddings.
"""

import heapq
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV
from tokenizers import Tokenizer
from tqdm import tqdm

from creak.encoding.spec import GRAPH_FILE, EncoderSpec, write_spec
from creak.inference.bundle import hash_file
from creak_training.encoders.checkpoints import MAX_BUDGET, WINDOW, Checkpoint
from creak_training.encoders.static_graph import write_static_graph
from creak_training.encoders.store import save_tokenizer

DIMENSIONS = 64
_PASSAGE_COUNT = 600
_PASSAGE_CHARACTERS = 500
_PRIOR_COUNT = 1.0  # pseudo-count of the predicted vector
_SIF_SMOOTHING = 0.01  # a token with this corpus frequency has weight 0.5

Floats = NDArray[np.float64]


def distill_encoder(
    teacher: Checkpoint,
    vocabulary: Tokenizer,
    corpus: Sequence[str],
    directory: Path,
    dimensions: int = DIMENSIONS,
) -> None:
    """Write a static encoder to `directory`. `corpus` is masked, whitespace-collapsed code."""
    save_tokenizer(vocabulary, directory)
    passages = [
        passage
        for text in corpus
        for passage in textwrap.wrap(text, _PASSAGE_CHARACTERS, break_on_hyphens=False)
    ]
    ids = [item.ids for item in vocabulary.encode_batch_fast(passages, add_special_tokens=False)]
    counts = np.bincount(np.concatenate(ids), minlength=vocabulary.get_vocab_size())
    selected = [passages[index] for index in _select_diverse_passages(ids, _PASSAGE_COUNT)]
    sums, occurrences = _accumulate_states(teacher, vocabulary, selected)
    prior = _predict_states(_compute_input_embeddings(teacher, vocabulary), sums, occurrences)
    vectors = (sums + _PRIOR_COUNT * prior) / (occurrences + _PRIOR_COUNT)[:, None]
    # Smooth inverse frequency (Arora et al.), so that punctuation does not dominate identifiers.
    weights = _SIF_SMOOTHING / (_SIF_SMOOTHING + counts / counts.sum())
    table = _reduce_dimensions(vectors, counts * weights, dimensions) * weights[:, None]
    write_static_graph(table, directory / GRAPH_FILE)
    spec = EncoderSpec(
        checkpoint=teacher.name,
        revision=teacher.revision,
        kind="static",
        pooling="mean",
        dimensions=table.shape[1],
        budget=MAX_BUDGET,
        quantised=True,
        fingerprint=hash_file(directory / GRAPH_FILE),
    )
    write_spec(directory, spec)


def _select_diverse_passages(passages: Sequence[Sequence[int]], count: int) -> list[int]:
    """Greedily select the `count` passages that best cover rarely seen tokens."""
    seen = np.zeros(max(map(max, passages)) + 1)
    tokens = [np.unique(ids) for ids in passages]
    queue = sorted((-float(len(distinct)), index) for index, distinct in enumerate(tokens))
    selected: list[int] = []
    while queue and len(selected) < count:
        # Lazy greedy: gains only decrease, so a recomputed gain that is still first is maximal.
        _, index = heapq.heappop(queue)
        gain = float((0.5 ** seen[tokens[index]]).sum())
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, index))
        else:
            selected.append(index)
            seen[tokens[index]] += 1
    return selected


def _accumulate_states(
    teacher: Checkpoint, vocabulary: Tokenizer, passages: Sequence[str]
) -> tuple[Floats, Floats]:
    """Return each token's sum of teacher hidden states, and its occurrence count."""
    sums = np.zeros((vocabulary.get_vocab_size(), teacher.model.config.hidden_size))
    occurrences = np.zeros(len(sums))
    for passage in tqdm(passages, desc=f"Distilling {teacher.name}", unit="passage", disable=None):
        options = {"return_offsets_mapping": True, "truncation": True, "max_length": WINDOW}
        teacher_input = teacher.tokenizer(passage, **options)
        with torch.inference_mode():
            output = teacher.model(torch.tensor([teacher_input["input_ids"]]))
        student = vocabulary.encode(passage, add_special_tokens=False)
        spans, teacher_spans = np.array(student.offsets), np.array(teacher_input["offset_mapping"])
        starts = np.maximum(spans[:, :1], teacher_spans[:, 0])
        ends = np.minimum(spans[:, 1:], teacher_spans[:, 1])
        overlap = np.maximum(ends - starts, 0)
        covered = overlap.any(axis=1)
        shares = overlap[covered] / overlap[covered].sum(axis=1, keepdims=True)
        ids = np.array(student.ids)[covered]
        np.add.at(sums, ids, shares @ output.last_hidden_state[0].numpy())
        np.add.at(occurrences, ids, 1)
    return sums, occurrences


def _compute_input_embeddings(teacher: Checkpoint, vocabulary: Tokenizer) -> NDArray[np.float32]:
    """Return the teacher's mean input embedding of each token's text."""
    texts = vocabulary.decode_batch([[token] for token in range(vocabulary.get_vocab_size())])
    embeddings = teacher.model.get_input_embeddings().weight.detach().numpy()
    pieces = teacher.tokenizer(texts, add_special_tokens=False)["input_ids"]
    return np.stack([embeddings[ids].sum(axis=0) / max(1, len(ids)) for ids in pieces])


def _predict_states(embeddings: NDArray[np.float32], sums: Floats, occurrences: Floats) -> Floats:
    """Predict hidden states from `embeddings` by ridge regression on the observed tokens."""
    seen = occurrences > 0
    ridge = RidgeCV(alphas=np.logspace(-2, 3, 11))
    ridge.fit(embeddings[seen], sums[seen] / occurrences[seen, None])
    return np.asarray(ridge.predict(embeddings))


def _reduce_dimensions(vectors: Floats, weights: Floats, dimensions: int) -> Floats:
    """Project `vectors` onto their weighted principal components."""
    used = weights > 0
    centered = vectors - np.average(vectors, axis=0, weights=weights)
    # Standardize, because a few transformer channels have outlying magnitudes.
    centered /= np.sqrt(np.average(centered[used] ** 2, axis=0, weights=weights[used]))
    _, axes = np.linalg.eigh(np.cov(centered[used].T, aweights=weights[used]))
    return np.asarray(centered @ axes[:, ::-1][:, :dimensions])
