"""The report's sections on classification performance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay
from tqdm import tqdm

from creak_training.studies.report import Report
from creak_training.studies.smells import validation
from creak_training.studies.smells.paper import PUBLISHED
from creak_training.studies.smells.samples import SMELLS, Samples
from creak_training.studies.smells.validation import CLASS_WISE, CLASSIFIERS, LOGISTIC, OVERALL
from creak_training.util.disk_cache import DiskCache

_MAIN_MEASURES = ["balanced accuracy", "macro F1", "MCC"]


def report_classifiers(report: Report, all_samples: Sequence[Samples], cache: DiskCache) -> None:
    scores, confusions = [], {}
    for samples in all_samples:
        for classifier in CLASSIFIERS:
            probabilities = validation.predict_held_out(samples, classifier, cache)
            scores.append(validation.score_folds(samples.rows, probabilities))
            scores[-1].insert(0, "classifier", classifier)
            scores[-1].insert(0, "embedding", samples.name)
            if classifier == LOGISTIC:
                confusions[samples.name] = validation.compute_confusion(samples.rows, probabilities)
    folds = pd.concat(scores)
    report.add_csv_table("folds", folds)

    groups = folds.groupby(["embedding", "classifier"], sort=False)
    deviations = groups[_MAIN_MEASURES].std().add_suffix(" SD")
    measured = groups[OVERALL].mean().join(deviations).reset_index()
    paper_rows = pd.DataFrame(
        {"embedding": name, "classifier": LOGISTIC, **published.overall}
        for name, published in PUBLISHED.items()
    )
    report.add_heading("Classification")
    table = pd.concat([measured, paper_rows])
    report.add_table("overall", "Means over the folds.", table, digits=4)

    means = folds[folds["classifier"] == LOGISTIC].groupby("embedding", sort=False)
    class_wise = [
        {"embedding": name, "smell": smell}
        | {measure: group[f"{smell} {measure}"].mean() for measure in CLASS_WISE}
        for name, group in means
        for smell in SMELLS
    ] + [
        {"embedding": name, "smell": smell, "F1": f1}
        for name, published in PUBLISHED.items()
        for smell, f1 in published.f1.items()
    ]
    report.add_table("class_wise", f"{LOGISTIC}, by smell.", pd.DataFrame(class_wise), digits=4)
    matrices = pd.concat(confusions, names=["embedding"]).reset_index()
    report.add_table("confusion", "Its predictions, summed over the folds.", matrices)
    report.add_figure("confusion", "Confusion matrices", _plot_confusions(confusions))


def report_seeds(
    report: Report, all_samples: Sequence[Samples], seed_count: int, cache: DiskCache
) -> None:
    draws = pd.DataFrame(_score_draws(all_samples, seed_count, cache))
    report.add_csv_table("seeds", draws)
    groups = draws.groupby(["embedding", "rows"], sort=False)
    spread = groups["macro F1"].agg(["std", "min", "max"])
    spread.columns = ["macro F1 SD", "lowest macro F1", "highest macro F1"]
    report.add_heading("Beyond the paper: other folds, and one row per snippet")
    report.add_table(
        "seeds",
        f"{LOGISTIC} over {seed_count} draws of the folds (seeds 0 to {seed_count - 1}). A snippet "
        "has a row for each vote, so a few snippets weigh most; the second condition counts each "
        "once.",
        groups[_MAIN_MEASURES].mean().join(spread).reset_index(),
    )
    figure = Figure(figsize=(8, 1.2 + 0.4 * groups.ngroups), layout="constrained")
    axes = figure.subplots()
    for index, (_, group) in enumerate(groups):
        axes.plot(group["macro F1"], [index] * len(group), "o", color="C0", alpha=0.5)
    axes.set_yticks(range(groups.ngroups), [", ".join(key) for key, _ in groups], parse_math=False)
    axes.invert_yaxis()
    axes.axvline(PUBLISHED["paper: CodeBERT"].overall["macro F1"], color="C3", linestyle="--")
    axes.set_xlabel("Macro F1 of each draw (dashed: the paper's CodeBERT)")
    report.add_figure("seeds", "Macro F1 for each draw of the folds", figure)


def _score_draws(
    all_samples: Sequence[Samples], seed_count: int, cache: DiskCache
) -> Iterator[dict[str, object]]:
    for samples in tqdm(all_samples, desc="Drawing folds", disable=None):
        unique_rows = validation.deduplicate_snippets(samples.rows)
        for condition, rows in {"all votes": samples.rows, "one per snippet": unique_rows}.items():
            for seed in range(seed_count):
                refolded = replace(samples, rows=validation.assign_folds(rows, seed))
                probabilities = validation.predict_held_out(refolded, LOGISTIC, cache)
                means = validation.score_folds(refolded.rows, probabilities)[OVERALL].mean()
                yield {"embedding": samples.name, "rows": condition, "seed": seed, **means}


def _plot_confusions(confusions: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(4.4 * len(confusions), 3.8), layout="constrained")
    panels = figure.subplots(1, len(confusions), squeeze=False)[0]
    for axes, (name, counts) in zip(panels, confusions.items(), strict=True):
        display = ConfusionMatrixDisplay(counts.to_numpy(), display_labels=SMELLS)
        display.plot(ax=axes, cmap="Blues", colorbar=False, values_format="d")
        axes.tick_params(labelsize=8)
        axes.set_title(name, fontsize=10, parse_math=False)
    return figure
