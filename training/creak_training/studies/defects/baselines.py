"""The metric models, the size controls, and the test for label leakage through missing metrics."""

import numpy as np

from creak_training.studies.defects.classifiers import CLASSIFIERS, FOREST, LINEAR
from creak_training.studies.defects.context import Context
from creak_training.studies.defects.experiment import ALL, Experiment, ModelId
from creak_training.studies.defects.results import create_result

METRIC_MODELS = {name: ModelId("metrics", "", name) for name in CLASSIFIERS}
SELECTED = ModelId("metrics", "", "selected on validation")
METRIC_FOREST = METRIC_MODELS[FOREST]
LOC_ONLY = ModelId("control", "", "LOC only")
HAS_ROW = ModelId("control", "", "has a PROMISE row")
SOURCE_ONLY = ModelId("control", "", f"{FOREST} without PROMISE's metrics")


def fit_metric_models(experiment: Experiment) -> None:
    """Fit `CLASSIFIERS` and the size control. `SELECTED` is the best by validation MCC."""
    population = experiment.population
    experiment.fit_model(LOC_ONLY, LINEAR, population.metrics[[population.loc]].to_numpy())
    features = population.metrics.to_numpy()
    models = [experiment.fit_model(model, name, features) for name, model in METRIC_MODELS.items()]
    selected = experiment.results[SELECTED] = []
    for candidates in zip(*(experiment.results[model] for model in models), strict=True):
        index = int(np.argmax([result.choice.mcc for result in candidates]))
        selected.append(candidates[index]._replace(details={"selected": CLASSIFIERS[index]}))


def report_baselines(context: Context) -> None:
    experiment = context.experiment
    fit_metric_models(experiment)
    models = [*METRIC_MODELS.values(), SELECTED, LOC_ONLY]
    context.report.add_heading("Metric baselines")
    context.report_mean_mcc("baselines", "Mean test MCC.", models)
    context.report_comparisons("baselines_tests", [(model, LOC_ONLY) for model in models[:-1]])
    if any(trial.scope == ALL for trial in experiment.trials):
        _report_leakage(context)


def _report_leakage(context: Context) -> None:
    experiment, report = context.experiment, context.report
    population = experiment.population
    has_row = population.classes["labelled"].to_numpy(float)
    report.add_heading("Beyond the paper: is there a leak?")
    if has_row.all():
        report.add_paragraph("Every class here has a label, so there is nothing to test.")
        return
    results = experiment.results[HAS_ROW] = []
    for trial in experiment.trials:
        probabilities = {"validation": has_row[trial.validation], "test": has_row[trial.test]}
        results.append(create_result(trial.validation_labels, probabilities))
    source_metrics = population.metrics.drop(columns=list(population.promise_metrics))
    experiment.fit_model(SOURCE_ONLY, FOREST, source_metrics.to_numpy())
    report.add_paragraph(
        f"{1 - has_row.mean():.0%} of the classes have no PROMISE row. They count as clean, and "
        "their PROMISE metrics are imputed, so a model can score by recognising them. The "
        "control flags every class that has a row, and knows nothing about the code."
    )
    scores = experiment.get_scores()
    models = [METRIC_FOREST, SOURCE_ONLY, HAS_ROW, LOC_ONLY]
    groups = scores[scores["scope"] == ALL].groupby(list(ModelId._fields))
    means = groups[["MCC", "MCC among labelled"]].mean().loc[models].reset_index()
    caption = "Fitted on all classes; the last column scores the same predictions on labelled ones."
    report.add_table("leak", caption, means)
    pairs = [(METRIC_FOREST, HAS_ROW), (METRIC_FOREST, SOURCE_ONLY)]
    context.report_comparisons("leak_tests", pairs)
