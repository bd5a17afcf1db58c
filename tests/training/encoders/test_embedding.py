import shutil
import subprocess
import sys

import numpy as np
import pytest
from distributed import LocalCluster

from creak.api import CreakError
from creak.encoding.embedder import open_embedder
from creak.encoding.spec import STRATEGIES
from creak.encoding.transformer import TransformerEncoder
from creak_training.encoders import embedding
from creak_training.encoders.embedding import embed_tokens, tokenize_texts
from creak_training.util.parallel import Compute
from tests.checkpoints import build_method

ATTENTION = np.linspace(-1, 1, 32, dtype=np.float32)


@pytest.fixture
def encoder(exported, monkeypatch, tmp_path):
    monkeypatch.setenv("CREAK_CACHE", str(tmp_path / "served"))
    monkeypatch.setitem(embedding._TOKENS_PER_JOB, "onnx", 200)
    return exported("bert", quantize=True)


@pytest.fixture
def units(encoder):
    return tokenize_texts(
        encoder, [build_method(size, seed=size) for size in (1, 30, 0, 12, 2, 200)]
    )


@pytest.fixture
def encoded_windows(monkeypatch):
    """Records every window that the transformer encodes."""
    recorded, encode = [], TransformerEncoder.encode

    def record_windows(self, windows):
        recorded.extend(tuple(window) for window in windows)
        return encode(self, windows)

    monkeypatch.setattr(TransformerEncoder, "encode", record_windows)
    return recorded


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_inference_vectors_equal_training_vectors(encoder, units, tmp_path, strategy):
    trained = embed_tokens(encoder, units, [strategy], tmp_path).get_vectors(strategy, ATTENTION)
    embedder = open_embedder(encoder, cache=False)
    served = [embedder.embed([ids], strategy, ATTENTION)[0] for ids in units]
    assert np.array_equal(trained, served)
    assert not (tmp_path / "served").exists()


@pytest.mark.parametrize("architecture", ["bert", "roberta", "t5"])
def test_float_vector_is_independent_of_padding(exported, architecture):
    directory = exported(architecture)
    [ids] = tokenize_texts(directory, [build_method(30)])
    windows = [ids[:length] for length in (0, 62, 3, 40, 17)]
    expected = np.vstack([TransformerEncoder(directory).encode([window]) for window in windows])
    np.testing.assert_allclose(TransformerEncoder(directory).encode(windows), expected, atol=1e-5)


def test_each_distinct_window_is_encoded_once(encoder, units, encoded_windows, tmp_path):
    result = embed_tokens(encoder, units + units, STRATEGIES, tmp_path)
    assert len(encoded_windows) == len(set(encoded_windows))
    assert [len(chunks) for chunks in result.get_chunks()[:6]] == [
        min(32, -(-len(ids) // 62)) for ids in units
    ]
    encoded_windows.clear()
    cached = embed_tokens(encoder, units, ["chunk-max"], tmp_path)
    assert encoded_windows == []
    assert np.array_equal(cached.get_vectors("chunk-max"), result.get_vectors("chunk-max")[:6])


def test_custom_budget_and_empty_input(encoder, units, encoded_windows, tmp_path):
    embed_tokens(encoder, units, ["first-window"], tmp_path, budget=10)
    assert max(map(len, encoded_windows)) == 10
    assert embed_tokens(encoder, [], ["head-tail"], tmp_path).get_vectors("head-tail").shape == (
        0,
        32,
    )


def test_interrupted_run_resumes(encoder, units, encoded_windows, tmp_path):
    class InterruptedCompute(Compute):
        def map(self, function, items):
            yield from map(function, items[:3])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embed_tokens(encoder, units, ["chunk-mean"], tmp_path, InterruptedCompute())
    interrupted_count = len(encoded_windows)
    resumed = embed_tokens(encoder, units, ["chunk-mean"], tmp_path).get_vectors("chunk-mean")
    assert 0 < interrupted_count < len(encoded_windows) == len(set(encoded_windows))
    expected = embed_tokens(encoder, units, ["chunk-mean"], tmp_path / "fresh").get_vectors(
        "chunk-mean"
    )
    assert np.array_equal(resumed, expected)


def test_cancellation_keeps_completed_windows_cached(encoder, units, encoded_windows):
    def cancel_after_two_windows():
        if len(encoded_windows) >= 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        open_embedder(encoder).embed(units, check_cancelled=cancel_after_two_windows)
    assert len(encoded_windows) == 2
    open_embedder(encoder).embed(units)
    assert len(encoded_windows) == len(set(encoded_windows))


def test_process_pool_and_cluster_give_equal_vectors(encoder, units, tmp_path):
    def compute_vectors(name, compute):
        embeddings = embed_tokens(encoder, units, ["chunk-mean"], tmp_path / name, compute)
        return embeddings.get_vectors("chunk-mean")

    expected = compute_vectors("serial", Compute())
    assert np.array_equal(compute_vectors("processes", Compute(jobs=2)), expected)
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert np.array_equal(
            compute_vectors("dask", Compute(scheduler=cluster.scheduler_address)), expected
        )
        assert cluster.scheduler.n_tasks > 0


def test_invalid_scheduler_address_raises():
    with pytest.raises(CreakError, match="cannot reach a Dask scheduler at nonsense://"):
        list(Compute(scheduler="nonsense://").map(abs, [1]))


@pytest.mark.parametrize("file_name", ["encoder.json", "encoder.onnx"])
def test_corrupt_encoder_error_names_file(encoder, units, tmp_path, file_name):
    copy = shutil.copytree(encoder, tmp_path / "copy")
    (copy / file_name).write_text("[]")
    with pytest.raises(CreakError, match=file_name):
        open_embedder(copy).embed(units)


def test_inference_does_not_import_torch(encoder):
    script = (
        "import pathlib, sys, numpy; from creak.encoding.embedder import open_embedder;"
        "vectors = open_embedder(pathlib.Path(sys.argv[1])).embed([numpy.arange(99)]);"
        "print(vectors.shape, {'torch', 'transformers', 'onnx'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, encoder], text=True)
    assert output == "(1, 32) set()\n"
