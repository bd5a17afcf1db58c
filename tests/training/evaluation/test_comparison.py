import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from creak_training.evaluation.comparison import compare_models


def test_measures_match_scikit_learn_and_intervals_resample_files():
    rng = np.random.RandomState(0)
    labels, scores = rng.rand(60) < 0.3, rng.rand(60).round(1)
    units = pd.DataFrame({"path": np.arange(60), "label": labels, "loc": 1})
    estimates = compare_models(units, {"model": scores})["model"]
    # Copies of a unit in its own file add no evidence, so they must not narrow an interval.
    copied = compare_models(units.loc[units.index.repeat(9)], {"model": scores.repeat(9)})["model"]
    for name, measure in {"PR-AUC": average_precision_score, "ROC-AUC": roc_auc_score}.items():
        low, high = estimates[name].interval
        assert estimates[name].value == pytest.approx(measure(labels, scores), abs=1e-4)
        assert low < estimates[name].value < high
        assert copied[name].interval == pytest.approx([low, high], abs=0.03)
