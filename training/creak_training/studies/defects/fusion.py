"""RQ4: whether an encoder adds anything to the metrics."""

import numpy as np

from creak_training.studies.defects import baselines, paper
from creak_training.studies.defects.classifiers import BOOSTED, LINEAR
from creak_training.studies.defects.context import Context
from creak_training.studies.defects.experiment import ModelId
from creak_training.studies.defects.frozen import ATTENTION, fit_frozen
from creak_training.studies.defects.results import fit_late_fusion

_EARLY_CLASSIFIERS = {"early linear": LINEAR, "early trees": BOOSTED}


def report_fusion(context: Context) -> None:
    experiment, population = context.experiment, context.experiment.population
    baselines.fit_metric_models(experiment)
    labels = [trial.validation_labels for trial in experiment.trials]
    metric_sets = {
        "": population.metrics.to_numpy(),
        " without LOC": population.metrics.drop(columns=list(population.line_counts)).to_numpy(),
    }
    code_models, fused_models = [], []
    for encoder in context.encoders:
        for strategy in context.strategies:
            code_models.append(fit_frozen(context, encoder, strategy))
            fused_models.append(ModelId("late", encoder.label, strategy))
            members = experiment.results[baselines.SELECTED], experiment.results[code_models[-1]]
            experiment.results[fused_models[-1]] = list(map(fit_late_fusion, labels, *members))
            if strategy == ATTENTION:  # fitted on the labels, so unusable as a feature
                continue
            vectors = context.get_embeddings(encoder).get_vectors(strategy)
            for suffix, metrics in metric_sets.items():
                features = np.hstack([vectors, metrics])
                for family, classifier in _EARLY_CLASSIFIERS.items():
                    model = ModelId(family + suffix, encoder.label, strategy)
                    fused_models.append(experiment.fit_model(model, classifier, features))
    fused_models.sort(key=lambda model: model.family)

    context.report.add_heading("RQ4: what code adds to metrics")
    context.report.add_paragraph(
        "Early fusion gives one classifier both the vector and the metrics: Logistic Regression, "
        "or XGBoost. Late fusion mixes the probabilities of the frozen model and of the metric "
        "model that validation selected."
    )
    models = [baselines.LOC_ONLY, baselines.SELECTED, *fused_models]
    context.report_mean_mcc("fusion", "Mean test MCC.", models)
    scores = experiment.get_scores()
    weights = scores[scores["family"] == "late"].groupby(["encoder", "scope"], sort=False)
    context.report.add_table(
        "fusion_weights",
        f"The mean weight of the metrics in late fusion. The paper has {paper.MEAN_METRIC_WEIGHT}.",
        weights["metric_weight"].mean().rename("weight").reset_index(),
    )
    pairs = [(model, baselines.METRIC_FOREST) for model in code_models]
    pairs += [(model, baselines.SELECTED) for model in fused_models]
    context.report_comparisons("fusion_tests", pairs)
