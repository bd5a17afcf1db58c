"""The run time of each stage, on the split that the paper timed."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from statistics import median

import numpy as np
import pandas as pd

from creak.encoding.spec import Strategy
from creak.encoding.strategies import pool_vectors, split_windows
from creak_training.encoders.backends import load_encoder, select_device
from creak_training.studies.defects import classifiers, paper
from creak_training.studies.defects.baselines import SELECTED, fit_metric_models
from creak_training.studies.defects.classifiers import CLASSIFIERS, LINEAR, Classifier
from creak_training.studies.defects.context import Context
from creak_training.studies.defects.experiment import Trial
from creak_training.studies.defects.frozen import FIRST, fit_attention, fit_frozen
from creak_training.studies.defects.results import fit_late_fusion, select_threshold
from creak_training.studies.encoder import Encoder
from creak_training.util.disk_cache import Array

_SPLIT = "lucene-1"
_SAMPLE_SIZES = {"cpu": 24, "cuda": 1024}
Cost = tuple[str, float, float]  # stage, seconds, and milliseconds per test class


def report_cost(context: Context) -> None:
    experiment = context.experiment
    trials = experiment.trials
    index = next((index for index, trial in enumerate(trials) if trial.split == _SPLIT), 0)
    trial, metrics = trials[index], experiment.population.metrics.to_numpy()
    rows = [("", *_time_classifier(name, name, metrics, trial)) for name in CLASSIFIERS]
    for encoder in context.encoders:
        rows += [(encoder.label, *cost) for cost in _time_stages(context, encoder, index)]
    table = pd.DataFrame(rows, columns=["encoder", "stage", "seconds", "test ms per class"])
    context.report.add_heading("Cost")
    context.report.add_table(
        "cost",
        f"On {trial.split}, {trial.scope} ({sum(map(len, trial.partitions)):,} classes), with "
        "nothing cached: the median of three runs after a warm-up, in CPU seconds, or in elapsed "
        "seconds on a GPU. Encoding is timed on a sample of windows and scaled by tokens. The "
        f"paper timed {_SPLIT} with a GPU.",
        table.assign(**{"paper's seconds": table["stage"].map(paper.COST)}),
    )


def read_clock(device: str) -> float:
    """Return CPU time, which is independent of load, or wall-clock time for a GPU."""
    return time.process_time() if device == "cpu" else time.perf_counter()


def _time_call(function: Callable[[], object], device: str = "cpu") -> float:
    durations = []
    for _ in range(4):
        start_time = read_clock(device)
        function()
        durations.append(read_clock(device) - start_time)
    return median(durations[1:])


def _time_classifier(stage: str, classifier: Classifier, features: Array, trial: Trial) -> Cost:
    train, validation, test = trial.partition_array(features)
    model = classifiers.create_pipeline(classifier, trial.train_labels)

    def fit_model() -> None:
        scores = model.fit(train, trial.train_labels).predict_proba(validation)[:, 1]
        select_threshold(trial.validation_labels, scores)

    fit_seconds = _time_call(fit_model)
    test_seconds = _time_call(partial(model.predict_proba, test))
    return stage, fit_seconds, 1000 * test_seconds / len(test)


def _time_stages(context: Context, encoder: Encoder, index: int) -> Iterator[Cost]:
    experiment = context.experiment
    trial = experiment.trials[index]
    yield from _time_encoding(context, encoder, trial)
    embeddings = context.get_embeddings(encoder)
    vectors = embeddings.get_vectors(FIRST)
    yield _time_classifier("frozen classifier", LINEAR, vectors, trial)
    fused_features = np.hstack([vectors, experiment.population.metrics.to_numpy()])
    yield _time_classifier("early fusion", LINEAR, fused_features, trial)
    fit_metric_models(experiment)
    models = SELECTED, fit_frozen(context, encoder, FIRST)
    members = (experiment.results[model][index] for model in models)
    fuse_results = partial(fit_late_fusion, trial.validation_labels, *members)
    yield "late fusion", _time_call(fuse_results), np.nan
    if any(strategy.startswith("chunk-") for strategy in context.strategies):
        partitions = trial.partition_rows(embeddings.get_chunks())
        units = list(chain(*partitions))
        seconds = _time_call(lambda: [pool_vectors(unit, "chunk-mean") for unit in units])
        yield "chunk pooling", seconds, np.nan
        yield "chunk attention", _time_call(partial(fit_attention, trial, partitions)), np.nan
    if run_seconds := [
        float(results[index].details["seconds"])
        for model, results in experiment.results.items()
        if model[:2] == ("fine-tuning run", encoder.label)
    ]:
        yield "fine-tuning", median(run_seconds), np.nan


def _time_encoding(context: Context, encoder: Encoder, trial: Trial) -> Iterator[Cost]:
    device = select_device(encoder.directory, encoder.compute.device)
    model, tokens = load_encoder(encoder.directory, device), context.get_tokens(encoder)
    stages: dict[str, Strategy] = {"first-window extraction": FIRST, "chunk encoding": "chunk-mean"}
    for stage, strategy in stages.items():
        windows = [split_windows(ids, strategy, encoder.spec.budget) for ids in tokens]
        train, validation, test = (list(chain(*rows)) for rows in trial.partition_rows(windows))
        sample = test[:: max(1, len(test) // _SAMPLE_SIZES[device])]
        token_seconds = _time_call(partial(model.encode, sample), device) / sum(map(len, sample))
        seconds = token_seconds * sum(map(len, train + validation + test))
        yield stage, seconds, 1000 * token_seconds * sum(map(len, test)) / len(trial.test)
