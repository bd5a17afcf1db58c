"""Evaluate on the defect study's chronological splits, with labeled classes and served features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from creak.api import METRICS
from creak.inference.classifier import Scores
from creak_training.datasets.releases import Split
from creak_training.evaluation.sections import VARIANTS, Estimate, Section
from creak_training.models.fitting import fit_classifiers, select_parameters
from creak_training.models.spec import Examples, ModelSpec, Thresholds
from creak_training.stats import measures

_FOREST = "Random Forest"
_CLASS_METRICS = [metric.name for metric in METRICS if "class" in metric.kinds]


def evaluate_splits(
    spec: ModelSpec, examples: Examples, splits: Sequence[Split], seed: int
) -> Section:
    """Fit `spec` on each split's training releases, and score its test release."""
    spec = replace(spec, select_thresholds=_select_mcc_threshold)
    rows = []
    for split in splits:
        training, validation, test = (
            examples[examples.table["release"].isin(names).to_numpy()]
            for names in (split.training, [split.validation], [split.test])
        )
        models = fit_classifiers(spec, training, seed)
        selection = select_parameters(spec, validation.table, models.predict_log_odds(validation))
        predictions = {
            VARIANTS[variant]: (scores, selection.thresholds[variant].report)
            for variant, scores in selection.predict_scores(models.predict_log_odds(test)).items()
        }
        predictions[_FOREST] = _fit_forest(training.table, validation.table, test.table, seed)
        labels = test.table["label"]
        rows += [
            {
                "model": model,
                "MCC": matthews_corrcoef(labels, scores >= threshold),
                "ROC-AUC": roc_auc_score(labels, scores),
                "PR-AUC": measures.compute_pr_auc(labels, scores),
            }
            for model, (scores, threshold) in predictions.items()
        ]
    weights = measures.draw_bootstrap_weights(len(splits)) / len(splits)
    estimates = {
        str(model): {name: Estimate.from_resamples(weights @ np.array(part[name])) for name in part}
        for model, part in pd.DataFrame(rows).set_index("model").groupby("model", sort=False)
    }
    method = (
        f"PROMISE, labelled classes only, in the {len(splits)} chronological splits of the defect "
        "study. The recipe for class risk with history is fitted on a project's earlier releases; "
        "the next release chooses fusion and the threshold, and the one after is scored. The "
        "Random Forest is the study's best metric model, here on all of Creak's class metrics. "
        "Figures are means over splits, and intervals resample them."
    )
    return Section("Class risk within a project", method, estimates)


def _select_mcc_threshold(rows: pd.DataFrame, scores: Scores) -> Thresholds:
    return Thresholds(measures.find_best_mcc_threshold(rows["label"], scores))


def _fit_forest(
    training: pd.DataFrame, validation: pd.DataFrame, test: pd.DataFrame, seed: int
) -> tuple[Scores, float]:
    forest = RandomForestClassifier(200, class_weight="balanced", random_state=seed)
    forest.fit(training[_CLASS_METRICS], training["label"])
    tuning, scores = (forest.predict_proba(t[_CLASS_METRICS])[:, 1] for t in (validation, test))
    return scores, _select_mcc_threshold(validation, tuning).report
