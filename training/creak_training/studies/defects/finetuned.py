"""RQ5: whether fine-tuning changes the results of the frozen encoders."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from tqdm import tqdm

from creak_training.studies.defects.baselines import LOC_ONLY, METRIC_FOREST, fit_metric_models
from creak_training.studies.defects.context import Context
from creak_training.studies.defects.experiment import ModelId
from creak_training.studies.defects.frozen import FIRST, fit_frozen
from creak_training.studies.defects.results import create_result
from creak_training.studies.encoder import Encoder


def report_fine_tuning(context: Context) -> None:
    report, experiment = context.report, context.experiment
    report.add_heading("RQ5: fine-tuning")
    encoders = [encoder for encoder in context.encoders if encoder.is_checkpoint]
    if not encoders:
        report.add_paragraph("Not run: only a checkpoint can be fine-tuned, and none was given.")
        return
    fit_metric_models(experiment)
    pairs = []
    for encoder in encoders:
        model = ModelId("fine-tuned", encoder.label, FIRST)
        pairs.append((model, fit_frozen(context, encoder, FIRST)))
        experiment.repeats[model] = list(_fit_seeds(context, encoder))
    models = [LOC_ONLY, METRIC_FOREST, *(model for pair in pairs for model in pair)]
    context.report_mean_mcc("fine_tuning", "Mean test MCC, averaged over the seeds first.", models)
    context.report_comparisons("fine_tuning_tests", pairs)
    scores = experiment.get_scores()
    seed_scores = scores[scores["family"] == "fine-tuning run"]
    by_split = seed_scores.groupby(["encoder", "scope", "split"], sort=False)["MCC"]
    spread = pd.DataFrame({"SD": by_split.std(), "range": by_split.max() - by_split.min()})
    summary = spread.groupby(["encoder", "scope"], sort=False).agg(
        **{"mean SD": ("SD", "mean"), "widest range": ("range", "max")}
    )
    caption = "MCC among the seeds of one split. The paper's mean SD is 0.025 to 0.038."
    report.add_table("fine_tuning_seeds", caption, summary.reset_index())


def _fit_seeds(context: Context, encoder: Encoder) -> Iterator[ModelId]:
    from creak_training.studies.defects.tuning import SEEDS, fine_tune  # loads torch

    experiment, spec = context.experiment, encoder.spec
    checkpoint, weights_key = encoder.load_checkpoint()
    windows = [
        np.array([*spec.prefix, *ids[: spec.budget].tolist(), *spec.suffix], dtype=np.int64)
        for ids in context.get_tokens(encoder)
    ]
    for seed in SEEDS:
        model = ModelId("fine-tuning run", encoder.label, f"seed {seed}")
        results = experiment.results[model] = []
        for trial in tqdm(experiment.trials, str(model), disable=None):
            labels = trial.train_labels, trial.validation_labels
            inputs = trial.partition_rows(windows), *labels, seed
            run_tuning = partial(fine_tune, checkpoint, *inputs, experiment.compute.device)
            run = experiment.cache.get_or_compute(("fine-tuned", weights_key, *inputs), run_tuning)
            details = {"epoch": int(run["epoch"]), "seconds": float(run["seconds"])}
            results.append(create_result(trial.validation_labels, run, **details))
        yield model
