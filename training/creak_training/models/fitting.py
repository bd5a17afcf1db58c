"""Fit a head's classifiers on training rows; select its other parameters on validation rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from creak.api import CreakError
from creak.inference.classifier import (
    Matrix,
    Scores,
    build_fusion_input,
    calibrate_scores,
    fuse_scores,
)
from creak.inference.manifest import FusionMode
from creak_training.models.estimators import Estimator, MeanEnsemble, Model, TrainingSet
from creak_training.models.spec import Examples, ModelSpec, Thresholds
from creak_training.models.weights import equalize_base_rates, get_group_weights
from creak_training.stats.measures import compute_pr_auc

FUSION_MODES: tuple[FusionMode, ...] = get_args(FusionMode)
_FUSION_WEIGHTS = [step / 10 for step in range(1, 11)]
# The encoder adds latency, so fusion must raise validation PR-AUC by this factor.
_MIN_FUSION_GAIN = 1.02

LogOdds = Mapping[str, Scores]  # by model: size, metrics and, with an encoder, early and late


@dataclass(frozen=True)
class Classifiers:
    """The fitted, uncalibrated classifiers of `spec`."""

    spec: ModelSpec
    classifiers: Mapping[str, Model]  # metrics and, with an encoder, early and late
    typical: Mapping[str, float]

    def predict_log_odds(self, examples: Examples) -> LogOdds:
        inputs = build_classifier_inputs(self.spec, examples)
        size = np.log1p(examples.table["loc"].to_numpy(np.float64))
        log_odds = {name: c.predict_log_odds(inputs[name]) for name, c in self.classifiers.items()}
        return {"size": size} | log_odds


class Calibration(NamedTuple):
    slope: float
    intercept: float


@dataclass(frozen=True)
class Selection:
    """The parameters of a head that are selected on validation rows."""

    calibrations: Mapping[str, Calibration]  # by model
    mode: FusionMode
    weight: float  # of the encoder; 0 disables fusion
    thresholds: Mapping[str, Thresholds]  # by variant
    typical_score: float

    def predict_scores(self, log_odds: LogOdds) -> dict[str, Scores]:
        """Probabilities by variant: size, metrics, code (with an encoder) and fused, as served."""
        probabilities = _calibrate_log_odds(log_odds, self.calibrations)
        return _compute_variants(probabilities, self.mode, self.weight)


@dataclass(frozen=True)
class FittedHead:
    models: Classifiers
    selection: Selection

    def predict_scores(self, examples: Examples) -> dict[str, Scores]:
        return self.selection.predict_scores(self.models.predict_log_odds(examples))


def build_classifier_inputs(spec: ModelSpec, examples: Examples) -> dict[str, Matrix]:
    features = examples.get_feature_matrix(spec)
    inputs = {"metrics": features}
    if examples.vectors is not None:
        for mode in FUSION_MODES:
            inputs[mode] = build_fusion_input(mode, features, examples.vectors)
    return inputs


def fit_classifiers(spec: ModelSpec, training: Examples, seed: int) -> Classifiers:
    training = training[training.table["weight"].to_numpy() > 0]
    table, inputs = training.table, build_classifier_inputs(spec, training)

    def fit_models(name: str, estimators: Sequence[Estimator], targets: pd.Series) -> list[Model]:
        directions = [] if name == "late" else list(spec.features.values())
        if name == "early":  # a feature's sign is confounded by the vector
            directions = [0] * len(directions)
        rows, labels, weights = _expand_targets(spec, table, targets.to_numpy(np.float64))
        sample = TrainingSet(inputs[name][rows], labels, weights, directions)
        return [estimator.fit(sample, seed) for estimator in estimators]

    members = fit_models("metrics", spec.estimators, table["target"])
    if spec.edit_estimators:
        edited = table.get("edited", table["target"]).astype(float).fillna(table["target"])
        members += fit_models("metrics", spec.edit_estimators, edited)
    classifiers = {"metrics": MeanEnsemble(members)} | {
        mode: MeanEnsemble(fit_models(mode, [spec.vector_estimator], table["target"]))
        for mode in FUSION_MODES
        if mode in inputs
    }
    weights = table["weight"].to_numpy(np.float64)
    medians = np.quantile(inputs["metrics"], 0.5, axis=0, method="inverted_cdf", weights=weights)
    typical = {name: round(float(m), 4) for name, m in zip(spec.features, medians, strict=True)}
    return Classifiers(spec, classifiers, typical)


def select_parameters(spec: ModelSpec, validation: pd.DataFrame, log_odds: LogOdds) -> Selection:
    """Select calibration, fusion and thresholds. `log_odds` must be out-of-sample."""
    evaluated = validation["evaluated"].to_numpy()
    labels = validation["label"].to_numpy(bool)[evaluated]
    _require_both_labels(spec, labels, ~labels)
    weights = np.ones(len(labels))
    if spec.equalizes_base_rates:
        groups = validation["group"][evaluated]
        weights = equalize_base_rates(labels, get_group_weights(groups), groups)
    calibrations = {
        name: _fit_calibration(labels, values[evaluated], weights / weights.mean())
        for name, values in log_odds.items()
    }
    probabilities = _calibrate_log_odds(log_odds, calibrations)
    evaluated_probabilities = {name: values[evaluated] for name, values in probabilities.items()}
    mode, weight = _select_fusion(validation[evaluated], evaluated_probabilities)
    thresholds = {
        variant: spec.select_thresholds(validation, scores)
        for variant, scores in _compute_variants(probabilities, mode, weight).items()
    }
    typical_score = float(np.average(labels, weights=weights))
    return Selection(calibrations, mode, weight, thresholds, typical_score)


def _expand_targets(
    spec: ModelSpec, table: pd.DataFrame, targets: Scores
) -> tuple[np.ndarray, np.ndarray, Scores]:
    """Return row indexes, labels and weights. A soft label's two rows share its weight."""
    _require_both_labels(spec, targets > 0, targets < 1)
    positives, negatives = np.flatnonzero(targets > 0), np.flatnonzero(targets < 1)
    rows = np.concatenate([positives, negatives])
    labels = np.arange(len(rows)) < len(positives)
    weights = table["weight"].to_numpy(np.float64)
    weights = weights[rows] / weights.mean() * np.where(labels, targets[rows], 1 - targets[rows])
    if spec.equalizes_base_rates:
        weights = equalize_base_rates(labels, weights, table["group"].iloc[rows])
    return rows, labels, weights


