"""The inputs of a head: a model specification and labeled examples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from creak.api import Kind
from creak.inference.classifier import Matrix, Scores
from creak.inference.features import HISTORY
from creak.inference.manifest import format_head_name
from creak_training.models.estimators import Estimator, LinearEstimator


class Thresholds(NamedTuple):
    report: float
    warning: float | None = None


@dataclass(frozen=True)
class ModelSpec:
    rule: str
    kind: Kind
    features: Mapping[str, int]  # monotonic constraints: 1 increasing, -1 decreasing, 0 none
    estimators: Sequence[Estimator]  # averaged to form the metrics classifier
    vector_estimator: LinearEstimator  # for early and late fusion
    select_thresholds: Callable[[pd.DataFrame, Scores], Thresholds]  # from all validation rows
    # Also averaged, but fitted on the denser label `edited` in the rows that have it.
    edit_estimators: Sequence[Estimator] = ()
    equalizes_base_rates: bool = False  # see `equalize_base_rates`

    @property
    def with_history(self) -> bool:
        return any(feature.startswith(HISTORY) for feature in self.features)

    @property
    def name(self) -> str:
        return format_head_name(self.rule, self.kind, self.with_history)


@dataclass(frozen=True)
class Examples:
    """Units to fit or score. `table` has the features and `schema.EXAMPLE_COLUMNS`."""

    table: pd.DataFrame
    vectors: Matrix | None = None  # one encoder vector per row

    def __getitem__(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.table[rows], None if self.vectors is None else self.vectors[rows])

    def get_feature_matrix(self, spec: ModelSpec) -> Matrix:
        return np.ascontiguousarray(self.table[list(spec.features)].to_numpy(np.float32))
