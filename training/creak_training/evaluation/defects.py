"""Held-out scores of a defect-risk head, beside trivial baselines."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from creak.inference.classifier import Scores
from creak.inference.features import HISTORY
from creak_training.evaluation.sections import VARIANTS, Estimate, Estimates, Section, Style
from creak_training.features.history import COMMITS_COLUMN
from creak_training.models.spec import ModelSpec
from creak_training.stats import measures
from creak_training.stats.measures import divide_or_nan

COMPARED = "compared"  # the variant of another bundle's scores
_BASELINES = {"size": VARIANTS["size"], "commits": "Recent commits alone", "hotspot": "Hotspot"}
_MIN_POSITIVES = 15  # in a snapshot; rankings of fewer are too noisy
_MIN_ROWS_PER_BIN = 30
_TOP = "Defective among the top 20"
_MIN_ROWS_FOR_TOP = 40  # median snapshot size below which the top 20 is uninformative
_PLURALS = {"class": "classes", "method": "methods"}
_STATED, _OBSERVED = "Relative risk of the flagged, stated", "The same, observed"

_Measure = Callable[[np.ndarray, Scores, Scores], float]  # of labels, scores and lines of code
_SNAPSHOT_MEASURES: dict[str, tuple[Style, _Measure]] = {
    "PR-AUC": ("score", lambda y, s, _: measures.compute_pr_auc(y, s)),
    "ROC-AUC": ("score", lambda y, s, _: measures.compute_roc_auc(y, s)),
    _TOP: ("share", lambda y, s, _: measures.compute_top_precision(y, s, 20)),
    "Recall in 20% of the lines": (
        "share",
        lambda y, s, lines: measures.compute_effort_recall(y, s, lines, 0.2),
    ),
    "The same, by risk per line": (
        "share",
        lambda y, s, lines: measures.compute_effort_recall(y, s / lines, lines, 0.2),
    ),
}


def add_baselines(units: pd.DataFrame) -> pd.DataFrame:
    """Add the scores `commits` and `hotspot`, which are 0 for a file without history."""
    commits, hotspot = units[HISTORY + "relative_commits"], units[COMMITS_COLUMN] * units["loc"]
    return units.assign(commits=commits.fillna(0), hotspot=hotspot.fillna(0))


def evaluate_test_split(spec: ModelSpec, units: pd.DataFrame, compared_name: str = "") -> Section:
    """`units` has the shipped head's scores and, with `compared_name`, the variant `COMPARED`."""
    method = (
        f"The corpus's test split: {_count_rows(units, _PLURALS[spec.kind])}. These are the scores "
        "of the head in this bundle. No part of it was fitted or selected on these repositories."
    )
    extra = {COMPARED: f"Bundle {compared_name}"} if compared_name else {}
    return _build_section(spec, "test repositories", method, units, extra, _PLURALS[spec.kind])


def evaluate_development_split(spec: ModelSpec, units: pd.DataFrame) -> Section:
    method = (
        f"The corpus's development split: {_count_rows(units, _PLURALS[spec.kind])}. Each "
        "repository is scored by classifiers that never saw it. Features, estimators, calibration, "
        "fusion and the threshold were chosen on these scores, so they are optimistic."
    )
    return _build_section(spec, "development repositories", method, units, {}, _PLURALS[spec.kind])


def evaluate_jira(spec: ModelSpec, units: pd.DataFrame) -> Section:
    noun, label = "methods", "A method that holds a defective line is defective."
    if spec.kind == "class":
        noun, label = "files", "Labels are per file, so a file is scored by its riskiest class."
        columns = ["label", "loc", *_BASELINES, *VARIANTS]
        columns = [name for name in units if str(name).split("_")[0] in columns]
        units = units.groupby(["project", "release", "path"], as_index=False)[columns].max()
    excluded = "test code, generated code" + ", files without history" * spec.with_history
    method = (
        f"JIRA data (left out: {excluded}): {_count_rows(units, noun)}. {label} "
        "Each project is scored by classifiers that never saw it, with the calibration, fusion "
        "and threshold of the corpus. The recipe was chosen with these scores in view."
    )
    return _build_section(spec, "JIRA releases", method, units, {}, noun)


