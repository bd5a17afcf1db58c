from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, matthews_corrcoef

from creak.api import CreakError
from creak.inference.classifier import INPUT, OUTPUT, open_classifier
from creak_training.export import heads
from creak_training.models.cross_validation import assign_group_folds, train_head
from creak_training.models.estimators import BoostedTrees, LinearEstimator
from creak_training.models.fitting import fit_classifiers
from creak_training.models.spec import Examples, ModelSpec, Thresholds
from creak_training.stats import measures
from creak_training.stats.measures import find_best_mcc_threshold, find_precision_threshold

ROW_COUNT = 900
FOLDS = np.arange(ROW_COUNT) % 3
SPEC = ModelSpec(
    "defect-risk",
    "class",
    {"loc": 1, "cbo": 1, "tcc": -1},
    [BoostedTrees(20, 3, 0.2), LinearEstimator(1)],
    LinearEstimator(0.1),
    lambda rows, scores: Thresholds(find_best_mcc_threshold(rows["label"], scores)),
)
scored_rows = st.lists(st.tuples(st.booleans(), st.integers(0, 9)), min_size=2, max_size=30).filter(
    lambda rows: len({label for label, _ in rows}) == 2
)


def generate_examples(informative_vectors):
    """Risk rises with `loc` and falls with `cbo`, against the constraint in `SPEC`."""
    rng = np.random.RandomState(0)
    table = pd.DataFrame(rng.lognormal(2, 1, (ROW_COUNT, 3)), columns=list(SPEC.features))
    vectors = rng.normal(size=(ROW_COUNT, 4)).astype(np.float32)
    risk = np.log(table["loc"]) - np.log(table["cbo"]) / 2 + informative_vectors * vectors[:, 0]
    return assign_labels(Examples(table, vectors), risk + rng.normal(0, 0.5, ROW_COUNT) > 1.7)


def assign_labels(rows, labels):
    columns = {"label": labels, "target": labels * 1.0, "weight": 1.0, "evaluated": True}
    return replace(rows, table=rows.table.assign(**columns, group=FOLDS, fold=FOLDS))


def test_held_out_labels_do_not_affect_fold_predictions():
    original = generate_examples(informative_vectors=True)
    flipped = assign_labels(original, original.table["label"] ^ (FOLDS == 0))
    before, after = (
        train_head(SPEC, rows, [FOLDS], 0)
        .held_out.drop(columns=["label", "target"])
        .set_index("fold")
        for rows in (original, flipped)
    )
    pd.testing.assert_frame_equal(before.loc[0], after.loc[0])
    assert not np.allclose(before.loc[1, "fused"], after.loc[1, "fused"])


@pytest.mark.parametrize("informative_vectors", [True, False])
def test_fusion_is_selected_only_if_vectors_are_informative(informative_vectors):
    rows = generate_examples(informative_vectors)
    rows = replace(rows, table=rows.table.assign(cbo=1.0))
    head, held_out = train_head(SPEC, rows, [FOLDS], 0)
    exported = heads.export_head(head, rows)
    assert (exported.head.fusion is not None) is informative_vectors
    assert len(exported.graphs) == 1 + informative_vectors
    assert held_out["fused"].mean() == pytest.approx(held_out["label"].mean(), abs=0.03)


def test_score_is_monotonic_in_each_feature():
    rows = generate_examples(informative_vectors=False)
    model = fit_classifiers(SPEC, rows, 0).classifiers["metrics"]
    matrix = rows.get_feature_matrix(SPEC)
    for column, direction in enumerate(SPEC.features.values()):
        increased = matrix + np.eye(3, dtype=np.float32)[column] * 5
        assert (
            (model.predict_log_odds(increased) - model.predict_log_odds(matrix)) * direction
            >= -1e-6
        ).all()


def test_soft_label_is_fitted_as_probability():
    rows = generate_examples(informative_vectors=False)
    rows = replace(rows, table=rows.table.assign(target=0.25))
    log_odds = fit_classifiers(SPEC, rows, 0).predict_log_odds(rows)["metrics"]
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("mode", ["early", "late"])
def test_onnx_matches_estimators_on_unseen_rows(mode):
    rows = generate_examples(informative_vectors=True)
    head = train_head(SPEC, rows, [FOLDS], 0).head
    head = replace(head, selection=replace(head.selection, mode=mode, weight=0.5))
    exported = heads.export_head(head, rows)
    rng = np.random.RandomState(1)
    features = np.vstack([np.zeros(3), np.full(3, 1e6), rng.lognormal(2, 3, (200, 3))])
    vectors = rng.normal(size=(len(features), 4))
    inputs = {"metrics": features, "early": np.hstack([features, vectors]), "late": vectors}
    for name in ("metrics", mode):
        matrix = inputs[name].astype(np.float32)
        session = open_classifier(exported.graphs[f"{SPEC.name}.{name}.onnx"])
        served = session.run([OUTPUT], {INPUT: matrix})[0].ravel()
        assert served == pytest.approx(
            head.models.classifiers[name].predict_log_odds(matrix), abs=2e-5
        )


def test_graph_mismatch_aborts_export(monkeypatch):
    rows = generate_examples(informative_vectors=False)
    head = train_head(SPEC, rows, [FOLDS], 0).head
    other = fit_classifiers(SPEC, rows[FOLDS == 0], 0).classifiers["metrics"]
    monkeypatch.setitem(vars(head.models.classifiers["metrics"]), "build_nodes", other.build_nodes)
    with pytest.raises(CreakError, match="differs from its estimator"):
        heads.export_head(head, rows)


def test_single_label_value_is_rejected():
    with pytest.raises(CreakError, match="too few rows"):
        fit_classifiers(SPEC, assign_labels(generate_examples(False), np.zeros(ROW_COUNT, bool)), 0)


@given(st.lists(st.integers(0, 20), min_size=1), st.integers(0, 99))
def test_group_is_never_split_across_folds(groups, seed):
    folds = pd.Series(assign_group_folds(pd.Series(groups), 5, seed))
    assert (folds.groupby(groups).nunique() == 1).all()
    assert folds.nunique() == min(5, len(set(groups)))


@given(scored_rows)
def test_pr_auc_and_mcc_match_scikit_learn(rows):
    labels, scores = np.array(rows, float).T
    assert measures.compute_pr_auc(labels, scores) == pytest.approx(
        average_precision_score(labels, scores)
    )
    by_threshold = {
        threshold: matthews_corrcoef(labels, scores >= threshold) for threshold in set(scores)
    }
    best = by_threshold[find_best_mcc_threshold(labels, scores)]
    assert best == pytest.approx(max(by_threshold.values()))


def test_precision_threshold_requires_minimum_sample_count():
    scores = np.linspace(1, 0, 40)
    assert find_precision_threshold(np.arange(40) < 12, scores, 0.8) == scores[14]
    assert find_precision_threshold(np.arange(40) < 5, scores, 0.8) is None


def test_effort_recall_counts_only_units_within_line_budget():
    scores = np.array([0.9, 0.8, 0.7, 0.1])
    assert measures.compute_effort_recall([1, 0, 1, 1], scores, [10, 10, 10, 70], 0.2) == 1 / 3
