from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.inference.classifier import INPUT, OUTPUT, open_classifier
from creak_training.export.heads import export_head
from creak_training.models import defects
from creak_training.models.cross_validation import train_head_unnested
from creak_training.models.fitting import fit_classifiers
from creak_training.models.spec import Examples
from creak_training.models.weights import equalize_base_rates

SPEC = defects.METHOD_HISTORY_SPEC
ROW_COUNT = 6_000
TEAMS = np.arange(ROW_COUNT) % 3


def generate_methods():
    """Risk rises with `loc`. Team 0 fixes more, and has a higher `cbo`, which has no effect."""
    rng = np.random.RandomState(0)
    table = pd.DataFrame(rng.lognormal(1, 1, (ROW_COUNT, len(SPEC.features))), None, SPEC.features)
    table["cbo"] *= np.where(TEAMS == 0, 20, 1)
    log_odds = np.log(table["loc"]) + np.where(TEAMS == 0, -2, -4.5) + rng.logistic(size=ROW_COUNT)
    table = table.assign(label=log_odds > 0, edited=log_odds > -1, release=TEAMS)
    return Examples(defects.build_method_table(table, seed=0))


def measure_effect(model, examples, feature):
    """Return the mean change in log-odds when `feature` is multiplied by 10."""
    increased = Examples(examples.table.assign(**{feature: examples.table[feature] * 10}))
    before, after = (model.predict_log_odds(rows)["metrics"] for rows in (examples, increased))
    return (after - before).mean()


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.integers(1, 9)), min_size=1))
def test_equalized_groups_have_the_overall_base_rate(rows):
    table = pd.DataFrame([(0, True, 1), (0, False, 1), *rows], columns=["group", "label", "weight"])
    labels, weights = table["label"].to_numpy(), table["weight"].to_numpy(float)
    equalized = equalize_base_rates(labels, weights, table["group"])
    assert equalized.sum() == pytest.approx(weights.sum())
    for indices in table.groupby("group").indices.values():
        if len(set(labels[indices])) == 1:
            assert not equalized[indices].any()
        else:
            rate = np.average(labels[indices], weights=equalized[indices])
            assert rate == pytest.approx(np.average(labels, weights=weights))


def test_feature_that_only_identifies_a_team_is_not_learned():
    examples = generate_methods()
    equalized = fit_classifiers(SPEC, examples, 0)
    pooled = fit_classifiers(replace(SPEC, equalizes_base_rates=False), examples, 0)
    assert measure_effect(equalized, examples, "cbo") < 0.1
    assert measure_effect(pooled, examples, "cbo") > 0.5
    assert measure_effect(equalized, examples, "loc") > 1


def test_edited_label_is_fitted_where_it_is_known():
    examples = generate_methods()
    table, feature = examples.table, "catches"
    edited = (table[feature] > 5).astype(object).where(TEAMS != 0)
    known = fit_classifiers(SPEC, Examples(table.assign(edited=edited)), 0)
    unknown = fit_classifiers(SPEC, Examples(table.drop(columns="edited")), 0)
    assert measure_effect(known, examples, feature) > 0.5
    assert measure_effect(unknown, examples, feature) < 0.1


def test_threshold_flags_the_target_share_and_ignores_other_rows():
    examples, is_validation = generate_methods(), TEAMS != 0
    head, held_out = train_head_unnested(SPEC, examples, TEAMS, is_validation, 0)
    validation = held_out[is_validation]
    assert validation["fused_reported"].mean() == pytest.approx(0.01, abs=0.001)
    assert head.selection.typical_score == pytest.approx(validation["label"].mean())
    assert validation["fused_relative"].mean() == pytest.approx(1, abs=0.05)


def test_products_raise_risk_and_convert_to_onnx():
    table = generate_methods().table
    product = table["file_share"] * table["history.relative_months"]
    examples = Examples(defects.build_method_table(table.assign(label=product > 30), seed=0))
    head = train_head_unnested(SPEC, examples, TEAMS, TEAMS >= 0, 0).head
    assert measure_effect(head.models, examples, "file_share") > 1
    [graph] = export_head(head, examples).graphs.values()
    matrix = np.vstack([examples.get_feature_matrix(SPEC), np.zeros(len(SPEC.features), "f4")])
    expected = head.models.classifiers["metrics"].predict_log_odds(matrix)
    served = open_classifier(graph).run([OUTPUT], {INPUT: matrix})[0].ravel()
    assert served == pytest.approx(expected, abs=2e-5)


def test_subsample_keeps_every_positive_and_the_base_rate(monkeypatch):
    monkeypatch.setattr(defects, "_CLEAN_UNITS_PER_RELEASE", 500)
    table = generate_methods().table
    assert (table["weight"][table["label"]] > 0).all() and (table["weight"] == 0).mean() > 0.5
    for _, release in table.groupby("release"):
        assert release["weight"].sum() == pytest.approx(1, abs=0.15)
        assert release["weight"] @ release["label"] == pytest.approx(release["label"].mean())
