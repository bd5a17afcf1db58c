"""Fit and evaluate every head on the public data, for `export` and `evaluate`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from creak.api import CreakError, Kind
from creak.inference.bundle import Bundle
from creak_training.datasets import corpus, jira, mlcq, promise, schema
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import LabelLoader
from creak_training.datasets.releases import get_releases, get_study_splits
from creak_training.datasets.source_files import open_repository
from creak_training.encoders.vectors import Encoding
from creak_training.evaluation.agreement import evaluate_metric_agreement
from creak_training.evaluation.exemptions import add_exemptions
from creak_training.evaluation.pmd import PmdReport
from creak_training.evaluation.sections import Section
from creak_training.evaluation.smells import evaluate_smell_head
from creak_training.evaluation.splits import evaluate_splits
from creak_training.export.heads import ExportedHead, export_head
from creak_training.models import defects, smells
from creak_training.models.cross_validation import Folds, train_head
from creak_training.models.spec import Examples, ModelSpec
from creak_training.pipelines.risk_heads import JIRA, RiskTask, add_compared_scores, select_examples
from creak_training.util.parallel import Compute

# Only these columns and a spec's features are sent to the workers.
_SMELL_COLUMNS = [
    *schema.EXAMPLE_COLUMNS,
    *schema.REVIEW_COLUMNS,
    "path",
    "loc",
    "severe",
    "exempt",
]
_REPOSITORIES_WITH_LIMIT = 4  # a run with a row limit reads only this many of the corpus


class _SmellTask(NamedTuple):
    spec: ModelSpec
    examples: Examples
    draws: list[Folds]
    peers: dict[str, set[int]]  # sample ids reported by each peer tool

    def run(self, seed: int) -> tuple[ExportedHead, dict[str, Section]]:
        with threadpool_limits(1):  # a fixed summation order makes the bundle independent of --jobs
            head, held_out = train_head(self.spec, self.examples, self.draws, seed)
        section = evaluate_smell_head(self.spec, held_out, self.peers)
        return export_head(head, self.examples), {self.spec.name: section}


@dataclass(frozen=True)
class TrainingPipeline:
    data: DataDirectory
    encoding: Encoding
    compute: Compute
    seed: int = 0
    limit: int | None = None  # maximum row count for each head
    pmd: Path | None = None  # PMD's launcher
    compared: Bundle | None = None  # its risk heads are scored on the corpus's test split

    def run(self) -> tuple[list[ExportedHead], dict[str, Section]]:
        """Fit every head, and compute its held-out scores."""
        self._require_corpus()
        smell_tasks = list(self._create_smell_tasks())  # first, so an invalid --pmd fails early
        tasks = [*self._create_risk_tasks(), *smell_tasks]
        results = self.compute.map(methodcaller("run", self.seed), tasks)
        heads = []
        evaluation: dict[str, Section] = {}
        for head, sections in tqdm(results, "Fitting", len(tasks), leave=False, disable=None):
            heads.append(head)
            evaluation |= sections
        if self.limit is None:  # a sample has too few rows per release
            spec = defects.CLASS_HISTORY_SPEC
            table = defects.build_class_table(self._promise_classes)
            examples = self._build_examples(table.dropna(subset=list(spec.features)))
            evaluation["splits"] = evaluate_splits(spec, examples, get_study_splits(), self.seed)
            evaluation["agreement"] = evaluate_metric_agreement(self.data, self._promise_classes)
        return heads, evaluation

    def fit_attention(self) -> "TrainingPipeline":
        """Return a copy with chunk attention, fitted on PROMISE projects that are not in JIRA."""
        from creak_training.encoders.attention import fit_chunk_attention

        projects = [release.project for release in get_releases("jira")]
        is_scored = self._promise_classes["project"].isin(projects)
        table = self._sample_rows(self._promise_classes[~is_scored])
        is_validation = table["project"] == table["project"].iloc[-1]
        if min(table["label"][rows].nunique() for rows in (is_validation, ~is_validation)) < 2:
            raise CreakError("chunk attention needs both labels in each split: increase --limit")
        embed = partial(self.encoding.compute_embeddings, cache=self.data.encoder_cache)
        training, validation = (
            (embed(part["code"], compute=self.compute).get_chunks(), part["label"])
            for part in (table[~is_validation], table[is_validation])
        )
        attention = tuple(fit_chunk_attention(*training, *validation, self.seed).attention.tolist())
        return replace(self, encoding=replace(self.encoding, attention=attention))

    @property
    def development_repositories(self) -> Sequence[corpus.CorpusRepository]:
        count = None if self.limit is None else _REPOSITORIES_WITH_LIMIT
        return corpus.get_repositories("development")[:count]

    @property
    def test_repositories(self) -> Sequence[corpus.CorpusRepository]:
        """A run with a row limit is a trial, so it leaves the test split unread."""
        return corpus.get_repositories("test") if self.limit is None else ()

    def load_risk_examples(self) -> dict[Kind, Examples]:
        """Return the training examples of the risk heads: the development split and JIRA."""
        loader = LabelLoader(self.data, self.compute)
        jira_units = jira.load_units(loader, get_releases("jira"))
        corpus_units = corpus.load_units(loader, self.development_repositories)
        examples = {}
        for kind in list(jira_units):
            tables = [corpus_units.pop(kind), jira_units.pop(kind).assign(split=JIRA)]
            tables = [defects.build_table(kind, table, self.seed) for table in tables]
            tables[1]["weight"] *= defects.JIRA_RELEASE_WEIGHT
            samples = [self._sample_rows(table, len(tables)) for table in tables]
            examples[kind] = self._build_examples(pd.concat(samples, ignore_index=True))
        return examples

    def _require_corpus(self) -> None:
        """Fail early: loading a corpus that has not been mined would take up to an hour."""
        entries = [*self.development_repositories, *self.test_repositories]
        is_fetched = all(self.data.get_repository_path(entry.name).exists() for entry in entries)
        if not (is_fetched and any(self.data.get_cache_path("labels").iterdir())):
            raise CreakError(
                f"{self.data.root} has no mined corpus: run `creak-train data --corpus` first"
            )

    def _create_risk_tasks(self) -> Iterator[RiskTask]:
        training, test = self.load_risk_examples(), {}
        if self.test_repositories:
            units = corpus.load_units(LabelLoader(self.data, self.compute), self.test_repositories)
            test = {kind: self._build_examples(table) for kind, table in units.items()}
        compared_name = self.compared.manifest.name if self.compared else ""
        for spec in defects.SPECS:
            test_examples = self._select_test_examples(spec, test[spec.kind]) if test else None
            yield RiskTask(
                spec, select_examples(spec, training[spec.kind]), test_examples, compared_name
            )

    def _select_test_examples(self, spec: ModelSpec, test: Examples) -> Examples:
        if bundle := self.compared:
            vectors = None
            if bundle.get_head(spec.rule, spec.kind, spec.with_history).fusion:
                pipeline = replace(self, encoding=Encoding.from_bundle(bundle))
                vectors = pipeline._build_examples(test.table).vectors
            test = replace(test, table=add_compared_scores(spec, test.table, bundle, vectors))
        return select_examples(spec, test)

    def _create_smell_tasks(self) -> Iterator[_SmellTask]:
        [release] = get_releases("mlcq")
        pmd = PmdReport.load(self.pmd, self.data, release) if self.pmd else None
        samples = mlcq.load_units(LabelLoader(self.data, self.compute), [release])
        reviews = mlcq.read_reviews(self.data)
        tables = {
            spec.rule: self._sample_rows(smells.build_smell_table(spec, samples, reviews))
            for spec in smells.SPECS
        }
        by_rule = add_exemptions(open_repository(self.data, release), tables)
        for spec in smells.SPECS:
            examples = self._build_examples(by_rule[spec.rule])
            peers = pmd.find_reported_samples(spec.rule, examples.table) if pmd else {}
            draws = smells.draw_smell_folds(examples.table, self.seed)
            columns = examples.table.columns.intersection([*_SMELL_COLUMNS, *spec.features])
            yield _SmellTask(spec, replace(examples, table=examples.table[columns]), draws, peers)

    @cached_property
    def _promise_classes(self) -> pd.DataFrame:
        loader = LabelLoader(self.data, self.compute)
        return promise.load_units(loader, get_releases("promise"))["class"]

    def _build_examples(self, table: pd.DataFrame) -> Examples:
        vectors = self.encoding.compute_vectors(
            table["code"], self.data.encoder_cache, self.compute
        )
        return Examples(table, vectors)

    def _sample_rows(self, table: pd.DataFrame, table_count: int = 1) -> pd.DataFrame:
        """Apply the row limit, which `table` shares with the other tables of its head."""
        if self.limit is None:
            return table
        if "primary" in table:
            table = table[table["primary"]]  # only the primary class has a valid label
        # Sample by hash, so that heads with the same units share cached vectors.
        unit_keys = table[table.columns.intersection(["release", "path", "line"])]
        order = pd.util.hash_pandas_object(unit_keys.assign(seed=self.seed), index=False)
        sample = table.iloc[np.sort(np.argsort(order.to_numpy())[: -(-self.limit // table_count)])]
        # The original weights and groups assume the full table.
        return sample.assign(weight=1.0, group=sample.get("split", sample.get("group")))
