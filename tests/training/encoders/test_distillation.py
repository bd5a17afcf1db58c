import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.encoding.embedder import open_embedder
from creak_training.encoders.checkpoints import load_checkpoint, load_tokenizer
from creak_training.encoders.distillation import distill_encoder
from creak_training.encoders.embedding import embed_tokens, tokenize_texts
from tests.checkpoints import NOUNS, build_method


@pytest.fixture(scope="module")
def static_encoder(checkpoint, tmp_path_factory):
    """A static encoder whose teacher and vocabulary tokenize differently, as in production."""
    directory = tmp_path_factory.mktemp("static")
    vocabulary = load_tokenizer(str(checkpoint("roberta"))).backend_tokenizer
    corpus = [build_method(2, seed) for seed in range(40)]
    distill_encoder(
        load_checkpoint(str(checkpoint("bert"))), vocabulary, corpus, directory, dimensions=16
    )
    return directory


def test_shared_identifiers_increase_similarity(static_encoder):
    templates = "{0}.add({0});", "if ({0} > 3) {{ {0}.add({0}); }}"
    first, second = (
        open_embedder(static_encoder).embed(
            tokenize_texts(static_encoder, [template.format(noun) for noun in NOUNS])
        )
        for template in templates
    )
    similarity = first @ second.T
    assert similarity.diagonal().mean() > similarity.mean() + 0.1
    assert np.linalg.norm(first, axis=1) == pytest.approx(1)


def test_tokens_absent_from_corpus_have_vectors(static_encoder):
    assert (
        open_embedder(static_encoder)
        .embed(tokenize_texts(static_encoder, ["Z", "~"]))
        .any(axis=1)
        .all()
    )


def test_inference_encodes_whole_unit_and_first_window_truncates(static_encoder, tmp_path):
    short_ids = tokenize_texts(static_encoder, [build_method(3)])[0]
    long_ids = np.concatenate([np.resize(short_ids, 40_000), np.full(40_000, short_ids[0])])
    served = open_embedder(static_encoder).embed([short_ids, long_ids])
    assert served[0] @ served[1] < 0.99
    truncated = embed_tokens(
        static_encoder, [short_ids, long_ids], ["first-window"], tmp_path
    ).get_vectors("first-window")
    assert np.array_equal(truncated[0], served[0])
    assert truncated[0] @ truncated[1] > 0.99


@given(st.lists(st.sampled_from([0, 1, 7, 300, 8_191, 8_192, 9_000]), max_size=5))
def test_vector_is_independent_of_batch_and_token_order(static_encoder, lengths):
    rng = np.random.default_rng(0)
    units = [rng.integers(0, 300, length, np.uint32) for length in lengths]
    embedder = open_embedder(static_encoder)
    batch_vectors = embedder.embed(units)
    assert batch_vectors.shape == (len(units), 16)
    for ids, vector in zip(units, batch_vectors, strict=True):
        assert np.array_equal(embedder.embed([ids[::-1]])[0], vector)
        assert vector.any() == bool(len(ids))
