"""The defect study, from its population to its report."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from creak.api import CreakError
from creak.encoding.spec import Strategy
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_releases, get_study_splits
from creak_training.studies.defects import paper
from creak_training.studies.defects.baselines import report_baselines
from creak_training.studies.defects.context import Context
from creak_training.studies.defects.cost import report_cost
from creak_training.studies.defects.coverage import report_coverage
from creak_training.studies.defects.experiment import Experiment, ModelId, create_trials
from creak_training.studies.defects.finetuned import report_fine_tuning
from creak_training.studies.defects.frozen import report_comments, report_frozen
from creak_training.studies.defects.fusion import report_fusion
from creak_training.studies.defects.graph_sensitivity import report_data_flow
from creak_training.studies.defects.population import Population
from creak_training.studies.defects.rebuilt import rebuild_population
from creak_training.studies.defects.results import MEASURES
from creak_training.studies.defects.ubd import read_ubd_population
from creak_training.studies.encoder import Encoder
from creak_training.studies.report import Report
from creak_training.util.disk_cache import DiskCache
from creak_training.util.parallel import Compute


@dataclass(frozen=True)
class Plan:
    encoders: Sequence[Encoder]
    sections: Collection[str]
    strategies: Sequence[Strategy]
    splits: Collection[str]  # empty for all
    scopes: Sequence[str]
    layout: str
    limit: int | None = None
    ubd: Path | None = None


def run_study(plan: Plan, data: DataDirectory, compute: Compute) -> Report:
    cache = DiskCache(data.get_cache_path("studies"))
    splits = [split for split in get_study_splits() if not plan.splits or split.name in plan.splits]
    release_names = {name for split in splits for name in split.release_names}
    releases = list(get_releases("promise"))
    if plan.splits:
        releases = [release for release in releases if release.name in release_names]
    if plan.ubd:
        population = read_ubd_population(plan.ubd, data, releases)
        available_names = set(population.classes["release"])
        splits = [split for split in splits if split.release_names <= available_names]
        if not splits or len(splits) < len(plan.splits):
            missing = ", ".join(sorted(release_names - available_names))
            raise CreakError(f"{plan.ubd} has no classes of {missing}")
    else:
        population = rebuild_population(data, releases, cache)
    if plan.limit:
        population = population.sample_classes(plan.limit)
    trials = list(create_trials(population.classes, splits, plan.scopes))
    return run_experiment(plan, Experiment(population, trials, cache, compute))


def run_experiment(plan: Plan, experiment: Experiment) -> Report:
    splits = list(dict.fromkeys(trial.split for trial in experiment.trials))
    settings = {"study": "defects", "sections": list(plan.sections), "splits": splits}
    report = Report("The defect study", settings | {"layout": plan.layout, "limit": plan.limit})
    report.add_paragraph(
        "Each split trains on a project's early releases, makes every choice on the next, and is "
        f"scored on the one after. Splits: {', '.join(splits)}. Text: {plan.layout}. A row with "
        "only the paper's figure was not run."
    )
    if plan.limit or len(splits) < len(get_study_splits()):
        limit = f", with at most {plan.limit} classes of each release" if plan.limit else ""
        report.add_paragraph(
            f"**This run has {len(splits)} of the 11 splits{limit}, so its figures cannot be "
            "compared with the paper's.**"
        )
    if set(plan.sections) - {"metrics", "data-flow"}:
        # Load the encoders first, so that an unavailable checkpoint fails early.
        encoders = pd.DataFrame(encoder.get_description() for encoder in plan.encoders)
        report.add_table("encoders", "The encoders.", encoders)
    _report_population(report, experiment.population)
    context = Context(report, experiment, plan.encoders, plan.strategies, plan.layout)
    sections = {
        "coverage": report_coverage,
        "metrics": report_baselines,
        "frozen": report_frozen,
        "fusion": report_fusion,
        "fine-tuning": report_fine_tuning,
        "data-flow": report_data_flow,
        "comments": report_comments,
        "cost": report_cost,
    }
    for name, report_section in sections.items():
        if name in plan.sections:
            report_section(context)
    if experiment.results:
        _report_measures(report, experiment.get_scores())
    return report


def _report_population(report: Report, population: Population) -> None:
    classes = population.classes[["release", "labelled", "defective"]].assign(classes=1)
    by_release = classes.groupby("release", sort=False)[["classes", "labelled", "defective"]].sum()
    report.add_heading("Population")
    metric_count = population.metrics.shape[1]
    report.add_paragraph(f"{population.origin} Each class has {metric_count} metrics.")
    totals = [{"source": "this run", "releases": len(by_release), **by_release.sum()}, paper.TOTALS]
    report.add_table("population", "Named production classes.", pd.DataFrame(totals))
    exclusions = pd.DataFrame(sorted(population.exclusions.items()), columns=["reason", "count"])
    report.add_table("left_out", "What was left out.", exclusions)
    report.add_csv_table("releases", by_release.reset_index())


def _report_measures(report: Report, scores: pd.DataFrame) -> None:
    for split, group in scores.groupby("split"):
        report.add_csv_table(f"splits/{split}", group)
    groups = scores.groupby(["scope", *ModelId._fields], sort=False)
    means = groups[MEASURES].mean()
    means.insert(1, "median MCC", groups["MCC"].median())
    report.add_heading("All measures")
    families = ["metrics", "control", "frozen", "late", "fine-tuned"]
    plotted_scores = scores[scores["family"].isin(families)]
    if not plotted_scores.empty:
        report.add_figure("mcc", "Test MCC on each split", _plot_mcc(plotted_scores))
    table = means.reset_index().sort_values("scope", kind="stable")
    caption = "Means over the splits; `splits/` has each split's figures."
    report.add_table("measures", caption, table)


def _plot_mcc(scores: pd.DataFrame) -> Figure:
    scopes = scores.groupby("scope", sort=False)
    height = 1 + 0.24 * scores.groupby(list(ModelId._fields)).ngroups
    figure = Figure(figsize=(4 + 3 * scopes.ngroups, height), layout="constrained")
    panels = figure.subplots(1, scopes.ngroups, sharex=True, sharey=True, squeeze=False)[0]
    for axes, (scope, group) in zip(panels, scopes, strict=True):
        models = group.groupby(list(ModelId._fields), sort=False)["MCC"]
        for index, (_, values) in enumerate(models):
            axes.plot(values, [index] * len(values), ".", color="C0", alpha=0.4)
            axes.plot(values.mean(), index, "D", color="C3", markersize=5)
        names = [str(ModelId(*key)) for key, _ in models]
        axes.set_yticks(range(len(names)), names, fontsize=8, parse_math=False)
        axes.set(title=scope, xlabel="MCC of each split, and the mean")
    panels[0].invert_yaxis()
    return figure
