import shutil

import numpy as np
import pytest
import torch
import transformers

from creak.api import CreakError
from creak.encoding.spec import ENCODER_FILES, read_spec
from creak.encoding.tokenizer import Tokenizer
from creak.encoding.transformer import TransformerEncoder
from creak_training.encoders import verification
from creak_training.encoders.embedding import tokenize_texts
from creak_training.encoders.export import get_exported_encoder
from creak_training.encoders.presets import resolve_preset
from creak_training.encoders.verification import compute_cosines
from tests.checkpoints import MINILM, build_method, save_checkpoint

TEXTS = [
    build_method(1),
    build_method(2, seed=1),
    "int a;",
    build_method(0),
    build_method(1, seed=2),
]


def compute_reference_vectors(source, texts, pooling):
    """Encode one padded batch with transformers alone."""
    batch = transformers.AutoTokenizer.from_pretrained(source)(
        texts, padding=True, return_tensors="pt", return_token_type_ids=False
    )
    model = transformers.AutoModelForTextEncoding.from_pretrained(source).eval()
    with torch.no_grad():
        states = model(**batch).last_hidden_state
    mask = batch["attention_mask"].unsqueeze(2)
    return (states[:, 0] if pooling == "cls" else (states * mask).sum(1) / mask.sum(1)).numpy()


@pytest.mark.parametrize(("quantize", "min_cosine"), [(False, 0.999), (True, 0.98)])
@pytest.mark.parametrize(
    ("name", "pooling"), [("bert", "mean"), ("roberta", "cls"), ("t5", "mean")]
)
def test_onnx_matches_torch(checkpoint, exported, name, pooling, quantize, min_cosine):
    directory = exported(name, quantize=quantize, pooling=pooling)
    vectors = TransformerEncoder(directory).encode(tokenize_texts(directory, TEXTS))
    expected = compute_reference_vectors(checkpoint(name), TEXTS, pooling)
    assert compute_cosines(vectors, expected).min() >= min_cosine
    # Random weights give near-identical vectors, so compare the centered vectors too.
    centered_cosines = compute_cosines(vectors - vectors.mean(0), expected - expected.mean(0))
    assert centered_cosines.min() >= min_cosine - 0.05
    assert {path.name for path in directory.iterdir()} == {*ENCODER_FILES, "checkpoint.path"}
    assert read_spec(directory).budget == (510 if name == "t5" else 62)


def test_int8_minilm_matches_torch(tmp_path):
    directory = get_exported_encoder("minilm", tmp_path, quantize=True)
    texts = [*TEXTS, build_method(30)]
    ids = tokenize_texts(directory, texts)
    encoder = TransformerEncoder(directory)
    vectors = encoder.encode(ids)
    assert compute_cosines(vectors, compute_reference_vectors(MINILM, texts, "mean")).min() >= 0.98
    assert np.array_equal(vectors, np.vstack([encoder.encode([unit_ids]) for unit_ids in ids]))
    assert len(ids[-1]) > 128, "the checkpoint's own truncation is off"
    assert (encoder.spec.checkpoint, encoder.spec.budget) == (MINILM, 510)
    assert (directory / "encoder.onnx").stat().st_size < 25e6


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_training_and_inference_tokenize_equally(exported, name):
    directory = exported(name, pooling="cls" if name == "roberta" else "mean")
    texts = [build_method(40), "List<s> a<pad>b [SEP] größe = 'C';"]
    served = Tokenizer(directory / "tokenizer.json")
    assert [ids.tolist() for ids in tokenize_texts(directory, texts)] == [
        served.encode(text).tolist() for text in texts
    ]


def test_presets_resolve_to_checkpoint_and_pooling():
    assert resolve_preset("CodeBERT") == ("microsoft/codebert-base", "cls")
    assert resolve_preset("microsoft/graphcodebert-base").pooling == "cls"
    assert resolve_preset("codet5") == ("Salesforce/codet5-base", "mean")
    assert resolve_preset("some/other") == ("some/other", "mean")


def test_export_is_cached_until_checkpoint_changes(tmp_path):
    source = str(save_checkpoint("bert", tmp_path / "mine"))
    first = get_exported_encoder(source, tmp_path / "cache")
    modification_time = (first / "encoder.onnx").stat().st_mtime_ns
    assert get_exported_encoder(source, tmp_path / "cache") == first
    assert (first / "encoder.onnx").stat().st_mtime_ns == modification_time
    save_checkpoint("bert", tmp_path / "mine", seed=1)
    second = get_exported_encoder(source, tmp_path / "cache")
    assert read_spec(second).fingerprint != read_spec(first).fingerprint
    assert read_spec(second).checkpoint == "mine"


def test_missing_directory_error_names_path(tmp_path):
    with pytest.raises(CreakError, match=r"nowhere: no such directory"):
        get_exported_encoder(str(tmp_path / "nowhere"), tmp_path / "cache")


@pytest.mark.parametrize("missing_file", ["config.json", "pytorch_model.bin", "vocab.json"])
def test_incomplete_checkpoint_raises_one_line_error_and_writes_nothing(
    checkpoint, tmp_path, missing_file
):
    source = shutil.copytree(checkpoint("roberta"), tmp_path / "broken")
    (source / missing_file).unlink()
    with pytest.raises(CreakError, match=r"\Acannot load the checkpoint .*broken: .*\Z"):
        get_exported_encoder(str(source), tmp_path / "cache")
    assert list((tmp_path / "cache").iterdir()) == []


def test_missing_weights_are_rejected(checkpoint, tmp_path):
    source = shutil.copytree(checkpoint("roberta"), tmp_path / "half")
    weights = torch.load(source / "pytorch_model.bin")
    torch.save(
        {name: tensor for name, tensor in weights.items() if "layer.1" not in name},
        source / "pytorch_model.bin",
    )
    with pytest.raises(CreakError, match=r"lacks 16 weights"):
        get_exported_encoder(str(source), tmp_path / "cache")


def test_graph_that_differs_from_torch_is_rejected(checkpoint, tmp_path, monkeypatch):
    compute_vectors = verification.compute_torch_vectors
    monkeypatch.setattr(
        verification,
        "compute_torch_vectors",
        lambda *arguments: compute_vectors(*arguments)[:, ::-1],
    )
    with pytest.raises(CreakError, match="differs from torch"):
        get_exported_encoder(str(checkpoint("bert")), tmp_path)
    assert list(tmp_path.iterdir()) == []