def evaluate_calibration(spec: ModelSpec, units: pd.DataFrame) -> Section:
    """Compare scores with outcomes in each repository. `units` has both splits of the corpus."""
    units = _add_base_rates(units).assign(row_count=1)
    flagged = units["fused_reported"]
    units["flagged_relative"] = units["fused_relative"] * flagged
    units["flagged_label"] = units["label"] & flagged
    units["flagged_base_rate"] = units["base_rate"] * flagged
    ratios: dict[str, tuple[str, str, Style]] = {
        "Commits a year to the unit's file": (COMMITS_COLUMN, "row_count", "number"),
        "Fixed": ("label", "row_count", "share"),
        "Mean score": ("fused", "row_count", "share"),
        "Units flagged": ("fused_reported", "row_count", "share"),
        _STATED: ("flagged_relative", "fused_reported", "ratio"),
        _OBSERVED: ("flagged_label", "flagged_base_rate", "ratio"),
    }
    columns = sorted({name for part, whole, _ in ratios.values() for name in (part, whole)})
    totals = units.groupby(["split", "project"])[columns].sum().astype(float)
    scores = {
        title: {
            f"{project} ({split})": Estimate(round(row[part] / row[whole], 4), style)
            for (split, project), row in zip(totals.index, totals.to_dict("records"), strict=True)
            if row[whole]
        }
        for title, (part, whole, style) in ratios.items()
    }
    method = (
        "Each repository's snapshots are pooled. Where Fixed differs from Mean score, the "
        "percentage is off by about that factor in that repository. The observed relative risk is "
        "the share of flagged units that were fixed, divided by that share among all units of the "
        "same snapshots. It is noisy where fixes or flagged units are few."
    )
    return Section(f"{_format_title(spec)}: calibration by repository", method, scores)


def _build_section(
    spec: ModelSpec,
    subject: str,
    method: str,
    rows: pd.DataFrame,
    extra_models: Mapping[str, str],
    noun: str,
) -> Section:
    models = {k: v for k, v in {**_BASELINES, **extra_models, **VARIANTS}.items() if k in rows}
    rows, bootstrap = _add_base_rates(rows), _ProjectBootstrap(rows["project"])
    snapshots = [part for _, part in rows.groupby("release") if part["label"].nunique() == 2]
    large_snapshots = [part for part in snapshots if part["label"].sum() >= _MIN_POSITIVES]
    condition = f"at least {_MIN_POSITIVES} defective {noun}" if large_snapshots else "both labels"
    snapshots = large_snapshots or snapshots
    has_top = rows["release"].value_counts().median() >= _MIN_ROWS_FOR_TOP
    means = {
        variant: {
            name: (bootstrap.average_snapshots(snapshots, variant, measure), style)
            for name, (style, measure) in _SNAPSHOT_MEASURES.items()
            if has_top or name != _TOP
        }
        for variant in models
    }
    pr_aucs = {variant: means[variant]["PR-AUC"][0] for variant in models}
    scores: dict[str, Estimates] = {}
    for variant, name in models.items():
        resamples = means[variant] | {
            "PR-AUC against size alone": (pr_aucs[variant] / pr_aucs["size"], "ratio"),
            "Fused's PR-AUC against this": (pr_aucs["fused"] / pr_aucs[variant], "ratio"),
        }
        scores[name] = {k: Estimate.from_resamples(*v) for k, v in resamples.items()}
        if f"{variant}_reported" in rows:
            scores[name] |= _estimate_flagging(rows, variant, bootstrap)
    bins = measures.bin_scores(rows["label"], rows["fused"].to_numpy())
    reliability = [
        [round(score_sum / count, 4), round(label_sum / count, 4), count]
        for score_sum, label_sum, count in bins.itertuples(index=False)
        if count >= _MIN_ROWS_PER_BIN
    ]
    method += (
        f" Rankings are means over the {len(snapshots)} snapshots with {condition}. Calibration "
        "error (ten bins) and the figures on flagging are pooled. Intervals resample projects."
    )
    summary = _build_summary(snapshots, noun, scores[VARIANTS["fused"]], scores[VARIANTS["size"]])
    return Section(f"{_format_title(spec)}: {subject}", method, scores, summary, reliability)


