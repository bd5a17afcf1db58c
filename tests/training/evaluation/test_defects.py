import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from creak_training.evaluation import defects
from creak_training.models.defects import CLASS_HISTORY_SPEC as SPEC


def build_snapshot(project, positive_count, split="test"):
    """Return 100 classes with random scores, of which the first 10 are flagged."""
    rng, indices = np.random.RandomState(positive_count), np.arange(100)
    columns = {"project": project, "release": f"{project}-2020", "split": split}
    columns |= {"label": indices < positive_count, "loc": rng.randint(1, 500, 100)}
    columns |= {"commits_last_year": rng.poisson(2, 100), "history.relative_commits": rng.rand(100)}
    columns |= {"fused": rng.rand(100), "fused_reported": indices < 10, "fused_relative": 3.0}
    table = defects.add_baselines(pd.DataFrame(columns))
    return table.assign(size=table["loc"])


def test_rankings_are_means_over_snapshots_with_15_positives():
    *counted, small = build_snapshot("a", 15), build_snapshot("b", 40), build_snapshot("c", 14)
    section = defects.evaluate_test_split(SPEC, pd.concat([*counted, small], ignore_index=True))
    rankers = {
        "Size alone": lambda table: table["loc"],
        "Recent commits alone": lambda table: table["history.relative_commits"],
        "Hotspot": lambda table: table["commits_last_year"] * table["loc"],
        "Fused": lambda table: table["fused"],
    }
    for model, rank in rankers.items():
        for name, measure in {"PR-AUC": average_precision_score, "ROC-AUC": roc_auc_score}.items():
            values = [measure(table["label"], rank(table)) for table in counted]
            estimate = section.scores[model][name]
            assert estimate.value == pytest.approx(np.mean(values), abs=1e-4)
            assert estimate.interval == pytest.approx(sorted(values), abs=1e-4)
    assert "the 2 snapshots with at least 15 defective classes" in section.method


def test_observed_relative_risk_uses_each_repositorys_base_rate():
    snapshots = [build_snapshot("a", 20), build_snapshot("b", 5, "development")]
    scores = defects.evaluate_calibration(SPEC, pd.concat(snapshots, ignore_index=True)).scores
    values = {name: {key: e.value for key, e in column.items()} for name, column in scores.items()}
    assert values["Fixed"] == {"a (test)": 0.2, "b (development)": 0.05}
    assert values["The same, observed"] == {"a (test)": 5, "b (development)": 10}
    assert set(values["Relative risk of the flagged, stated"].values()) == {3}
