"""Measures and threshold searches that scikit-learn lacks, or is too slow for in a bootstrap."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from creak.inference.classifier import Scores

_BIN_COUNT = 10
_MIN_WARNING_COUNT = 10  # precision on fewer rows is too noisy
_RESAMPLE_COUNT = 2_000


def compute_top_precision(labels: ArrayLike, scores: Scores, count: int) -> float:
    """Return the precision among the `count` highest scores."""
    return float(np.asarray(labels)[np.argsort(-scores, kind="stable")[:count]].mean())


def compute_effort_recall(
    labels: ArrayLike, scores: Scores, lines: ArrayLike, fraction: float
) -> float:
    """Return the recall within `fraction` of all lines, in descending score order."""
    order = np.argsort(-scores, kind="stable")
    line_totals = np.cumsum(np.asarray(lines, float)[order])
    ranked = np.asarray(labels)[order]
    return float(ranked[line_totals <= fraction * line_totals[-1]].sum() / ranked.sum())


def bin_scores(labels: ArrayLike, scores: Scores) -> pd.DataFrame:
    """Return the sums of `scores` and `labels`, and the count `rows`, in equal-width bins."""
    bins = np.minimum((scores * _BIN_COUNT).astype(int), _BIN_COUNT - 1)
    sums = {"scores": scores, "labels": np.asarray(labels, float), "rows": None}
    return pd.DataFrame({name: np.bincount(bins, v, _BIN_COUNT) for name, v in sums.items()})


def divide_or_nan(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))


def compute_mcc_from_counts(
    true_positives: np.ndarray, flagged: np.ndarray, positives: np.ndarray, total: np.ndarray | int
) -> Scores:
    """Return the elementwise Matthews correlation, or 0 where it is undefined."""
    denominator = np.sqrt(flagged * (total - flagged) * positives * (total - positives))
    return np.asarray((true_positives * total - flagged * positives) / denominator.clip(1))


def compute_mcc(labels: np.ndarray, flagged: np.ndarray) -> Scores:
    """Return the Matthews correlation of boolean arrays, along the last axis of `flagged`."""
    true_positives, positives = (flagged & labels).sum(axis=-1), labels.sum(dtype=float)
    return compute_mcc_from_counts(true_positives, flagged.sum(axis=-1), positives, len(labels))


def count_by_threshold(labels: ArrayLike, scores: Scores) -> tuple[Scores, Scores, Scores]:
    """Return the distinct scores in descending order, and the flagged and true positive counts."""
    order = np.argsort(-scores)
    ranked = scores[order]
    last = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    true_positives = np.cumsum(np.asarray(labels, np.float64)[order])
    return ranked[last], last.astype(np.float64) + 1, true_positives[last]


def compute_pr_auc(labels: ArrayLike, scores: Scores) -> float:
    """Return PR-AUC, as scikit-learn defines it."""
    _, flagged, true_positives = count_by_threshold(labels, scores)
    precision = true_positives / flagged
    return float(np.diff(true_positives, prepend=0) @ precision / max(true_positives[-1], 1))


def compute_roc_auc(labels: ArrayLike, scores: Scores) -> float:
    _, flagged, true_positives = count_by_threshold(labels, scores)
    false_positives = flagged - true_positives
    heights = true_positives - np.diff(true_positives, prepend=0) / 2
    area = np.diff(false_positives, prepend=0) @ heights
    return float(area / (false_positives[-1] * true_positives[-1]))


def draw_bootstrap_weights(cluster_count: int) -> np.ndarray:
    """Return cluster weights: a row of ones, then one row for each bootstrap resample."""
    probabilities = [1 / cluster_count] * cluster_count
    counts = np.random.RandomState(0).multinomial(cluster_count, probabilities, _RESAMPLE_COUNT)
    return np.vstack([np.ones(cluster_count), counts])


def find_best_mcc_threshold(labels: ArrayLike, scores: Scores) -> float:
    """Return the threshold that maximizes the Matthews correlation."""
    thresholds, flagged, true_positives = count_by_threshold(labels, scores)
    correlations = compute_mcc_from_counts(true_positives, flagged, true_positives[-1], flagged[-1])
    return float(thresholds[np.argmax(correlations)])


def find_precision_threshold(labels: ArrayLike, scores: Scores, precision: float) -> float | None:
    """Return the lowest threshold that reaches `precision`, or None."""
    thresholds, flagged, true_positives = count_by_threshold(labels, scores)
    is_precise = true_positives >= precision * flagged
    candidates = thresholds[is_precise & (flagged >= _MIN_WARNING_COUNT)]
    return float(candidates[-1]) if len(candidates) else None
