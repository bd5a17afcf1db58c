"""Every model's results on every split. Only `get_scores` reads test labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from tqdm import tqdm

from creak.api import CreakError
from creak_training.datasets.releases import Split
from creak_training.stats.measures import compute_mcc
from creak_training.studies.defects.classifiers import Classifier, predict_probabilities
from creak_training.studies.defects.population import Population
from creak_training.studies.defects.results import (
    MEASURES,
    TrialResult,
    compute_measures,
    create_result,
)
from creak_training.util.disk_cache import Array, DiskCache
from creak_training.util.parallel import Compute

ALL, LABELED = SCOPES = ("all classes", "labelled only")
T = TypeVar("T")


class ModelId(NamedTuple):
    family: str
    encoder: str  # "" for a model that reads no code
    variant: str

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


class Trial(NamedTuple):
    """One split of one scope, as row indices into the population. Holds no test labels."""

    scope: str
    split: str
    train: Array
    validation: Array
    test: Array
    train_labels: Array
    validation_labels: Array

    @property
    def partitions(self) -> tuple[Array, Array, Array]:
        return self.train, self.validation, self.test

    def partition_array(self, array: Array) -> list[Array]:
        return [array[partition] for partition in self.partitions]

    def partition_rows(self, rows: Sequence[T]) -> list[list[T]]:
        return [[rows[index] for index in partition] for partition in self.partitions]


def create_trials(
    classes: pd.DataFrame, splits: Sequence[Split], scopes: Sequence[str]
) -> Iterator[Trial]:
    defective = classes["defective"].to_numpy(bool)
    for scope in scopes:
        releases = classes["release"].where(classes["labelled"] | (scope == ALL))
        for split in splits:
            partitions = []
            for names in (split.training, [split.validation], [split.test]):
                partitions.append(np.flatnonzero(releases.isin(names)))
                if len(set(defective[partitions[-1]])) < 2:
                    raise CreakError(f"{names[0]} ({scope}) needs both defective and clean classes")
            train, validation, test = partitions
            yield Trial(
                scope=scope,
                split=split.name,
                train=train,
                validation=validation,
                test=test,
                train_labels=defective[train],
                validation_labels=defective[validation],
            )


@dataclass
class Experiment:
    population: Population
    trials: Sequence[Trial]
    cache: DiskCache
    compute: Compute
    results: dict[ModelId, list[TrialResult]] = field(default_factory=dict)  # one per trial
    repeats: dict[ModelId, list[ModelId]] = field(default_factory=dict)  # runs to average
    _scores: dict[ModelId, list[dict[str, object]]] = field(default_factory=dict)

    @property
    def used_mask(self) -> Array:
        """For each class, whether any trial uses it."""
        rows = np.concatenate([np.concatenate(trial.partitions) for trial in self.trials])
        return np.isin(np.arange(len(self.population.classes)), rows)

    def fit_model(self, model: ModelId, classifier: Classifier, features: Array) -> ModelId:
        """Fit `model` once per trial. `features` has one row per class of the population."""
        if model not in self.results:
            jobs = ((trial.train_labels, *trial.partition_array(features)) for trial in self.trials)
            outputs = self.compute.map(partial(predict_probabilities, classifier, self.cache), jobs)
            progress = tqdm(outputs, str(model), len(self.trials), leave=False, disable=None)
            self.results[model] = [
                create_result(trial.validation_labels, probabilities)
                for trial, probabilities in zip(self.trials, progress, strict=True)
            ]
        return model

    def get_scores(self) -> pd.DataFrame:
        """Return the test measures, with one row per model and trial."""
        for model in self.results.keys() - self._scores.keys():
            self._scores[model] = list(self._compute_scores(model))
        tables = [pd.DataFrame(row for model in self.results for row in self._scores[model])]
        for model, runs in self.repeats.items():
            rows = pd.DataFrame(row for run in runs for row in self._scores[run])
            means = rows.groupby(["scope", "split"], sort=False)[MEASURES].mean()
            tables.append(means.reset_index().assign(**model._asdict()))
        return pd.concat(tables, ignore_index=True)

    def _compute_scores(self, model: ModelId) -> Iterator[dict[str, object]]:
        defective = self.population.classes["defective"].to_numpy(bool)
        labeled = self.population.classes["labelled"].to_numpy(bool)
        for trial, result in zip(self.trials, self.results[model], strict=True):
            labels, is_labeled = defective[trial.test], labeled[trial.test]
            threshold = result.choice.threshold
            labeled_mcc = compute_mcc(labels[is_labeled], result.test[is_labeled] >= threshold)
            yield {
                "scope": trial.scope,
                "split": trial.split,
                **model._asdict(),
                **compute_measures(labels, result.test, threshold),
                "MCC among labelled": float(labeled_mcc),
                "threshold": threshold,
                "validation MCC": result.choice.mcc,
                **result.details,
            }
