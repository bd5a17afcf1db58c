import shutil
from dataclasses import replace

import click
import numpy as np
import pytest
import torch
import transformers
from click.testing import CliRunner
from distributed import LocalCluster

from creak.api import CreakError
from creak.encoding.embedder import open_embedder
from creak.encoding.spec import ENCODER_FILES, read_spec, write_spec
from creak_training.cli.options import add_compute_options
from creak_training.encoders import embedding
from creak_training.encoders.backends import load_encoder
from creak_training.encoders.embedding import embed_tokens, tokenize_texts
from creak_training.encoders.export import get_exported_encoder
from creak_training.encoders.torch_encoder import TorchEncoder
from creak_training.util.parallel import Compute
from tests.checkpoints import build_method
from tests.java import FIXTURE_BUNDLE
from tests.requirements import has_gpu


@pytest.fixture
def torch_device(device):
    """A device that selects torch, also without a GPU."""
    return "cpu:0" if device == "cpu" else device


def build_units(directory):
    texts = [build_method(size, seed=size) for size in (1, 30, 0, 12, 2, 200)]
    return tokenize_texts(directory, [*texts, ""])


def embed_units(directory, cache, compute):
    embeddings = embed_tokens(directory, build_units(directory), ["chunk-mean"], cache, compute)
    return embeddings.get_vectors("chunk-mean")


def compute_served_vectors(directory):
    return open_embedder(directory, cache=False).embed(build_units(directory))


def copy_bundled_files(directory, target):
    target.mkdir()
    for name in ENCODER_FILES:
        shutil.copy(directory / name, target)
    return target


@pytest.mark.parametrize("pooling", ["cls", "mean"])
@pytest.mark.parametrize("architecture", ["bert", "roberta", "t5"])
def test_torch_vectors_match_served_vectors(
    exported, architecture, pooling, torch_device, tmp_path
):
    directory = exported(architecture, pooling=pooling)
    assert isinstance(load_encoder(directory, torch_device), TorchEncoder)
    vectors = embed_units(directory, tmp_path, Compute(torch_device, jobs=2))
    np.testing.assert_allclose(vectors, compute_served_vectors(directory), atol=1e-5)


def test_tf32_is_disabled(exported, torch_device):
    torch.backends.cuda.matmul.allow_tf32 = True
    load_encoder(exported("bert"), torch_device)
    assert not torch.backends.cuda.matmul.allow_tf32


def test_backends_do_not_share_cached_vectors(exported, torch_device, tmp_path, monkeypatch):
    directory = exported("bert")
    torch_vectors = embed_units(directory, tmp_path, Compute(torch_device))
    expected = embed_units(directory, tmp_path / "empty", Compute())
    assert not np.array_equal(torch_vectors, expected)
    assert np.array_equal(embed_units(directory, tmp_path, Compute()), expected)
    monkeypatch.delattr(TorchEncoder, "encode")
    assert np.array_equal(embed_units(directory, tmp_path, Compute(torch_device)), torch_vectors)


def test_dask_worker_runs_torch(exported, torch_device, tmp_path, monkeypatch):
    monkeypatch.setitem(embedding._TOKENS_PER_JOB, "torch", 200)
    directory = exported("bert")
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        compute = Compute(torch_device, scheduler=cluster.scheduler_address)
        vectors = embed_units(directory, tmp_path, compute)
        assert cluster.scheduler.n_tasks > 1
    np.testing.assert_allclose(vectors, compute_served_vectors(directory), atol=1e-5)


def test_int8_encoder_runs_on_the_cpu(exported, tmp_path, capsys):
    directory = exported("bert", quantize=True)
    vectors = embed_units(directory, tmp_path, Compute("cuda"))
    assert np.array_equal(vectors, compute_served_vectors(directory))
    assert "runs on the CPU: torch cannot reproduce" in capsys.readouterr().err


def test_static_encoder_runs_on_the_cpu(tmp_path):
    expected = embed_units(FIXTURE_BUNDLE, tmp_path, Compute())
    assert np.array_equal(embed_units(FIXTURE_BUNDLE, tmp_path, Compute("cuda")), expected)


def test_bundle_of_a_local_checkpoint_runs_on_the_cpu(exported, tmp_path, capsys):
    bundle = copy_bundled_files(exported("bert"), tmp_path / "bundle")
    vectors = embed_units(bundle, tmp_path, Compute("cuda"))
    np.testing.assert_allclose(vectors, compute_served_vectors(bundle), atol=1e-5)
    assert "runs on the CPU: a bundle does not record" in capsys.readouterr().err


def test_bundle_of_a_hub_checkpoint_loads_its_revision(
    exported, checkpoint, torch_device, tmp_path, monkeypatch
):
    revision = "a" * 40
    shutil.copytree(checkpoint("bert"), tmp_path / "models--shop--tiny" / "snapshots" / revision)
    monkeypatch.setattr("transformers.utils.hub.TRANSFORMERS_CACHE", str(tmp_path))
    monkeypatch.setattr("transformers.utils.hub._is_offline_mode", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    bundle = copy_bundled_files(exported("bert"), tmp_path / "bundle")
    write_spec(bundle, replace(read_spec(bundle), checkpoint="shop/tiny", revision=revision))
    assert isinstance(load_encoder(bundle, torch_device), TorchEncoder)


def test_checkpoint_modified_after_export_is_rejected(checkpoint, torch_device, tmp_path):
    source = shutil.copytree(checkpoint("bert"), tmp_path / "source")
    directory = get_exported_encoder(str(source), tmp_path / "cache")
    model = transformers.AutoModel.from_pretrained(source)
    model.encoder.layer[-1].output.LayerNorm.weight.data *= 1.01  # the cosine similarity stays 1
    model.save_pretrained(source)
    with pytest.raises(CreakError, match=r"differs from the encoder .* relative error"):
        embed_units(directory, tmp_path, Compute(torch_device))


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_cuda_without_gpu_is_rejected(exported):
    command = click.command()(add_compute_options(lambda compute: click.echo(compute.jobs)))
    assert CliRunner().invoke(command, ["--jobs", "3"]).output == "3\n"
    assert "CUDA build of torch" in str(CliRunner().invoke(command, ["--device", "cuda"]).exception)
    with pytest.raises(CreakError, match="GPU"):
        load_encoder(exported("bert"), "cuda")