class _ProjectBootstrap:
    """Each method returns the point estimate, followed by its bootstrap resamples."""

    def __init__(self, project_names: pd.Series) -> None:
        self._names = sorted(project_names.unique())
        self._weights = measures.draw_bootstrap_weights(len(self._names))

    def average_snapshots(
        self, snapshots: list[pd.DataFrame], variant: str, measure: _Measure
    ) -> Scores:
        by_snapshot = [
            (
                part["project"].iloc[0],
                measure(*(part[name].to_numpy(float) for name in ("label", variant, "loc"))),
            )
            for part in snapshots
        ]
        values = pd.DataFrame(by_snapshot, columns=["project", "value"])
        return self.compute_ratio(values, values["value"])

    def compute_ratio(
        self, rows: pd.DataFrame, part: pd.Series, whole: pd.Series | None = None
    ) -> Scores:
        """Return sum(`part`) / sum(`whole`); `whole` defaults to 1 for each row."""
        sums = pd.DataFrame({"part": part, "whole": 1 if whole is None else whole})
        totals = sums.groupby(rows["project"]).sum().reindex(self._names, fill_value=0)
        return divide_or_nan(*(self._weights @ totals.to_numpy(float)).T)

    def compute_calibration_error(self, rows: pd.DataFrame, variant: str) -> Scores:
        groups = rows[["label", variant]].groupby(rows["project"])
        bins = [measures.bin_scores(part["label"], part[variant].to_numpy()) for _, part in groups]
        gaps = self._weights @ np.array([table["scores"] - table["labels"] for table in bins])
        return divide_or_nan(np.abs(gaps).sum(axis=1), self._weights @ groups.size().to_numpy())


def _estimate_flagging(rows: pd.DataFrame, variant: str, bootstrap: _ProjectBootstrap) -> Estimates:
    is_flagged = rows[f"{variant}_reported"]
    shares, flagged = is_flagged.groupby(rows["project"]).mean(), rows[is_flagged]

    def estimate_flagged(part: str, whole: str | None, style: Style) -> Estimate | None:
        ratio = bootstrap.compute_ratio(flagged, flagged[part], flagged[whole] if whole else None)
        return Estimate.from_resamples(ratio, style)

    calibration_error = bootstrap.compute_calibration_error(rows, variant)
    return {
        "Calibration error": Estimate.from_resamples(calibration_error),
        "Units flagged": Estimate.from_resamples(
            bootstrap.compute_ratio(rows, is_flagged), "share"
        ),
        "The same, lowest project": Estimate(round(float(shares.min()), 4), "share"),
        "The same, highest project": Estimate(round(float(shares.max()), 4), "share"),
        "Defective among the flagged": estimate_flagged("label", None, "share"),
        _STATED: estimate_flagged(f"{variant}_relative", None, "ratio"),
        _OBSERVED: estimate_flagged("label", "base_rate", "ratio"),
    }


def _add_base_rates(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(base_rate=rows.groupby("release")["label"].transform("mean"))


def _format_title(spec: ModelSpec) -> str:
    return f"{spec.kind.capitalize()} risk, {'with' if spec.with_history else 'no'} history"


def _count_rows(rows: pd.DataFrame, noun: str) -> str:
    return (
        f"{rows['project'].nunique()} projects, {rows['release'].nunique()} snapshots and "
        f"{len(rows):,} {noun} ({rows['label'].mean():.1%} defective)"
    )


def _build_summary(
    snapshots: list[pd.DataFrame], noun: str, fused: Estimates, size: Estimates
) -> str:
    if not snapshots:
        return ""

    def get_values(measure: str) -> list[float]:
        return [estimate.value for estimate in (fused[measure], size[measure]) if estimate]

    project_count = len({part["project"].iloc[0] for part in snapshots})
    prefix = f"On {project_count} projects that the model never saw"
    ranking = "PR-AUC is {:.2f} (size alone: {:.2f}).".format(*get_values("PR-AUC"))
    if _TOP not in fused:
        return f"{prefix}, {ranking}"
    riskiest, largest = get_values(_TOP)
    base_rate = np.mean([part["label"].mean() for part in snapshots])
    return (
        f"{prefix}, {riskiest:.0%} of each snapshot's 20 riskiest {noun} later needed a fix, "
        f"against {largest:.0%} of the 20 largest and {base_rate:.1%} of all. {ranking}"
    )
