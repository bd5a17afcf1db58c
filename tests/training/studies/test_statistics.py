import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from creak_training.studies.defects import coverage
from creak_training.studies.defects.comparisons import compare_family, compare_scores
from creak_training.studies.defects.experiment import ModelId
from creak_training.studies.defects.frozen import compute_diagnostics
from creak_training.studies.defects.results import (
    compute_measures,
    create_result,
    fit_late_fusion,
    select_threshold,
)
from creak_training.studies.report import format_data_frame
from creak_training.util.disk_cache import DiskCache


@given(st.integers(0, 999), st.floats(0, 1))
def test_measures_match_scikit_learn(seed, threshold):
    rng = np.random.default_rng(seed)
    labels, scores = np.append(rng.random(30) < 0.3, [True, False]), rng.random(32)
    flagged = scores >= threshold
    actual = compute_measures(labels, scores, threshold)
    recalls = metrics.recall_score(labels, flagged, average=None)
    assert actual["MCC"] == pytest.approx(metrics.matthews_corrcoef(labels, flagged))
    assert actual["F1"] == pytest.approx(metrics.f1_score(labels, flagged))
    precision = metrics.precision_score(labels, flagged, zero_division=0)
    assert actual["precision"] == pytest.approx(precision)
    assert actual["G-mean"] == pytest.approx(np.sqrt(recalls.prod()))
    assert actual["balanced accuracy"] == pytest.approx(recalls.mean())


def test_threshold_tie_selects_lowest():
    assert select_threshold(np.array([False, True]), np.array([0.305, 0.8])) == (0.31, 1)


def test_late_fusion_selects_lowest_optimal_weight():
    labels = np.array([True, True, False, False])
    from_metrics, from_code = np.array([0.9, 0.3, 0.4, 0.1]), np.array([0.3, 0.9, 0.1, 0.4])
    members = (
        create_result(labels, {"validation": scores, "test": scores})
        for scores in (from_metrics, from_code)
    )
    fusion = fit_late_fusion(labels, *members)
    assert fusion.details == {"metric_weight": 0.15}
    assert fusion.choice.mcc == 1
    assert fusion.test == pytest.approx(0.15 * from_metrics + 0.85 * from_code)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=6))
def test_cliffs_delta_matches_definition(pairs):
    candidate, baseline = np.array(pairs, float).T
    result = compare_scores(candidate, baseline)
    assert result["Cliff's δ"] == pytest.approx(np.sign(candidate[:, None] - baseline).mean())
    assert 0 < result["Wilcoxon p"] <= 1


def test_holm_correction_is_per_scope_and_family():
    base, better, same = (ModelId("family", "", name) for name in ("base", "better", "same"))
    other = ModelId("other family", "", "better")
    scores = pd.DataFrame(
        {"scope": scope, "split": split, **model._asdict(), "MCC": split * factor}
        for scope in "ab"
        for model, factor in {base: 1, better: 2, same: 1, other: 2}.items()
        for split in range(1, 12)
    )
    table = compare_family(scores, [(better, base), (other, base), (same, base)])
    assert table["wins"].tolist() == [11, 11, 0] * 2
    assert table["Wilcoxon p"].tolist() == pytest.approx([2 / 2**11, 2 / 2**11, 1] * 2)
    assert table["Holm p"].tolist() == pytest.approx([4 / 2**11, 2 / 2**11, 1] * 2)


def test_published_counts_reproduce_published_odds_ratio():
    cells = [(True, True), (True, False), (False, True), (False, False)]
    rows = np.repeat(cells, [1940, 2522 - 1940, 6298, 13715 - 6298], axis=0)
    (row,) = coverage.compute_association(
        pd.DataFrame(rows, columns=["defective", "overflow"]).assign(tokens=1)
    )
    assert row["odds ratio"] == pytest.approx(3.93, abs=0.005)
    assert row["Fisher p"] == pytest.approx(1.35e-188, rel=0.01, abs=0)


def test_controlling_for_size_removes_confounded_association():
    rng = np.random.default_rng(0)
    tokens = rng.lognormal(6, 1.2, 6000)
    classes = pd.DataFrame({"tokens": tokens, "loc": tokens * rng.uniform(0.05, 0.2, 6000)})
    classes = classes.assign(
        release=rng.choice(["a", "b"], 6000),
        overflow=tokens > 510,
        grade=np.where(tokens > 510, "mild", "none"),
        defective=rng.random(6000) < tokens / (tokens + 2000),
    )
    assert next(coverage.compute_association(classes))["odds ratio"] > 4
    row = next(coverage.fit_controlled_models(classes))
    assert row["95% from"] < 1 < row["95% to"]


def test_attention_diagnostics_distinguish_uniform_and_peaked_weights():
    chunks = np.eye(4, dtype=np.float32)
    assert compute_diagnostics(chunks, np.full(4, 0.25)) == pytest.approx([1, 4, 1, 1])
    assert compute_diagnostics(chunks, np.array([0.0, 0, 1, 0])) == pytest.approx([0, 1, 3, 0.5])


def test_table_escapes_markdown_and_keeps_small_p_values():
    table = pd.DataFrame({"name": ["<b>|x", None], "count": [1200, None], "p": [1e-188, 0.5]})
    assert format_data_frame(table).splitlines()[2:] == [
        r"| \<b\>\|x | 1,200 | 1e-188 |",
        "|  |  | 0.500 |",
    ]


def test_cache_entry_is_reused_and_recomputed_if_corrupt(tmp_path):
    def get_or_compute(value):
        arrays = DiskCache(tmp_path).get_or_compute(["inputs"], lambda: {"value": np.array(value)})
        return arrays["value"]

    assert (get_or_compute(1), get_or_compute(2)) == (1, 1)
    (archive,) = tmp_path.rglob("*.npz")
    archive.write_bytes(archive.read_bytes()[:40])
    assert (get_or_compute(3), get_or_compute(4)) == (3, 3)
