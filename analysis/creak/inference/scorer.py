"""Score the units of one file with a bundle."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from creak.core.file_history import FileHistory
from creak.core.units import Kind, Unit
from creak.encoding.spec import read_spec
from creak.inference.attribution import FeatureAttribution, compute_attributions
from creak.inference.bundle import SCORED_RULES, Bundle
from creak.inference.classifier import (
    LoadedClassifier,
    Matrix,
    Scores,
    build_fusion_input,
    fuse_scores,
)
from creak.inference.features import FeatureReader, find_main_class
from creak.inference.manifest import Head

if TYPE_CHECKING:
    from creak.encoding.embedder import Embedder

ScoreFilter = Mapping[str, Callable[[Unit], bool]]  # the rules to score, and the units for each
ALL_SCORES: ScoreFilter = dict.fromkeys(chain(*SCORED_RULES.values()), lambda _: True)


class Scorer:
    """Thread-safe, and loads models lazily. `use_cache` stores a transformer's vectors on disk."""

    def __init__(self, bundle: Bundle, use_cache: bool = True) -> None:
        self.bundle = bundle
        self._use_cache = use_cache
        has_fusion = any(head.fusion for head in bundle.manifest.heads)
        self.has_transformer = has_fusion and read_spec(bundle.directory).kind == "transformer"
        self._head_groups: dict[tuple[Kind, bool], _HeadGroup] = {}

    def score_units(
        self,
        units: Sequence[Unit],
        token_ids: Sequence[NDArray[Any]],
        history: FileHistory | None,
        use_transformer: bool = True,
        check_cancelled: Callable[[], None] | None = None,
        score_filter: ScoreFilter = ALL_SCORES,
    ) -> list[dict[str, float]]:
        """Return each unit's scores by rule. `units` must be all the units of one file.

        `check_cancelled` is called while a transformer runs, and may raise.
        """
        scores: list[dict[str, float]] = [{} for _ in units]
        vectors: dict[int, Matrix] = {}

        def get_vectors(indices: Sequence[int]) -> Matrix:
            if missing := [index for index in indices if index not in vectors]:
                manifest, ids = self.bundle.manifest, [token_ids[index] for index in missing]
                attention = np.array(manifest.attention, np.float32) if manifest.attention else None
                embedded = self._embedder.embed(ids, manifest.strategy, attention, check_cancelled)
                vectors.update(zip(missing, embedded, strict=True))
            return np.array([vectors[index] for index in indices])

        for model, indices, matrix in self._build_batches(units, history, score_filter):
            use_fusion = model.head.fusion and (use_transformer or not self.has_transformer)
            predictions = model.predict_scores(matrix, get_vectors(indices) if use_fusion else None)
            for index, score in zip(indices, predictions.tolist(), strict=True):
                scores[index][model.head.rule] = score
        return scores

    def attribute_scores(
        self,
        units: Sequence[Unit],
        indices: Sequence[int],
        rule: str,
        history: FileHistory | None,
        include_negative: bool = False,
    ) -> list[list[FeatureAttribution]]:
        """Return the attributions of the `rule` score for each of `indices`, strongest first."""
        results: dict[int, list[FeatureAttribution]] = {}
        main_class = find_main_class(units, history.class_name) if history else None
        for kind, rules in SCORED_RULES.items():
            selected = [index for index in indices if units[index].kind == kind]
            if selected and rule in rules:
                group = self._get_head_group(kind, history)
                model = group.heads[rule]
                features = model.select_features(group.build_matrix(units, selected, history))
                main_row = selected.index(main_class) if main_class in selected else None
                attributions = compute_attributions(
                    model.head, model.classifier, features, history, include_negative, main_row
                )
                results.update(zip(selected, attributions, strict=True))
        return [results.get(index, []) for index in indices]

    def _build_batches(
        self, units: Sequence[Unit], history: FileHistory | None, score_filter: ScoreFilter
    ) -> Iterator[tuple["LoadedHead", list[int], Matrix]]:
        """Yield each head that has units to score, with their indices and feature matrix."""
        for kind, rules in SCORED_RULES.items():
            kind_indices = [index for index, unit in enumerate(units) if unit.kind == kind]
            selected = {
                rule: [index for index in kind_indices if score_filter[rule](units[index])]
                for rule in rules
                if rule in score_filter
            }
            rows = {index: row for row, index in enumerate(sorted({*chain(*selected.values())}))}
            if not rows:
                continue
            group = self._get_head_group(kind, history)
            matrix = group.build_matrix(units, list(rows), history)
            for rule, indices in selected.items():
                if len(indices) == len(rows):
                    yield group.heads[rule], indices, matrix
                elif indices:
                    yield group.heads[rule], indices, matrix[[rows[index] for index in indices]]

    def _get_head_group(self, kind: Kind, history: FileHistory | None) -> "_HeadGroup":
        key = kind, history is not None
        if key not in self._head_groups:
            self._head_groups[key] = _HeadGroup(self.bundle, *key)
        return self._head_groups[key]

    @cached_property
    def _embedder(self) -> "Embedder":
        from creak.encoding.embedder import open_embedder

        return open_embedder(self.bundle.directory, self._use_cache)


class _HeadGroup:
    """The heads for one kind of unit, which share a feature matrix."""

    def __init__(self, bundle: Bundle, kind: Kind, with_history: bool) -> None:
        heads = [bundle.get_head(rule, kind, with_history) for rule in SCORED_RULES[kind]]
        names = dict.fromkeys(feature for head in heads for feature in head.features)
        self._reader = FeatureReader(kind, list(names))
        self.heads = {head.rule: LoadedHead(bundle, head, self._reader.names) for head in heads}

    def build_matrix(
        self, units: Sequence[Unit], indices: Sequence[int], history: FileHistory | None
    ) -> Matrix:
        return np.array(self._reader.read_rows(units, indices, history), np.float32)


class LoadedHead:
    """A head with its classifiers, for matrices whose columns are `names`."""

    def __init__(self, bundle: Bundle, head: Head, names: Sequence[str]) -> None:
        self.head = head
        self.classifier = LoadedClassifier(bundle.directory, head.classifier, len(head.features))
        self._columns = np.array([names.index(feature) for feature in head.features])
        if fusion := head.fusion:
            width = read_spec(bundle.directory).dimensions
            width += len(head.features) if fusion.mode == "early" else 0
            self._fusion_classifier = LoadedClassifier(bundle.directory, fusion.classifier, width)

    def select_features(self, matrix: Matrix) -> Matrix:
        return matrix.take(self._columns, axis=1)

    def predict_scores(self, matrix: Matrix, vectors: Matrix | None) -> Scores:
        features, fusion = self.select_features(matrix), self.head.fusion
        scores = self.classifier.predict_probabilities(features)
        if fusion is None or vectors is None:
            return scores
        fusion_input = build_fusion_input(fusion.mode, features, vectors)
        code_scores = self._fusion_classifier.predict_probabilities(fusion_input)
        return fuse_scores(scores, code_scores, fusion.weight)
