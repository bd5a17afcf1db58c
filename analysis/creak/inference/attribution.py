"""Attribute a score by ablation: replace each group of features with its typical values."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from creak.core.file_history import FileHistory
from creak.core.units import Kind
from creak.inference.classifier import LoadedClassifier, Matrix
from creak.inference.feature_text import format_comparison
from creak.inference.features import HISTORY, get_feature_definitions
from creak.inference.manifest import Head

_MIN_EFFECT = 0.001


@dataclass(frozen=True, slots=True)
class FeatureAttribution:
    """The effect of a feature group on a score, described by its strongest feature."""

    group: str
    feature: str
    label: str
    value: float
    typical: float
    effect: float  # the score minus the score with typical values for the whole group
    phrase: str  # such as "complexity 212 (typical: 11)"


def compute_attributions(
    head: Head,
    classifier: LoadedClassifier,
    features: Matrix,
    history: FileHistory | None,
    include_negative: bool,
    main_class_row: int | None,
) -> list[list[FeatureAttribution]]:
    """Return each row's attributions, strongest first. The encoder's part is not attributed.

    History is attributed to "its file" in every row but `main_class_row`.
    """
    groups, masks = _build_masks(head.kind, head.features)
    typical = np.array([head.typical[name] for name in head.features], np.float32)
    variants = np.where(masks, typical, features[:, None, :]).reshape(-1, len(typical))
    scores = classifier.predict_probabilities(variants).reshape(len(features), -1)

    def describe_feature(row: int, name: str, value: float, effect: float) -> FeatureAttribution:
        group, label = get_feature_definitions(head.kind)[name]
        if history and name.startswith(HISTORY):
            phrase = history.format_reason(group, name_file=row != main_class_row)
        else:
            phrase = format_comparison(label, value, head.typical[name])
        return FeatureAttribution(
            group=group,
            feature=name,
            label=label,
            value=value,
            typical=head.typical[name],
            effect=effect,
            phrase=phrase,
        )

    results = []
    rows = zip(features.tolist(), (scores[:, :1] - scores).tolist(), strict=True)
    for row, (values, effects) in enumerate(rows):
        group_effects, feature_effects = effects[1 : 1 + len(groups)], effects[1 + len(groups) :]
        attributions = []
        for columns, effect in zip(groups, group_effects, strict=True):
            if (abs(effect) if include_negative else effect) >= _MIN_EFFECT:
                atypical = [column for column in columns if values[column] != typical[column]]
                column = (max if effect > 0 else min)(atypical, key=feature_effects.__getitem__)
                name = head.features[column]
                attributions.append(describe_feature(row, name, values[column], effect))
        results.append(sorted(attributions, key=lambda attribution: -abs(attribution.effect)))
    return results


@cache
def _build_masks(kind: Kind, names: tuple[str, ...]) -> tuple[list[list[int]], NDArray[np.bool_]]:
    """Return each group's columns, and masks for no feature, each group and each feature."""
    groups: dict[tuple[bool, str], list[int]] = {}
    for column, name in enumerate(names):
        key = name.startswith(HISTORY), get_feature_definitions(kind)[name].group
        groups.setdefault(key, []).append(column)
    feature_masks = np.eye(len(names), dtype=bool)
    group_masks = [feature_masks[columns].any(axis=0) for columns in groups.values()]
    masks = np.vstack([np.zeros(len(names), bool), *group_masks, feature_masks])
    return list(groups.values()), masks
