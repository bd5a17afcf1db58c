"""History features for unit tables, computed from the ancestors of one commit."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from creak.api import FEATURES, HISTORY_VERSION, HistoryFeatureExtractor, Repository, Timeline
from creak.inference.features import HISTORY, is_scaled_by_share
from creak_training.util.disk_cache import DiskCache

HISTORY_COLUMNS = [HISTORY + name for name in FEATURES]
COMMITS_COLUMN = "commits_last_year"  # of the unit's file; for baselines, and not a feature
_VALUE_COLUMNS = [*HISTORY_COLUMNS, COMMITS_COLUMN]


def build_history_table(extractor: HistoryFeatureExtractor, paths: Iterable[str]) -> pd.DataFrame:
    """Return `path`, the history features and `COMMITS_COLUMN` for `paths` that have a history."""
    by_path = {path: history for path in paths if (history := extractor.get_history(path))}
    rows = [
        [*(history.features[name] for name in FEATURES), history.counts.changes_last_year]
        for history in by_path.values()
    ]
    return pd.DataFrame(rows, columns=_VALUE_COLUMNS, dtype=float).assign(path=list(by_path))


def load_history_tables(
    repository: Repository, commits: Iterable[str], cache_directory: Path
) -> Iterator[pd.DataFrame]:
    """Yield the cached history table of every Java file in each of `commits`.

    Each commit must be a first-parent ancestor of the next, so that one timeline serves all.
    """
    cache, timeline = DiskCache(cache_directory), Timeline()

    def compute_table(commit: str) -> pd.DataFrame:
        timeline.advance(repository, commit)
        extractor = HistoryFeatureExtractor(timeline)
        return build_history_table(extractor, repository.list_java_files(commit))

    for commit in commits:
        key, columns = (HISTORY_VERSION, commit), [*_VALUE_COLUMNS, "path"]
        yield cache.get_or_compute_table(key, partial(compute_table, commit), columns)


def add_history(units: pd.DataFrame, files: pd.DataFrame) -> pd.DataFrame:
    """Join the values in `files` to `units` on `path`; NaN for a file without history."""
    values = files.set_index("path").reindex(units["path"])[_VALUE_COLUMNS].to_numpy()
    scale = np.where([*map(is_scaled_by_share, FEATURES), False], units[["share"]].to_numpy(), 1)
    added = pd.DataFrame(values * scale, units.index, _VALUE_COLUMNS, dtype=np.float32)
    return pd.concat([units, added], axis=1)
