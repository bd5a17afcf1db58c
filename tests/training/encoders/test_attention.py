import numpy as np
from sklearn.metrics import roc_auc_score

from creak_training.encoders.attention import fit_chunk_attention


def generate_units(count, seed):
    """Return units of noise chunks. Channel 0 marks the one whose channel 1 holds the label."""
    rng = np.random.default_rng(seed)
    labels = rng.random(count) < 0.3
    units = [rng.normal(size=(rng.integers(1, 9), 4)).astype(np.float32) * 8 for _ in labels]
    for unit, label in zip(units, labels, strict=True):
        unit[:, 0] = 0
        unit[-1, :2] = 20, 4 if label else -4
    return units, labels


def test_attention_selects_informative_chunk():
    model = fit_chunk_attention(*generate_units(3000, 0), *generate_units(300, 1))
    units, labels = generate_units(300, 2)
    mean_pooling_auc = roc_auc_score(labels, [unit[:, 1].mean() for unit in units])
    assert (
        mean_pooling_auc < 0.85 < 0.95 < roc_auc_score(labels, model.predict_probabilities(units))
    )
    assert np.mean([weights[-1] for weights in model.compute_weights(units)]) > 0.8


def test_seed_determines_attention():
    data = *generate_units(60, 0), *generate_units(30, 1)
    first, repeated, other = (fit_chunk_attention(*data, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.attention, repeated.attention)
    assert not np.array_equal(first.attention, other.attention)
