"""Compare models on the units of one snapshot."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from creak.inference.bundle import Bundle
from creak.inference.classifier import Scores
from creak.inference.manifest import Head
from creak.inference.scorer import LoadedHead
from creak_training.evaluation.sections import Estimate, Style
from creak_training.models.spec import Examples
from creak_training.stats import measures

SIZE = "Size alone"
PR_AUC = "PR-AUC"
_RESAMPLE_COUNT = 200
_STYLES: dict[str, Style] = {PR_AUC: "score", "ROC-AUC": "score", "Fixed among the top 20": "share"}


def predict_with_bundle(bundle: Bundle, head: Head, examples: Examples) -> Scores:
    """`examples.vectors` must come from the encoder of `bundle`."""
    features = examples.table[list(head.features)].to_numpy(np.float32)
    return LoadedHead(bundle, head, head.features).predict_scores(features, examples.vectors)


def compare_models(
    units: pd.DataFrame, scores: Mapping[str, Scores]
) -> dict[str, dict[str, Estimate]]:
    """Return estimates by model and measure. Intervals resample files, whose units correlate."""
    models = {SIZE: units["loc"].to_numpy(float), **scores}
    labels = units["label"].to_numpy(bool)
    table = {}
    for model, values in models.items():
        samples = _resample_files(units["path"], labels)
        measured = np.array([_compute_measures(labels[rows], values[rows]) for rows in samples]).T
        estimates = map(Estimate.from_resamples, measured, _STYLES.values())
        table[model] = {name: f for name, f in zip(_STYLES, estimates, strict=True) if f}
    return table


def _resample_files(paths: pd.Series, labels: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the indexes of all rows, then those of each seeded resample."""
    rows, file_indexes = np.arange(len(paths)), pd.factorize(paths)[0]
    yield rows
    # Stratified, so that every resample contains fixed and unfixed files.
    is_fixed = np.bincount(file_indexes, labels) > 0
    strata = np.flatnonzero(is_fixed), np.flatnonzero(~is_fixed)
    random = np.random.RandomState(0)
    for _ in range(_RESAMPLE_COUNT):
        drawn = np.concatenate([random.choice(files, len(files)) for files in strata])
        counts = np.bincount(drawn, minlength=len(is_fixed))
        yield random.permutation(rows.repeat(counts[file_indexes]))


def _compute_measures(labels: np.ndarray, scores: Scores) -> tuple[float, float, float]:
    roc_auc = measures.compute_roc_auc(labels, scores)
    top_precision = measures.compute_top_precision(labels, scores, 20)
    return measures.compute_pr_auc(labels, scores), roc_auc, top_precision
