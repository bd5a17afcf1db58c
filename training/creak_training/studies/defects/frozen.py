"""RQ3: the six strategies for encoding a long class with a frozen encoder, and comments."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, permutations

import numpy as np
import pandas as pd
from scipy import stats

from creak.encoding.spec import Strategy
from creak.encoding.strategies import Vectors
from creak_training.studies.defects.classifiers import LINEAR
from creak_training.studies.defects.context import Context
from creak_training.studies.defects.experiment import ModelId, Trial
from creak_training.studies.defects.results import create_result
from creak_training.studies.encoder import Encoder
from creak_training.util.disk_cache import Array, Arrays

FIRST: Strategy = "first-window"
ATTENTION: Strategy = "chunk-attention"
DIAGNOSTICS = ["entropy", "effective chunks", "top chunk", "cosine with chunk-mean"]


def fit_frozen(context: Context, encoder: Encoder, strategy: Strategy) -> ModelId:
    experiment, model = context.experiment, ModelId("frozen", encoder.label, strategy)
    if model in experiment.results:
        return model
    embeddings = context.get_embeddings(encoder)
    if strategy != ATTENTION:
        return experiment.fit_model(model, LINEAR, embeddings.get_vectors(strategy))
    chunks = embeddings.get_chunks()
    results = experiment.results[model] = []
    for trial in experiment.trials:
        partitions = trial.partition_rows(chunks)
        inputs = (ATTENTION, partitions, trial.train_labels, trial.validation_labels)
        fitted = experiment.cache.get_or_compute(inputs, partial(fit_attention, trial, partitions))
        medians = dict(zip(DIAGNOSTICS, fitted["diagnostics"].tolist(), strict=True))
        results.append(create_result(trial.validation_labels, fitted, **medians))
    return model


def fit_attention(trial: Trial, partitions: Sequence[Sequence[Vectors]]) -> Arrays:
    from creak_training.encoders.attention import fit_chunk_attention  # loads torch

    train, validation, test = partitions
    model = fit_chunk_attention(train, trial.train_labels, validation, trial.validation_labels)
    long_units = [unit for unit in (*validation, *test) if len(unit) > 1]
    rows = list(map(compute_diagnostics, long_units, model.compute_weights(long_units)))
    return {
        "validation": model.predict_probabilities(validation),
        "test": model.predict_probabilities(test),
        "diagnostics": np.median(rows, axis=0) if rows else np.full(len(DIAGNOSTICS), np.nan),
    }


def compute_diagnostics(chunks: Vectors, weights: Vectors) -> Array:
    """Return the `DIAGNOSTICS` of one class with at least two chunks."""
    entropy = stats.entropy(weights)
    attended, mean = weights.astype(float) @ chunks, chunks.mean(axis=0, dtype=float)
    cosine = attended @ mean / (np.linalg.norm(attended) * np.linalg.norm(mean))
    return np.array([entropy / np.log(len(weights)), np.exp(entropy), weights.argmax() + 1, cosine])


def report_frozen(context: Context) -> None:
    models, pairs = [], []
    for encoder in context.encoders:
        lengths = np.array([[len(ids)] for ids in context.get_tokens(encoder)], dtype=float)
        control = ModelId("control", encoder.label, "tokens only")
        context.experiment.fit_model(control, LINEAR, lengths)
        ids = {strategy: fit_frozen(context, encoder, strategy) for strategy in context.strategies}
        models += [control, *ids.values()]
        for strategy, baseline in permutations(ids, 2):
            if baseline == FIRST or (strategy == ATTENTION and baseline.startswith("chunk-")):
                pairs.append((ids[strategy], ids[baseline]))
    context.report.add_heading("RQ3: reading long classes")
    context.report_mean_mcc("frozen", "Mean test MCC from the code alone.", models)
    context.report_comparisons("frozen_tests", pairs)
    if ATTENTION in context.strategies:
        scores = context.experiment.get_scores()
        scores = scores[(scores["family"] == "frozen") & (scores["variant"] == ATTENTION)]
        groups = scores.groupby(["encoder", "scope"], sort=False)
        context.report.add_table(
            "attention",
            "What attention learned, on validation and test classes of two chunks or more: the "
            "median over the splits of each split's median. An entropy of 1 is uniform. The paper "
            "has 0.996 to 0.999, and a cosine of at least 0.999998.",
            groups[DIAGNOSTICS].median().reset_index(),
            digits=6,
        )


def report_comments(context: Context) -> None:
    pairs, lengths = [], []
    for encoder in context.encoders:
        baseline = fit_frozen(context, encoder, FIRST)
        vectors = context.embed_classes(encoder, [FIRST], keep_comments=True).get_vectors(FIRST)
        model = ModelId("comments kept", encoder.label, FIRST)
        pairs.append((context.experiment.fit_model(model, LINEAR, vectors), baseline))
        for condition, keep_comments in {"removed": False, "kept": True}.items():
            counts = np.array([len(ids) for ids in context.get_tokens(encoder, keep_comments)])
            overflow = 100 * np.mean(counts > encoder.spec.budget)
            lengths.append((encoder.label, condition, counts.mean(), overflow))
    table = pd.DataFrame(lengths, columns=["tokenizer", "comments", "mean tokens", "overflow %"])
    context.report.add_heading("Sensitivity: comments kept")
    caption = "Input lengths. In the paper, comments raise CodeBERT's overflow from 50.7% to 57.1%."
    context.report.add_table("comments_coverage", caption, table, digits=1)
    context.report_mean_mcc("comments", "Mean test MCC.", list(chain(*pairs)))
    context.report_comparisons("comments_tests", pairs)
