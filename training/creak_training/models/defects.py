"""The defect-risk heads: features, thresholds and sample weights."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from creak.api import FEATURES, Kind
from creak.inference.classifier import Scores
from creak.inference.features import HISTORY
from creak_training.datasets.schema import add_example_columns
from creak_training.models.estimators import LinearEstimator
from creak_training.models.spec import ModelSpec, Thresholds
from creak_training.models.weights import get_group_weights

# JIRA's labels come from an issue tracker, but the corpus has seven times as many snapshots.
JIRA_RELEASE_WEIGHT = 5
_CLEAN_UNITS_PER_RELEASE = 2_000  # the most that are sampled, on average
_FLAGGED_SHARES = {"class": 0.1, "method": 0.01}

# Neither more features nor trees improved the scores on held-out development repositories.
_INCREASING = {
    "class": "loc code_words file_share nesting cbo imports fdp",
    "method": "loc code_words non_table_words file_share catches cbo rfc chain own_accesses "
    "class.cbo class.nesting",
}
# At a given size, literals and loops mark tables and settled algorithms. A file's fixes are
# divided among more methods in a large class.
_DECREASING = {
    "class": "is_deprecated strings numbers loops",
    "method": "is_deprecated strings numbers loops is_accessor class.loc class.methods",
}
_ACTIVITY = ["relative_changes", "relative_months", "relative_fixes"]
_HISTORY = {
    "class": [*_ACTIVITY, "relative_commits", "directory_changes", "idle_rank", "age_rank"],
    "method": [*_ACTIVITY, "directory_changes", "idle_rank", "age_rank"],
}


def _create_spec(kind: Kind, history: Sequence[str]) -> ModelSpec:
    def select_thresholds(rows: pd.DataFrame, scores: Scores) -> Thresholds:
        quantile, weights = 1 - _FLAGGED_SHARES[kind], get_group_weights(rows["group"])
        threshold = np.quantile(scores, quantile, method="inverted_cdf", weights=weights)
        return Thresholds(float(threshold))

    features = dict.fromkeys(_INCREASING[kind].split(), 1)
    features |= dict.fromkeys(_DECREASING[kind].split(), -1)
    features |= {HISTORY + name: FEATURES[name].direction for name in history}
    # A method has a part of its file's activity, so a getter in a busy file gets little of it.
    get_column = list(features).index
    shared = _ACTIVITY if history and kind == "method" else []
    products = [(get_column("file_share"), get_column(HISTORY + name)) for name in shared]
    estimators = [LinearEstimator(0.003, products)]
    return ModelSpec(
        rule="defect-risk",
        kind=kind,
        features=features,
        estimators=estimators,
        vector_estimator=LinearEstimator(0.001),
        select_thresholds=select_thresholds,
        edit_estimators=estimators,
        equalizes_base_rates=True,
    )


CLASS_SPEC = _create_spec("class", [])
METHOD_SPEC = _create_spec("method", [])
CLASS_HISTORY_SPEC = _create_spec("class", _HISTORY["class"])
METHOD_HISTORY_SPEC = _create_spec("method", _HISTORY["method"])
SPECS = (CLASS_SPEC, CLASS_HISTORY_SPEC, METHOD_SPEC, METHOD_HISTORY_SPEC)


def build_table(kind: Kind, units: pd.DataFrame, seed: int) -> pd.DataFrame:
    return build_class_table(units, seed) if kind == "class" else build_method_table(units, seed)


def build_class_table(classes: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Add `EXAMPLE_COLUMNS` to `classes`. Only a `primary` class has a valid label."""
    return _add_sample_weights(classes, classes["primary"], seed)


def build_method_table(methods: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Add `EXAMPLE_COLUMNS` to `methods`."""
    return _add_sample_weights(methods, pd.Series(True, methods.index), seed)


def _add_sample_weights(units: pd.DataFrame, is_labeled: pd.Series, seed: int) -> pd.DataFrame:
    """Subsample clean units, and weight the sample so that each release has a total of about 1.

    Large units decide the top of a ranking, so they are more likely to be sampled.
    """
    releases = units["release"]
    sizes = np.sqrt(units["loc"].astype(float)) * is_labeled
    rates = (_CLEAN_UNITS_PER_RELEASE * sizes / sizes.groupby(releases).transform("sum")).clip(0, 1)
    rates = rates.mask(units["label"] & is_labeled, 1)
    is_sampled = np.random.RandomState(seed).random_sample(len(units)) < rates
    weight = (1 / rates / is_labeled.groupby(releases).transform("sum")).where(is_sampled, 0)
    return add_example_columns(units, weight, evaluated=is_labeled, group=releases)
