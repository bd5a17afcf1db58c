"""Run a head's ONNX classifiers, and calibrate their log-odds to probabilities."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from creak.inference.bundle import BundleError
from creak.inference.manifest import Classifier, FusionMode

INPUT = "features"
OUTPUT = "log_odds"

Matrix = NDArray[np.float32]
Scores = NDArray[np.float64]


class LoadedClassifier:
    """Thread-safe. `width` is the number of input columns."""

    def __init__(self, directory: Path, classifier: Classifier, width: int) -> None:
        self._classifier = classifier
        try:
            self._session = open_classifier(directory / classifier.file)
            self.predict_probabilities(np.zeros((1, width), np.float32))
        except Exception as error:  # onnxruntime's errors share no base class
            reason = f"{classifier.file} is not a classifier of {width} values"
            raise BundleError(directory, reason) from error

    def predict_probabilities(self, matrix: Matrix) -> Scores:
        log_odds = self._session.run([OUTPUT], {INPUT: matrix})[0].ravel()
        return calibrate_scores(log_odds, self._classifier.slope, self._classifier.intercept)


def open_classifier(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The graphs are tiny: threads, optimization and memory arenas cost more than they save.
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def calibrate_scores(log_odds: Matrix | Scores, slope: float, intercept: float) -> Scores:
    # The logistic function, in a form that cannot overflow.
    scores: Scores = 0.5 + 0.5 * np.tanh(log_odds * np.float64(slope / 2) + intercept / 2)
    return scores


def build_fusion_input(mode: FusionMode, features: Matrix, vectors: Matrix) -> Matrix:
    return np.hstack([features, vectors]) if mode == "early" else vectors


def fuse_scores(feature_scores: Scores, code_scores: Scores, weight: float) -> Scores:
    return (1 - weight) * feature_scores + weight * code_scores
