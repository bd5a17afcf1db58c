"""Fit on a repository's early snapshots, validate on the next, test on the last, and export."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from creak.api import CreakError, Kind, Repository, Settings, Workspace
from creak.inference.bundle import Bundle
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.snapshots import load_snapshots
from creak_training.encoders.vectors import Encoding
from creak_training.evaluation.comparison import PR_AUC, SIZE, compare_models, predict_with_bundle
from creak_training.evaluation.sections import Section
from creak_training.export.bundle import check_destination, copy_head, write_bundle
from creak_training.export.heads import export_head
from creak_training.mining.fixes import FixRule
from creak_training.mining.labels import mine_labels
from creak_training.mining.mainline import Mainline
from creak_training.mining.periods import FIXES_HINT, Period, split_periods
from creak_training.models.defects import SPECS, build_class_table, build_method_table
from creak_training.models.fitting import FittedHead, fit_classifiers, select_parameters
from creak_training.models.spec import Examples
from creak_training.util.parallel import Compute

NEW_BUNDLE = "New bundle"
_MIN_UNITS_PER_LABEL = 10  # in each of the three splits
_PLURALS: dict[Kind, str] = {"class": "classes", "method": "methods"}
_SEED = 0


@dataclass(frozen=True)
class FitResult:
    """The new bundle, and the scores of its refitted heads with history."""

    bundle: Bundle
    validation: Mapping[Kind, Section]
    test: Mapping[Kind, Section]

    @property
    def winner(self) -> str:
        """The model with the best product of validation PR-AUCs. A tie goes to the baseline."""
        tables = [section.scores for section in self.validation.values()]
        values = {
            model: prod(pr_auc.value for table in tables if (pr_auc := table[model][PR_AUC]))
            for model in tables[0]
        }
        return max(values, key=values.__getitem__)


def fit_repository(
    repository: Repository,
    revision: str,
    rule: FixRule,
    base: Bundle,
    output_directory: Path,
    vector_cache: Path,
    compute: Compute,
) -> FitResult:
    """Write a copy of `base` with refitted defect-risk heads.

    Method risk is refitted only if every split has enough fixed methods.
    """
    check_destination(output_directory)
    if output_directory.resolve() == base.directory.resolve():
        raise CreakError(f"{output_directory} is the base bundle: choose another --out")
    if repository.is_shallow():
        raise CreakError("too little history: this is a shallow clone; run `git fetch --unshallow`")
    head = repository.resolve_commit(revision)
    if head is None:
        raise CreakError(f"{revision} does not resolve to a commit in {repository.root}")
    periods, units = _mine_repository(repository, head, rule, compute)
    if shortage := _find_label_shortage("class", units["class"], len(periods)):
        raise CreakError(f"too little history: {shortage}; {FIXES_HINT}")
    tables: UnitTables = {"class": build_class_table(units["class"])}
    if not (shortage := _find_label_shortage("method", units["method"], len(periods))):
        tables["method"] = build_method_table(units["method"], _SEED)

    name, encoding = repository.root.name.removesuffix(".git"), Encoding.from_bundle(base)
    heads, sections, provenance = {}, {}, {}
    validation_sections, test_sections = {}, {}
    for kind, table in tables.items():
        is_training = _get_splits(table, len(periods))["training"]
        provenance[f"{kind.capitalize()} risk"] = (
            f"fitted on {name} up to commit {head[:10]}, on the snapshots of "
            f"{', '.join(str(period.date) for period in periods[:-2])}: {is_training.sum():,} "
            f"{kind} versions, of which {table['label'][is_training].sum():,} were then edited by "
            f"{rule}."
        )
        used = table[~is_training | (table["weight"] > 0)]  # only these need a vector
        examples = Examples(used, encoding.compute_vectors(used["code"], vector_cache, compute))
        training, validation, test = (
            examples[rows] for rows in _get_splits(used, len(periods)).values()
        )
        for spec in (spec for spec in SPECS if spec.kind == kind):
            models = fit_classifiers(spec, training, _SEED)
            log_odds = models.predict_log_odds(validation)
            fitted = FittedHead(models, select_parameters(spec, validation.table, log_odds))
            heads[spec.name] = export_head(fitted, validation)
            sections[spec.name] = _evaluate_head(fitted, base, "Test", test, periods[-1])
            if spec.with_history:
                section = _evaluate_head(fitted, base, "Validation", validation, periods[-2])
                sections[f"{spec.name} validation"] = validation_sections[kind] = section
                test_sections[kind] = sections[spec.name]
    for base_head in base.manifest.heads:
        if base_head.name not in heads:
            heads[base_head.name] = copy_head(base, base_head)
            if recorded := base.manifest.evaluation.get(base_head.name):
                sections[base_head.name] = Section.from_manifest(recorded)
    base_name = base.manifest.name
    if shortage:
        provenance["Method risk"] = f"copied from the bundle {base_name}: {shortage}."
    provenance["Other heads and the encoder"] = f"unchanged from the bundle {base_name}."
    provenance |= {f"{base_name}, {key}": text for key, text in base.manifest.provenance.items()}
    exported = list(heads.values())
    bundle = write_bundle(output_directory, name, encoding, exported, provenance, sections)
    return FitResult(bundle, validation_sections, test_sections)


def _mine_repository(
    repository: Repository, head: str, rule: FixRule, compute: Compute
) -> tuple[list[Period], UnitTables]:
    """Return the periods, and their labeled units with the period's index as `release`."""
    workspace = Workspace(repository.root, use_cache=False)

    @cache
    def get_settings(path: str) -> Settings | None:
        settings = workspace.get_settings(file := repository.root / path)
        return None if settings.is_excluded(file) or settings.is_test(file) else settings

    def is_production(path: str) -> bool:
        return get_settings(path) is not None

    mainline = Mainline.read(repository, head)
    fixes = rule.find_fixes(repository, mainline, is_production)
    periods = split_periods(mainline, fixes)
    # The replay starts one period early, to follow branches that fork before the first snapshot.
    start, end = (mainline.merge_indices[step] for step in (periods[0].snapshot, periods[0].end))
    edits = mine_labels(repository, mainline, 2 * start - end, periods, fixes, is_production).edits
    commits = [period.snapshot for period in periods]
    with TemporaryDirectory() as directory:  # keeps private code out of the persistent cache
        snapshots = list(
            load_snapshots(repository, commits, edits, get_settings, Path(directory), compute)
        )
    return periods, {
        kind: pd.concat(
            (tables[kind].assign(release=index) for index, tables in enumerate(snapshots)),
            ignore_index=True,
        )
        for kind in _PLURALS
    }


