"""The features that heads read: the metrics of a unit and of its class, and its file's history.

The prefix of a feature's name gives its source: `loc`, `class.loc` or `history.age_days`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from creak.core.file_history import FileHistory
from creak.core.units import Kind, Unit
from creak.history.features import FEATURES as HISTORY_FEATURES
from creak.history.features import HISTORY_VERSION
from creak.inference.context import CONTEXT_FEATURES
from creak.java.metrics import DEFINITIONS_VERSION, METRICS

DEFINITIONS = f"metrics {DEFINITIONS_VERSION}, history {HISTORY_VERSION}"
HISTORY = "history."
_CLASS_PREFIX = "class."

Row = tuple[float, ...]


class Feature(NamedTuple):
    group: str  # features of a group are attributed together
    label: str


@cache
def get_feature_definitions(kind: Kind) -> Mapping[str, Feature]:
    """Return every feature that a head for `kind` may read."""
    metrics = [metric for metric in METRICS if kind in metric.kinds]
    features = {metric.name: Feature(metric.group, metric.label) for metric in metrics}
    for name, context in CONTEXT_FEATURES.items():
        features[name] = Feature(context.group, context.label)
    if kind == "method":
        for metric in METRICS:
            if "class" in metric.kinds:
                label = f"{metric.label} in its class"
                features[_CLASS_PREFIX + metric.name] = Feature("its class", label)
    for name, feature in HISTORY_FEATURES.items():
        features[HISTORY + name] = Feature(feature.group, feature.label)
    return features


class FeatureReader:
    """Reads a fixed set of features from units of one kind, as rows in the order of `names`."""

    def __init__(self, kind: Kind, names: Sequence[str]) -> None:
        unit_names = [name for name in names if not name.startswith((_CLASS_PREFIX, HISTORY))]
        context_names = [name for name in unit_names if name in CONTEXT_FEATURES]
        unit_names = [name for name in unit_names if name not in CONTEXT_FEATURES]
        class_names = [name for name in names if name.startswith(_CLASS_PREFIX)]
        history_names = [name for name in names if name.startswith(HISTORY)]
        self.names = (*unit_names, *context_names, *class_names, *history_names)
        self._context = [CONTEXT_FEATURES[name].measure for name in context_names]
        self._kind = kind
        self._get_row = _create_getter(unit_names)
        class_keys = [name.removeprefix(_CLASS_PREFIX) for name in class_names]
        self._get_class_row = _create_getter(class_keys)
        self._default_class_row = (0.0,) * len(class_names)
        history_keys = [name.removeprefix(HISTORY) for name in history_names]
        self._history_keys = [(key, is_scaled_by_share(key)) for key in history_keys]

    def read_rows(
        self, units: Sequence[Unit], indices: Sequence[int], history: FileHistory | None
    ) -> list[Row]:
        """Return a row for each of `indices`. `history` may be None if no feature reads it."""
        if self._kind == "class":
            shares = compute_class_shares(units)
            suffixes = [self._read_history_row(history, shares[index]) for index in indices]
        else:
            history_row = self._read_history_row(history, 1.0)
            parents = [units[index].parent for index in indices]
            rows = {key: self._read_class_row(units, key) + history_row for key in set(parents)}
            suffixes = [rows[parent] for parent in parents]
        columns = [measure(units) for measure in self._context]
        return [
            (*self._get_row(units[index].metrics), *[column[index] for column in columns], *suffix)
            for index, suffix in zip(indices, suffixes, strict=True)
        ]

    def _read_history_row(self, history: FileHistory | None, share: float) -> Row:
        if history is None:
            return ()
        values = history.features
        return tuple([values[key] * (share if scaled else 1) for key, scaled in self._history_keys])

    def _read_class_row(self, units: Sequence[Unit], parent: int | None) -> Row:
        while parent is not None and units[parent].kind != "class":
            parent = units[parent].parent
        if parent is None:
            return self._default_class_row
        return self._get_class_row(units[parent].metrics)


def compute_class_shares(units: Sequence[Unit]) -> dict[int, float]:
    """Return each class's size relative to the largest in its file, by index.

    Git history is per file. Unscaled, a small nested class would inherit all of the file's fixes.
    """
    sizes = {i: unit.metrics["loc"] for i, unit in enumerate(units) if unit.kind == "class"}
    largest = max(sizes.values(), default=0) or 1
    return {index: size / largest for index, size in sizes.items()}


def find_main_class(units: Sequence[Unit], class_name: str) -> int | None:
    """Return the index of the top-level class named `class_name`, or else of the largest one."""
    ranks = {
        index: (unit.name == class_name, unit.metrics["loc"])
        for index, unit in enumerate(units)
        if unit.kind == "class" and unit.parent is None
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def is_scaled_by_share(history_feature: str) -> bool:
    """Whether the feature measures activity, which is scaled by `compute_class_shares`."""
    return HISTORY_FEATURES[history_feature].direction > 0


def _create_getter(names: Sequence[str]) -> Callable[[Mapping[str, float]], Row]:
    if len(names) > 1:  # with one name, `itemgetter` returns no tuple
        return itemgetter(*names)
    return lambda metrics: tuple(metrics[name] for name in names)
