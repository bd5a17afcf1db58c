from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from creak.encoding.spec import EncoderSpec
from creak.encoding.vector_cache import VectorCache, compute_window_key

SPEC = EncoderSpec(
    checkpoint="tiny",
    revision="",
    kind="transformer",
    pooling="mean",
    dimensions=3,
    budget=8,
    quantised=False,
    fingerprint="abc",
)


def create_entry(index):
    return {bytes([index]): np.full(3, index / 7, np.float32)}


def test_key_depends_on_tokens_and_encoder():
    ids = np.array([5, 6], np.int64)
    assert compute_window_key(ids, SPEC) == compute_window_key(ids.astype(np.uint32), SPEC)
    specs = [SPEC, replace(SPEC, fingerprint="abd"), replace(SPEC, pooling="cls")]
    keys = {compute_window_key(ids, spec) for spec in specs}
    assert len(keys | {compute_window_key(ids[::-1], SPEC)}) == 4


def test_concurrent_writes_round_trip_exactly(tmp_path):
    cache = VectorCache(tmp_path)
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(cache.put, map(create_entry, range(40))))
    vectors = cache.get(bytes([index]) for index in range(40))
    assert len(vectors) == 40 and np.array_equal(vectors[b"\x09"], create_entry(9)[b"\x09"])
