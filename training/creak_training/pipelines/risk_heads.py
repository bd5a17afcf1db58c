"""Fit the defect-risk heads on the corpus's development split and JIRA, and score them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from creak.inference.bundle import Bundle
from creak.inference.classifier import Matrix
from creak_training.datasets import schema
from creak_training.evaluation import defects as evaluation
from creak_training.evaluation.comparison import predict_with_bundle
from creak_training.evaluation.sections import Section
from creak_training.export.heads import ExportedHead, export_head
from creak_training.features.history import COMMITS_COLUMN
from creak_training.models.cross_validation import (
    Folds,
    apply_selection,
    drop_features,
    train_head_unnested,
)
from creak_training.models.spec import Examples, ModelSpec

JIRA = "JIRA"  # the `split` of JIRA's rows
_COMPARED_COLUMNS = [evaluation.COMPARED + suffix for suffix in ("", "_relative", "_reported")]
_COLUMNS = [*schema.EXAMPLE_COLUMNS, *schema.DEFECT_COLUMNS, "path", "loc", "edited", "split"]
_COLUMNS += [COMMITS_COLUMN, "commits", "hotspot", *_COMPARED_COLUMNS]


class RiskTask(NamedTuple):
    spec: ModelSpec
    training: Examples
    test: Examples | None
    compared_name: str = ""  # of the bundle whose scores `test` has

    def run(self, seed: int) -> tuple[ExportedHead, dict[str, Section]]:
        """Return the head and its scores. The head's name is the key of the most honest ones."""
        spec, table = self.spec, self.training.table
        is_development = (table["split"] == "development").to_numpy()
        with threadpool_limits(1):  # a fixed summation order makes the bundle independent of --jobs
            folds = assign_project_folds(table)
            head, held_out = train_head_unnested(spec, self.training, folds, is_development, seed)
            corpus_rows = [held_out[is_development]]
            sections = {
                f"{spec.name} development": evaluation.evaluate_development_split(
                    spec, corpus_rows[0]
                ),
                f"{spec.name} {JIRA}": evaluation.evaluate_jira(spec, held_out[~is_development]),
            }
            if self.test is None:
                main_section = sections.pop(f"{spec.name} development")
            else:
                metadata = drop_features(spec, self.test.table)
                log_odds = head.models.predict_log_odds(self.test)
                corpus_rows.append(apply_selection(head.selection, metadata, log_odds))
                main_section = evaluation.evaluate_test_split(
                    spec, corpus_rows[1], self.compared_name
                )
        if spec.with_history:
            calibration = evaluation.evaluate_calibration(spec, pd.concat(corpus_rows))
            sections[f"{spec.name} calibration"] = calibration
        # The plot has one curve for each head.
        sections = {key: replace(section, reliability=[]) for key, section in sections.items()}
        return export_head(head, self.training), {spec.name: main_section, **sections}


def select_examples(spec: ModelSpec, examples: Examples) -> Examples:
    """Return the rows that have every feature of `spec`, and the columns that a task needs."""
    table = evaluation.add_baselines(examples.table)
    table = table[table.columns.intersection([*_COLUMNS, *spec.features])]
    is_complete = table[list(spec.features)].notna().all(axis=1).to_numpy()
    examples = replace(examples, table=table)
    return examples if is_complete.all() else examples[is_complete]


def add_compared_scores(
    spec: ModelSpec, test: pd.DataFrame, bundle: Bundle, vectors: Matrix | None
) -> pd.DataFrame:
    """Add the variant `COMPARED`: the scores of the head of `bundle` that corresponds to `spec`."""
    head = bundle.get_head(spec.rule, spec.kind, spec.with_history)
    scores = predict_with_bundle(bundle, head, Examples(test, vectors))
    columns = scores, scores / head.typical_score, scores >= head.report_threshold
    return test.assign(**dict(zip(_COMPARED_COLUMNS, columns, strict=True)))


def assign_project_folds(table: pd.DataFrame) -> Folds:
    """Return a fold for each JIRA project, with the corpus's repositories dealt among them."""
    is_jira = table["split"] == JIRA
    fold_count = table["project"][is_jira].nunique()
    folds = {
        project: index % fold_count
        for rows in (is_jira, ~is_jira)
        for index, project in enumerate(sorted(table["project"][rows].unique()))
    }
    return np.asarray(table["project"].map(folds))
