"""Cross-validation: no row influences the model that scores it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from creak.inference.classifier import Scores
from creak_training.models import fitting
from creak_training.models.fitting import FittedHead, LogOdds, Selection
from creak_training.models.spec import Examples, ModelSpec

Folds = np.ndarray  # each row's fold
_FoldPrediction = tuple[pd.DataFrame, LogOdds]


class TrainedHead(NamedTuple):
    head: FittedHead  # fitted on all rows, with parameters selected on out-of-fold scores
    held_out: pd.DataFrame  # see `train_head`


def train_head(spec: ModelSpec, examples: Examples, draws: list[Folds], seed: int) -> TrainedHead:
    """Fit a head, and score each outer fold with parameters selected on its inner folds.

    `held_out` has the rows of each `draw`, without features, plus `fusion_weight` and the
    columns `<variant>`, `<variant>_relative`, `<variant>_reported` and `<variant>_warned`.
    """
    metadata = drop_features(spec, examples.table)
    outer: list[_FoldPrediction] = []
    held_out = []
    for draw, folds in enumerate(draws):
        names = np.unique(folds[metadata["evaluated"].to_numpy()]).tolist()
        # Inner folds are the other outer folds, so a fit that excludes two folds is used for both.
        exclusions = [*combinations(names, 1), *combinations(names, 2)]
        parts: dict[tuple[object, object], _FoldPrediction] = {}  # by (outer fold, scored fold)
        for excluded in exclusions:
            models = fitting.fit_classifiers(spec, examples[~np.isin(folds, excluded)], seed)
            for fold, other in zip(excluded, reversed(excluded), strict=True):
                rows = folds == fold
                parts[other, fold] = metadata[rows], models.predict_log_odds(examples[rows])
        outer += [parts[fold, fold] for fold in names]
        for fold in names:
            inner_parts = [parts[fold, inner] for inner in names if inner != fold]
            selection = _select_on_folds(spec, inner_parts)
            held_out.append(apply_selection(selection, *parts[fold, fold]).assign(draw=draw))
    head = FittedHead(fitting.fit_classifiers(spec, examples, seed), _select_on_folds(spec, outer))
    return TrainedHead(head, pd.concat(held_out, ignore_index=True))


def train_head_unnested(
    spec: ModelSpec, examples: Examples, folds: Folds, is_validation: np.ndarray, seed: int
) -> TrainedHead:
    """Like `train_head`, but select the parameters once, on the rows in `is_validation`.

    This takes one fit for each fold. The other rows of `held_out` have no part in the selection.
    """
    log_odds: dict[str, Scores] = defaultdict(lambda: np.zeros(len(folds)))
    is_fitted = examples.table["weight"].to_numpy() > 0
    for fold in np.unique(folds):
        rows = folds == fold
        models = fitting.fit_classifiers(spec, examples[is_fitted & ~rows], seed)
        for name, values in models.predict_log_odds(examples[rows]).items():
            log_odds[name][rows] = values
    metadata = drop_features(spec, examples.table)
    validation = {name: values[is_validation] for name, values in log_odds.items()}
    selection = fitting.select_parameters(spec, metadata[is_validation], validation)
    head = FittedHead(fitting.fit_classifiers(spec, examples, seed), selection)
    return TrainedHead(head, apply_selection(selection, metadata, log_odds))


def drop_features(spec: ModelSpec, table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=table.columns.intersection(list(spec.features)).difference(["loc"]))


def assign_group_folds(groups: pd.Series, fold_count: int, seed: int) -> Folds:
    """Return balanced folds that split no group, independent of the scikit-learn version."""
    names, members, sizes = np.unique(groups.to_numpy(str), return_inverse=True, return_counts=True)
    totals, folds = np.zeros(fold_count, int), np.zeros(len(names), int)
    for group in np.random.RandomState(seed).permutation(len(names)):
        folds[group] = totals.argmin()
        totals[folds[group]] += sizes[group]
    return folds[members]


def _select_on_folds(spec: ModelSpec, parts: Sequence[_FoldPrediction]) -> Selection:
    tables, log_odds = zip(*parts, strict=True)
    joined = {name: np.concatenate([part[name] for part in log_odds]) for name in log_odds[0]}
    return fitting.select_parameters(spec, pd.concat(tables), joined)


def apply_selection(selection: Selection, table: pd.DataFrame, log_odds: LogOdds) -> pd.DataFrame:
    columns: dict[str, object] = {"fusion_weight": selection.weight}
    for variant, scores in selection.predict_scores(log_odds).items():
        report, warning = selection.thresholds[variant]
        columns[variant] = scores
        columns[f"{variant}_relative"] = scores / selection.typical_score
        columns[f"{variant}_reported"] = scores >= report
        columns[f"{variant}_warned"] = scores >= (np.inf if warning is None else warning)
    return table.assign(**columns)
