"""Grouped cross-validation of the three classifiers, and its measures."""

from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, StratifiedGroupKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from creak_training.studies.smells.samples import FOLD_COUNT, SMELLS, Samples
from creak_training.util.disk_cache import Array, DiskCache

LOGISTIC = "Logistic Regression"
CLASSIFIERS: dict[str, Any] = {
    LOGISTIC: LogisticRegression(max_iter=4000, class_weight="balanced"),
    "Decision Tree": DecisionTreeClassifier(class_weight="balanced", random_state=42),
    "Naive Bayes": GaussianNB(),
}
OVERALL = ["accuracy", "balanced accuracy", "macro F1", "MCC", "ROC-AUC"]
CLASS_WISE = ["precision", "recall", "F1"]


def assign_folds(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Add a stratified `fold` column that keeps the rows of each snippet together."""
    folds = np.zeros(len(rows), dtype=int)
    splitter = StratifiedGroupKFold(FOLD_COUNT, shuffle=True, random_state=seed)
    for fold, (_, held_out) in enumerate(splitter.split(rows, rows["smell"], rows["snippet"])):
        folds[held_out] = fold
    return rows.assign(fold=folds)


def deduplicate_snippets(rows: pd.DataFrame) -> pd.DataFrame:
    """Return one row per snippet, with its majority smell."""
    votes = pd.crosstab(rows["snippet"], rows["smell"])
    return votes.idxmax(axis="columns").rename("smell").reset_index()


def predict_held_out(samples: Samples, classifier: str, cache: DiskCache) -> Array:
    """Return each row's out-of-fold probability for each of `SMELLS`."""
    model = make_pipeline(StandardScaler(), CLASSIFIERS[classifier])
    vectors, smells = samples.get_matrix(), samples.rows["smell"].to_numpy(str)
    folds = pd.factorize(samples.rows["fold"])[0]

    def predict_folds() -> dict[str, Array]:
        splits = PredefinedSplit(folds)
        return {"all": cross_val_predict(model, vectors, smells, cv=splits, method="predict_proba")}

    key = sklearn.__version__, model, vectors, smells, folds
    return cache.get_or_compute(key, predict_folds)["all"]


def score_folds(rows: pd.DataFrame, probabilities: Array) -> pd.DataFrame:
    """Return the overall and class-wise measures, one row per fold."""
    labels = rows["smell"].map(SMELLS.index).to_numpy()
    folds = rows["fold"].to_numpy()
    return pd.DataFrame(
        {"fold": fold, **_compute_scores(labels[folds == fold], probabilities[folds == fold])}
        for fold in np.unique(folds)
    )


def compute_confusion(rows: pd.DataFrame, probabilities: Array) -> pd.DataFrame:
    """Return the confusion matrix over all folds, with true smells as rows."""
    predicted = np.array(SMELLS)[probabilities.argmax(axis=1)]
    counts = metrics.confusion_matrix(rows["smell"], predicted, labels=list(SMELLS))
    return pd.DataFrame(counts, index=pd.Index(SMELLS, name="true smell"), columns=SMELLS)


def _compute_scores(labels: Array, probabilities: Array) -> dict[str, float]:
    predicted = probabilities.argmax(axis=1)
    *class_wise, support = metrics.precision_recall_fscore_support(
        labels, predicted, labels=range(len(SMELLS)), zero_division=0
    )
    # With few snippets, a fold can lack a smell.
    present = np.flatnonzero(support)
    is_multiclass = len(present) > 1
    aucs = (metrics.roc_auc_score(labels == index, probabilities[:, index]) for index in present)
    return {
        "accuracy": float(np.mean(labels == predicted)),
        "balanced accuracy": class_wise[1][present].mean(),
        "macro F1": class_wise[2][np.union1d(labels, predicted)].mean(),
        "MCC": metrics.matthews_corrcoef(labels, predicted) if is_multiclass else np.nan,
        "ROC-AUC": float(np.mean(list(aucs))) if is_multiclass else np.nan,
        **{
            f"{smell} {measure}": values[index] if support[index] else np.nan
            for measure, values in zip(CLASS_WISE, class_wise, strict=True)
            for index, smell in enumerate(SMELLS)
        },
    }
