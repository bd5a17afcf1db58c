"""Embed a data set in parallel. Each distinct window is encoded once and cached."""

import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tqdm import tqdm

from creak.api import CreakError
from creak.encoding.spec import TOKENIZER_FILE, Strategy, read_spec
from creak.encoding.strategies import TokenIds, Vectors
from creak.encoding.vector_cache import VectorCache
from creak.encoding.windowed import Embeddings, Job
from creak_training.encoders.backends import (
    WindowEncoder,
    get_cpu_only_reason,
    load_encoder,
    select_device,
)
from creak_training.util.parallel import Compute

_MAX_CACHE_BYTES = 8 << 30  # two million vectors of 768 dimensions
_TOKENS_PER_JOB = {"onnx": 8_192, "torch": 262_144}  # an interruption loses a few seconds
_TEXTS_PER_BATCH = 256  # an Encoding takes about 100 bytes per token
_LOAD_LOCK = threading.Lock()  # a Dask worker has threads, and transformers' loader patches globals


def tokenize_texts(encoder_directory: Path, texts: Sequence[str]) -> list[TokenIds]:
    """Return token ids without special tokens. `texts` may contain comments and newlines."""
    tokenizer = Tokenizer.from_file(str(encoder_directory / TOKENIZER_FILE))
    tokenizer.encode_special_tokens = True  # as in serving: `<s>` in `List<s>` is ordinary text
    unique_texts = list(dict.fromkeys(texts))
    ids: dict[str, TokenIds] = {}
    for start in range(0, len(unique_texts), _TEXTS_PER_BATCH):
        batch = unique_texts[start : start + _TEXTS_PER_BATCH]
        encoded = tokenizer.encode_batch_fast(batch, add_special_tokens=False)
        ids.update(zip(batch, (np.array(item.ids, np.int32) for item in encoded), strict=True))
    return [ids[text] for text in texts]


def embed_tokens(
    encoder_directory: Path,
    token_ids: Sequence[TokenIds],
    strategies: Iterable[Strategy],
    cache_directory: Path,
    compute: Compute = Compute(),  # noqa: B008 (it is frozen)
    budget: int | None = None,
) -> Embeddings:
    """Compute the vectors that `strategies` need. `budget` overrides the encoder's budget."""
    spec = read_spec(encoder_directory)
    device = select_device(encoder_directory, compute.device)
    backend, key_spec = "onnx", spec
    if device != "cpu":
        # Torch's vectors differ from ONNX's by rounding errors, so they have their own cache keys.
        backend, key_spec = "torch", replace(spec, fingerprint=f"{spec.fingerprint} {device}")
        compute = replace(compute, jobs=1)  # each process would copy the model to the same GPU
    embeddings = Embeddings(token_ids, strategies, key_spec, budget)
    if spec.kind == "static":  # encoding is faster than a cache lookup
        static = load_encoder(encoder_directory, device)
        embeddings.encode_missing(partial(map, static.encode), None, _TOKENS_PER_JOB[backend])
        return embeddings

    def encode_jobs(jobs: list[Job]) -> Iterator[Vectors]:
        if not jobs:
            return
        if device != compute.device:
            reason = get_cpu_only_reason(encoder_directory)
            tqdm.write(f"{spec.checkpoint} runs on the CPU: {reason}", sys.stderr)
        task = partial(_encode_job, encoder_directory.resolve(), spec.fingerprint, device)
        sizes = [sum(map(len, job)) for job in jobs]
        label = f"Embedding with {spec.checkpoint}"
        delay = 0.1 if sys.stderr.isatty() else 30  # seconds between progress updates
        with tqdm(None, label, sum(sizes), unit="token", unit_scale=True, mininterval=delay) as bar:
            for vectors, size in zip(compute.map(task, jobs), sizes, strict=True):
                bar.update(size)
                yield vectors

    cache = VectorCache(cache_directory, _MAX_CACHE_BYTES)
    embeddings.encode_missing(encode_jobs, cache, _TOKENS_PER_JOB[backend])
    return embeddings


def _encode_job(directory: Path, fingerprint: str, device: str, job: Job) -> Vectors:
    with _LOAD_LOCK:
        encoder = _load_worker_encoder(directory, fingerprint, device)
    return encoder.encode(job)


@lru_cache(maxsize=1)
def _load_worker_encoder(directory: Path, fingerprint: str, device: str) -> WindowEncoder:
    if not directory.is_dir() or read_spec(directory).fingerprint != fingerprint:
        raise CreakError(f"encoder {directory} differs on a worker: use a shared directory")
    return load_encoder(directory, device)
