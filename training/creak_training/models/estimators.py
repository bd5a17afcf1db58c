"""The estimators that a head's classifier averages, and their conversion to ONNX."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from creak.inference.classifier import INPUT, Matrix, Scores

_MAX_NEWTON_COLUMNS = 200
_PRODUCT_SCALE = 10  # a product with a share is small, and log1p is nearly linear below 1


class TrainingSet(NamedTuple):
    """Columns of `matrix` beyond `len(directions)` contain the encoder's vector."""

    matrix: Matrix
    labels: NDArray[np.bool_]
    weights: Scores
    directions: Sequence[int]  # monotonic constraints: 1 increasing, -1 decreasing, 0 none


class Model(Protocol):
    def predict_log_odds(self, matrix: Matrix) -> Scores: ...

    def build_nodes(self, output: str) -> list[NodeProto]:
        """Return ONNX nodes that compute the log-odds of `INPUT` as the column `output`."""


class Estimator(Protocol):
    def fit(self, training: TrainingSet, seed: int) -> Model: ...


@dataclass(frozen=True)
class BoostedTrees:
    """Gradient-boosted trees, monotone in each feature that has a direction."""

    tree_count: int
    max_depth: int
    learning_rate: float
    options: Mapping[str, Any] = field(default_factory=dict)  # for XGBClassifier

    def fit(self, training: TrainingSet, seed: int) -> Model:
        estimator = XGBClassifier(
            n_estimators=self.tree_count,
            max_depth=self.max_depth,
            learning_rate=self.learning_rate,
            monotone_constraints=tuple(training.directions),
            random_state=seed,
            n_jobs=1,  # deterministic across machines
            **self.options,
        )
        estimator.fit(training.matrix, training.labels, sample_weight=training.weights)
        return _TreeModel(estimator)


@dataclass(frozen=True)
class LinearEstimator:
    """Logistic regression on log1p features. A feature with the wrong sign is dropped."""

    inverse_penalty: float  # scikit-learn's C
    # Pairs of increasing features, by column, whose products are further features.
    products: Sequence[tuple[int, int]] = ()

    def fit(self, training: TrainingSet, seed: int) -> Model:
        signs = [*[1] * len(self.products), *training.directions]
        log_column_count = len(signs)
        values = _transform_features(training.matrix, self.products, log_column_count)
        scaler = StandardScaler().fit(values)
        values = scaler.transform(values)
        directions = np.pad(signs, (0, values.shape[1] - log_column_count))
        is_active = np.ones(values.shape[1], bool)
        solver = "newton-cholesky" if len(is_active) <= _MAX_NEWTON_COLUMNS else "lbfgs"
        while True:
            estimator = LogisticRegression(C=self.inverse_penalty, solver=solver, max_iter=500)
            estimator.fit(values * is_active, training.labels, sample_weight=training.weights)
            wrong_sign = is_active & (estimator.coef_[0] * directions < 0)
            if not wrong_sign.any():
                return _LinearModel(scaler, estimator, self.products, log_column_count)
            is_active &= ~wrong_sign


@dataclass(frozen=True)
class MeanEnsemble:
    """The mean of several models' log-odds."""

    models: Sequence[Model]

    def predict_log_odds(self, matrix: Matrix) -> Scores:
        mean: Scores = np.mean([model.predict_log_odds(matrix) for model in self.models], axis=0)
        return mean

    def build_nodes(self, output: str) -> list[NodeProto]:
        parts = {f"{output}.{index}": model for index, model in enumerate(self.models)}
        nodes = [node for name, model in parts.items() for node in model.build_nodes(name)]
        return [*nodes, helper.make_node("Mean", list(parts), [output])]


@dataclass(frozen=True)
class _TreeModel:
    estimator: XGBClassifier

    def predict_log_odds(self, matrix: Matrix) -> Scores:
        return np.asarray(self.estimator.predict(matrix, output_margin=True), np.float64)

    def build_nodes(self, output: str) -> list[NodeProto]:
        from onnxmltools import convert_xgboost
        from onnxmltools.convert.common.data_types import FloatTensorType

        shape = FloatTensorType([None, self.estimator.n_features_in_])
        converted = convert_xgboost(self.estimator, initial_types=[(INPUT, shape)])
        [trees] = [n for n in converted.graph.node if n.op_type == "TreeEnsembleClassifier"]
        # TreeEnsembleRegressor outputs the raw log-odds of the same trees.
        attributes = {
            attribute.name.replace("class_", "target_"): helper.get_attribute_value(attribute)
            for attribute in trees.attribute
            if attribute.name.startswith(("nodes_", "class_", "base_values"))
        }
        attributes |= {"domain": "ai.onnx.ml", "n_targets": 1}
        return [helper.make_node("TreeEnsembleRegressor", [INPUT], [output], **attributes)]


@dataclass(frozen=True)
class _LinearModel:
    scaler: StandardScaler
    estimator: LogisticRegression
    products: Sequence[tuple[int, int]]
    log_column_count: int

    def predict_log_odds(self, matrix: Matrix) -> Scores:
        values = _transform_features(matrix, self.products, self.log_column_count)
        values = self.scaler.transform(values)
        return np.asarray(self.estimator.decision_function(values), np.float64)

    def build_nodes(self, output: str) -> list[NodeProto]:
        nodes: list[NodeProto] = []

        def add_node(operation: str, *inputs: str, **attributes: Any) -> str:
            name = f"{output}.{len(nodes)}"
            nodes.append(helper.make_node(operation, inputs, [name], **attributes))
            return name

        def add_constant(value: Any, dtype: type = np.float32) -> str:
            return add_node("Constant", value=numpy_helper.from_array(np.asarray(value, dtype)))

        weights = self.estimator.coef_[0] / self.scaler.scale_
        is_logged = np.arange(len(weights)) < self.log_column_count
        columns = INPUT
        if self.products:
            factors = [
                add_node("Gather", INPUT, add_constant(indices, np.int64), axis=1)
                for indices in zip(*self.products, strict=True)
            ]
            products = add_node("Mul", add_node("Mul", *factors), add_constant(_PRODUCT_SCALE))
            columns = add_node("Concat", products, INPUT, axis=1)
        values = columns
        if is_logged.any():
            values = add_node("Log", add_node("Add", columns, add_constant(1)))
            if not is_logged.all():
                values = add_node("Where", add_constant(is_logged, bool), values, columns)
        # Center first for float32 precision: transformer vectors have a large mean, low variance.
        centered = add_node("Sub", values, add_constant(self.scaler.mean_))
        inputs = [centered, add_constant(weights[:, None]), add_constant(self.estimator.intercept_)]
        return [*nodes, helper.make_node("Gemm", inputs, [output])]


def _transform_features(
    matrix: Matrix, products: Sequence[tuple[int, int]], log_column_count: int
) -> Scores:
    """Prepend the columns of `products`, and apply log1p to the first `log_column_count`."""
    columns = [_PRODUCT_SCALE * matrix[:, left] * matrix[:, right] for left, right in products]
    values = np.column_stack([*columns, matrix]).astype(np.float64)
    values[:, :log_column_count] = np.log1p(values[:, :log_column_count])
    return values