def _require_both_labels(spec: ModelSpec, positive: np.ndarray, negative: np.ndarray) -> None:
    if not (positive.any() and negative.any()):
        raise CreakError(f"too few rows for {spec.name}: a fold contains only one label")


def _fit_calibration(labels: np.ndarray, log_odds: Scores, weights: Scores) -> Calibration:
    platt = LogisticRegression(C=100, solver="newton-cholesky")
    platt.fit(log_odds[:, None], labels, sample_weight=weights)
    if platt.coef_[0, 0] <= 0:  # worse than chance; a negative slope would only fit noise
        return Calibration(0.0, float(np.log(weights[labels].sum() / weights[~labels].sum())))
    return Calibration(float(platt.coef_[0, 0]), float(platt.intercept_[0]))


def _select_fusion(validation: pd.DataFrame, probabilities: LogOdds) -> tuple[FusionMode, float]:
    labels = validation["label"].to_numpy(bool)
    groups = validation.groupby("group").indices.values()

    def sum_pr_aucs(scores: Scores) -> float:
        return sum(compute_pr_auc(labels[rows], scores[rows]) for rows in groups)

    metrics = probabilities["metrics"]
    pr_aucs: dict[tuple[FusionMode, float], float] = {}
    pr_aucs["late", 0.0] = sum_pr_aucs(metrics) * _MIN_FUSION_GAIN
    for mode in FUSION_MODES:
        if mode in probabilities:
            for weight in _FUSION_WEIGHTS:
                fused_scores = fuse_scores(metrics, probabilities[mode], weight)
                pr_aucs[mode, weight] = sum_pr_aucs(fused_scores)
    return max(pr_aucs, key=pr_aucs.__getitem__)


def _calibrate_log_odds(log_odds: LogOdds, calibrations: Mapping[str, Calibration]) -> LogOdds:
    return {name: calibrate_scores(log_odds[name], *calibrations[name]) for name in log_odds}


def _compute_variants(probabilities: LogOdds, mode: FusionMode, weight: float) -> dict[str, Scores]:
    metrics = probabilities["metrics"]
    return {
        "size": probabilities["size"],
        "metrics": metrics,
        **({"code": probabilities["late"]} if "late" in probabilities else {}),
        "fused": fuse_scores(metrics, probabilities[mode], weight) if weight else metrics,
    }
