"""The four smell heads: features, thresholds and labels derived from MLCQ reviews."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from creak.api import Kind
from creak.inference.classifier import Scores
from creak_training.models.cross_validation import Folds, assign_group_folds
from creak_training.models.estimators import BoostedTrees, LinearEstimator
from creak_training.models.spec import ModelSpec, Thresholds
from creak_training.stats.measures import find_best_mcc_threshold, find_precision_threshold

FOLD_COUNT = 5
DRAW_COUNT = 10
_CRITICAL = 3


def _select_thresholds(
    rows: pd.DataFrame, scores: Scores, warning_precision: float | None
) -> Thresholds:
    """Without `warning_precision`, the head has no warning threshold."""
    rows, scores = rows[rows["evaluated"]], scores[rows["evaluated"].to_numpy()]
    # Maximize the expected MCC under the calibrated scores: with so few positives, the
    # empirical MCC is too noisy to maximize.
    report = find_best_mcc_threshold(scores, scores)
    if warning_precision is None:
        return Thresholds(report)
    warning = find_precision_threshold(rows["label"], scores, warning_precision)
    return Thresholds(report, None if warning is None else max(warning, report))


def _parse_directions(increasing: str, decreasing: str = "", free: str = "") -> dict[str, int]:
    directions = {1: increasing, -1: decreasing, 0: free}
    return {name: sign for sign, names in directions.items() for name in names.split()}


def _create_spec(
    rule: str, kind: Kind, features: dict[str, int], warning_precision: float | None = None
) -> ModelSpec:
    tree_options = {"max_bin": 32, "min_child_weight": 2, "colsample_bynode": 0.3}
    estimators = (BoostedTrees(80, 3, 0.07, tree_options), LinearEstimator(0.05))
    select_thresholds = partial(_select_thresholds, warning_precision=warning_precision)
    return ModelSpec(rule, kind, features, estimators, LinearEstimator(0.01), select_thresholds)


# No head reads comments, blank lines or, for a method, anything outside it.
SPECS = (
    _create_spec(
        "god-class",
        "class",
        _parse_directions(
            "loc statements methods fields constants nested_classes longest_method parameters "
            "cyclomatic max_cyclomatic loops creations strings cbo rfc calls imports atfd "
            "own_accesses lcom public_methods static_methods",
            decreasing="tcc",
            free="noam supertypes overrides is_interface",
        ),
        warning_precision=0.80,
    ),
    _create_spec(
        "data-class",
        "class",
        _parse_directions(
            "fields constants noam nopa bean_methods strings numbers",
            decreasing="woc behaviour_methods behaviour_statements max_cyclomatic cognitive "
            "locals loops throws calls foreign_calls cbo",
            free="loc methods constructors static_methods overrides supertypes is_interface "
            "is_enum",
        ),
    ),
    # No warning threshold: the rule decides warnings from the method's statements and branches.
    _create_spec(
        "long-method",
        "method",
        _parse_directions(
            "loc statements locals parameters cyclomatic cognitive nesting loops catches "
            "assignments creations strings calls foreign_calls cbo rfc atfd",
            free="returns",
        ),
    ),
    _create_spec(
        "feature-envy",
        "method",
        _parse_directions(
            "loc strings atfd fdp foreign_accesses calls foreign_calls chain cbo rfc",
            decreasing="laa own_accesses",
        ),
    ),
)


def build_smell_table(
    spec: ModelSpec, samples: Mapping[Kind, pd.DataFrame], reviews: pd.DataFrame
) -> pd.DataFrame:
    """Return the samples reviewed for `spec.rule`, with `EXAMPLE_COLUMNS`.

    `label` is a majority for any severity. Ties are fitted but not evaluated. `target` is
    the mean of the vote share and the normalized severity.
    """
    severity = reviews.loc[reviews["rule"] == spec.rule].set_index("sample_id")["severity"]
    votes = (severity > 0).groupby("sample_id").mean()
    labels = pd.DataFrame({"label": votes > 0.5, "evaluated": votes != 0.5})
    labels["target"] = (votes + severity.groupby("sample_id").mean() / _CRITICAL) / 2
    table = samples[spec.kind].merge(labels.reset_index(), on="sample_id")
    return table.assign(weight=1.0, group="MLCQ")


def draw_smell_folds(table: pd.DataFrame, seed: int) -> list[Folds]:
    """Return several fold assignments by repository, since MCC varies by points between them."""
    groups = table["repository"]
    return [assign_group_folds(groups, FOLD_COUNT, seed + n) for n in range(DRAW_COUNT)]
