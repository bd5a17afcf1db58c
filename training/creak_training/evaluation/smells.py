"""Cross-validated scores of a smell head, and PMD's scores on the same samples."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from creak_training.evaluation.sections import VARIANTS, Estimate, Estimates, Section
from creak_training.models.spec import ModelSpec
from creak_training.stats import measures

AS_REPORTED = "As reported"


def evaluate_smell_head(
    spec: ModelSpec, held_out: pd.DataFrame, peer_reports: Mapping[str, set[int]]
) -> Section:
    """`peer_reports` maps each peer tool to the sample ids that it reports."""
    rows = held_out[held_out["evaluated"]]
    scores: dict[str, Estimates] = {}
    for variant, name in VARIANTS.items():
        if variant in rows:
            draws = rows.groupby("draw")
            pr_aucs = [measures.compute_pr_auc(d["label"], d[variant].to_numpy()) for _, d in draws]
            reported, warned = rows[f"{variant}_reported"], rows[f"{variant}_warned"]
            scores[name] = _estimate_scores(rows, reported, warned)
            scores[name]["PR-AUC"] = Estimate(round(float(np.mean(pr_aucs)), 4))
    warned = rows["severe"].fillna(rows["fused_warned"]).astype(bool) & ~rows["exempt"]
    reported = (rows["fused_reported"] & ~rows["exempt"]) | warned
    scores[AS_REPORTED] = _estimate_scores(rows, reported, warned)
    for name, sample_ids in peer_reports.items():
        scores[name] = _estimate_scores(rows, rows["sample_id"].isin(sample_ids), None)
    samples = rows.drop_duplicates("sample_id")
    method = (
        f"MLCQ: {len(samples):,} samples, of which {samples['label'].sum():,} are smelly, as most "
        "of their reviewers gave them a severity; ties are left out. Folds keep each repository "
        "whole, and thresholds and fusion come from inner folds. Figures are means over "
        f"{rows['draw'].nunique()} draws of the folds. Intervals resample repositories. "
        f"{AS_REPORTED} is Fused without the {samples['exempt'].sum():,} samples that the rule "
        f"exempts, of which {(samples['exempt'] & samples['label']).sum():,} are smelly. Its "
        "warnings follow the rule's own conditions, as `creak check` applies them."
    )
    title = spec.rule.replace("-", " ").capitalize()
    return Section(title, method, scores, _build_summary(scores))


def _estimate_scores(
    rows: pd.DataFrame, reported: pd.Series, warned: pd.Series | None
) -> Estimates:
    weights = measures.draw_bootstrap_weights(rows["repository"].nunique())

    def count_rows(mask: pd.Series) -> np.ndarray:
        """Return the counts of `mask`, with shape (resamples, draws)."""
        cells = mask.groupby([rows["repository"], rows["draw"]]).sum().unstack()
        return np.asarray(weights @ cells.to_numpy(float))

    def estimate_ratio(numerator: pd.Series, denominator: pd.Series) -> Estimate | None:
        totals = (count_rows(mask).sum(axis=1) for mask in (numerator, denominator))
        return Estimate.from_resamples(measures.divide_or_nan(*totals), "share")

    labels = rows["label"]
    counts = map(count_rows, (labels & reported, reported, labels, rows["evaluated"]))
    estimates = {
        "MCC": Estimate.from_resamples(measures.compute_mcc_from_counts(*counts).mean(axis=1)),
        "Precision": estimate_ratio(labels & reported, reported),
        "Recall": estimate_ratio(labels & reported, labels),
    }
    if warned is not None and warned.any():
        estimates["Precision of warnings"] = estimate_ratio(labels & warned, warned)
        estimates["Recall of warnings"] = estimate_ratio(labels & warned, labels)
    return estimates


def _build_summary(scores: Mapping[str, Estimates]) -> str:
    reported, size = (
        {name: estimate.value for name, estimate in scores[model].items() if estimate}
        for model in (AS_REPORTED, VARIANTS["size"])
    )
    warnings = reported.get("Precision of warnings")
    return (
        "In repositories that the model never saw, most reviewers agreed with "
        f"{reported.get('Precision', 0):.0%} of its reports"
        f"{'' if warnings is None else f' and {warnings:.0%} of its warnings'}, and it found "
        f"{reported['Recall']:.0%} of what they did. "
        f"MCC is {reported['MCC']:.2f} (size alone: {size['MCC']:.2f})."
    )
