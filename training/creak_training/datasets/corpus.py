"""Open-source repositories, pinned by commit, with labels that are mined from their fixes."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import Literal

import pandas as pd
from tqdm import tqdm

from creak.api import (
    HISTORY_VERSION,
    CreakError,
    Repository,
    Settings,
    is_test_path,
    list_first_parent_times,
)
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import LabelLoader
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.snapshots import load_snapshots
from creak_training.mining.fixes import FixRule
from creak_training.mining.labels import (
    COMMIT_COLUMNS,
    EDIT_COLUMNS,
    LABELS_VERSION,
    Labels,
    mine_labels,
)
from creak_training.mining.mainline import Mainline
from creak_training.mining.periods import find_step, get_year_start, split_years
from creak_training.util.disk_cache import DiskCache
from creak_training.util.parallel import Compute, Result

_SNAPSHOT_YEARS = range(2020, 2026)
_FIRST_COMMIT_YEAR = 2019
_MIN_COMMIT_AGE_SECONDS = 365 * 86_400  # a more recent commit's defects may be unfixed as yet
_SETTINGS = Settings()


@dataclass(frozen=True)
class CorpusRepository:
    name: str  # owner/name on GitHub
    kind: str
    split: str  # development or test
    commit: str


@cache
def get_repositories(
    split: Literal["development", "test"] | None = None,
) -> tuple[CorpusRepository, ...]:
    """Return the pinned repositories of `split`, or all of them if it is None."""
    lines = (files("creak_training.datasets") / "corpus.csv").read_text("utf-8").splitlines()
    pinned = (CorpusRepository(*row) for row in csv.reader(lines[1:]))
    return tuple(entry for entry in pinned if split in (None, entry.split))


def load_units(loader: LabelLoader, repositories: Sequence[CorpusRepository]) -> UnitTables:
    """Return the production units of the yearly snapshots. Whatever is not cached is mined.

    The columns are those of the JIRA tables, with `edited` and `split`. `release` is
    OWNER/NAME-YEAR, and every class is `primary`, since each has its own label.
    """
    results = list(_map_repositories(_load_repository_units, loader, repositories))
    # One kind at a time, which lowers the peak memory.
    return {
        kind: pd.concat([t.pop(kind) for tables in results for t in tables], ignore_index=True)
        for kind in ("class", "method")
    }


def load_commits(loader: LabelLoader, repositories: Sequence[CorpusRepository]) -> pd.DataFrame:
    """Return `COMMIT_COLUMNS`, `project` and `split` for the commits old enough to have a label."""
    tables = _map_repositories(_load_repository_commits, loader, repositories)
    return pd.concat(tables, ignore_index=True)


def mine_repositories(
    loader: LabelLoader, repositories: Sequence[CorpusRepository]
) -> Iterator[tuple[CorpusRepository, dict[str, int]]]:
    """Fill the caches, and yield each repository's row counts: development and short ones first."""

    def get_priority(entry: CorpusRepository) -> tuple[bool, int]:
        repository = _open_repository(loader.data, entry)
        return entry.split == "test", len(repository.list_parents(entry.commit))

    ordered = sorted(repositories, key=get_priority)
    return zip(ordered, loader.compute.map(partial(_count_rows, loader.data), ordered), strict=True)


def _map_repositories(
    function: Callable[[DataDirectory, CorpusRepository], Result],
    loader: LabelLoader,
    repositories: Sequence[CorpusRepository],
) -> Iterator[Result]:
    results = loader.compute.map(partial(function, loader.data), repositories)
    yield from tqdm(results, "Corpus", len(repositories), leave=False, disable=None, delay=1)


def _count_rows(data: DataDirectory, entry: CorpusRepository) -> dict[str, int]:
    snapshots = _load_repository_units(data, entry)
    return {
        "snapshots": len(snapshots),
        "classes": sum(len(tables["class"]) for tables in snapshots),
        "methods": sum(len(tables["method"]) for tables in snapshots),
        "commits": len(_load_repository_commits(data, entry)),
    }


def _load_repository_units(data: DataDirectory, entry: CorpusRepository) -> list[UnitTables]:
    repository = _open_repository(data, entry)
    periods = split_years(list_first_parent_times(repository, entry.commit), _SNAPSHOT_YEARS)
    if not periods:
        return []
    edits = _load_labels(data, entry).edits
    commits = [period.snapshot for period in periods]
    cache_directory = data.get_cache_path("")
    snapshots = load_snapshots(
        repository, commits, edits, _get_settings, cache_directory, Compute()
    )
    columns = {"project": entry.name, "split": entry.split}
    return [
        {
            kind: units.assign(release=f"{entry.name}-{period.date.year}", **columns)
            for kind, units in tables.items()
        }
        for period, tables in zip(periods, snapshots, strict=True)
    ]


def _load_repository_commits(data: DataDirectory, entry: CorpusRepository) -> pd.DataFrame:
    return _load_labels(data, entry).commits.assign(project=entry.name, split=entry.split)


def _load_labels(data: DataDirectory, entry: CorpusRepository) -> Labels:
    mine = cache(partial(_mine_labels, data, entry))
    load = DiskCache(data.get_cache_path("labels")).get_or_compute_table
    key = LABELS_VERSION, HISTORY_VERSION, entry.commit  # the history defines what a fix is
    return Labels(
        edits=load((*key, "edits"), lambda: mine().edits, EDIT_COLUMNS),
        commits=load((*key, "commits"), lambda: mine().commits, COMMIT_COLUMNS),
    )


def _mine_labels(data: DataDirectory, entry: CorpusRepository) -> Labels:
    repository = _open_repository(data, entry)
    step_times = list_first_parent_times(repository, entry.commit)
    mainline = Mainline.read(repository, entry.commit)
    is_production = cache(lambda path: not is_test_path(path))
    fixes = FixRule().find_fixes(repository, mainline, is_production)
    start_index = find_step(step_times.values(), get_year_start(_FIRST_COMMIT_YEAR))
    periods = split_years(step_times, _SNAPSHOT_YEARS)
    edits, commits = mine_labels(repository, mainline, start_index, periods, fixes, is_production)
    end_index = find_step(step_times.values(), step_times[entry.commit] - _MIN_COMMIT_AGE_SECONDS)
    return Labels(edits, commits[commits["merge_index"] <= end_index])


def _get_settings(path: str) -> Settings | None:
    return None if is_test_path(path) else _SETTINGS


def _open_repository(data: DataDirectory, entry: CorpusRepository) -> Repository:
    repository = Repository(data.get_repository_path(entry.name))
    if not (repository.root.exists() and repository.resolve_commit(entry.commit)):
        raise CreakError(
            f"{repository.root} lacks commit {entry.commit}: run `creak-train data --corpus` first"
        )
    return repository
