"""Select thresholds and fusion weights on the validation release, and compute test measures."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from creak.inference.classifier import fuse_scores
from creak_training.stats.measures import compute_mcc
from creak_training.util.disk_cache import Array, Arrays

THRESHOLDS = np.arange(5, 96) / 100
METRIC_WEIGHTS = np.arange(21) / 20
MEASURES = ["MCC", "precision", "recall", "F1", "ROC-AUC", "PR-AUC", "G-mean", "balanced accuracy"]


class ThresholdChoice(NamedTuple):
    threshold: float
    mcc: float


class TrialResult(NamedTuple):
    """A model's probabilities on one trial, and the parameters selected on validation."""

    validation: Array
    test: Array
    choice: ThresholdChoice
    details: Mapping[str, float | str] = {}


def select_threshold(labels: Array, probabilities: Array) -> ThresholdChoice:
    """Return the lowest threshold in `THRESHOLDS` that maximizes MCC."""
    scores = compute_mcc(labels, probabilities >= THRESHOLDS[:, None])
    return ThresholdChoice(float(THRESHOLDS[scores.argmax()]), float(scores.max()))


def create_result(labels: Array, probabilities: Arrays, **details: float) -> TrialResult:
    """`probabilities` has the keys `validation` and `test`; `labels` are those of validation."""
    validation, test = probabilities["validation"], probabilities["test"]
    return TrialResult(validation, test, select_threshold(labels, validation), details)


def fit_late_fusion(labels: Array, metrics: TrialResult, code: TrialResult) -> TrialResult:
    """Select the weight and threshold jointly. A tie goes to the lowest weight."""
    candidates = []
    for weight in METRIC_WEIGHTS.tolist():
        validation = fuse_scores(code.validation, metrics.validation, weight)
        fused = {"validation": validation, "test": fuse_scores(code.test, metrics.test, weight)}
        candidates.append(create_result(labels, fused, metric_weight=weight))
    return max(candidates, key=lambda result: result.choice.mcc)


def compute_measures(labels: Array, probabilities: Array, threshold: float) -> dict[str, float]:
    flagged = probabilities >= threshold
    true_positives = np.sum(flagged & labels)
    recall, specificity = true_positives / labels.sum(), np.mean(~flagged[~labels])
    values = (
        compute_mcc(labels, flagged),
        true_positives / max(1, flagged.sum()),
        recall,
        2 * true_positives / (flagged.sum() + labels.sum()),
        roc_auc_score(labels, probabilities),
        average_precision_score(labels, probabilities),
        np.sqrt(recall * specificity),
        (recall + specificity) / 2,
    )
    return dict(zip(MEASURES, map(float, values), strict=True))