def _get_splits(units: pd.DataFrame, period_count: int) -> dict[str, np.ndarray]:
    """Return the row mask of each split."""
    age = period_count - 1 - units["release"].to_numpy()
    return {"training": age > 1, "validation": age == 1, "test": age == 0}


def _find_label_shortage(kind: Kind, units: pd.DataFrame, period_count: int) -> str | None:
    """Describe the first split that has too few units of one label, if there is one."""
    for split, rows in _get_splits(units, period_count).items():
        labels = units["label"][rows]
        if min(labels.sum(), (~labels).sum()) < _MIN_UNITS_PER_LABEL:
            return (
                f"the {split} split has {labels.sum()} fixed and {(~labels).sum()} unfixed "
                f"{_PLURALS[kind]}, but needs {_MIN_UNITS_PER_LABEL} of each"
            )
    return None


def _evaluate_head(
    fitted: FittedHead, base: Bundle, split: str, examples: Examples, period: Period
) -> Section:
    spec, units = fitted.models.spec, examples.table
    base_head = base.get_head(spec.rule, spec.kind, spec.with_history)
    predictions = {
        f"Bundle {base.manifest.name}": predict_with_bundle(base, base_head, examples),
        NEW_BUNDLE: fitted.predict_scores(examples)["fused"],
    }
    scores, date = compare_models(units, predictions), period.date
    method = (
        f"{len(units):,} {_PLURALS[spec.kind]} as of {date} (commit {period.snapshot[:10]}), of "
        f"which {units['label'].sum():,} were fixed in the period that followed. "
        "Intervals resample files."
    )
    summary = (
        f"On a snapshot of its own repository that the model never saw ({date}), PR-AUC is "
        f"{scores[NEW_BUNDLE][PR_AUC].value:.2f} (size alone: {scores[SIZE][PR_AUC].value:.2f})."
    )
    title = f"{split}: {spec.kind} risk, {'with' if spec.with_history else 'no'} history"
    return Section(title, method, scores, summary if split == "Test" else "")
