"""The steps that all data sets share when they join labels to units."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pandas as pd

from creak.api import is_test_path
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import Release
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.source_files import list_java_blobs, open_repository
from creak_training.features.history import add_history, load_history_tables
from creak_training.features.units import measure_units
from creak_training.util.parallel import Compute

MAPPED = "mapped"


@dataclass
class LabelLoader:
    data: DataDirectory
    compute: Compute = field(default_factory=Compute)
    # For each label table, the number of rows that were `MAPPED` or dropped for each reason.
    join_counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def measure_releases(
        self, releases: Sequence[Release], select_paths: Callable[[Release, pd.Series], pd.Series]
    ) -> Iterator[tuple[Release, pd.Series, UnitTables]]:
        """Yield each release, all its Java paths, and the units of the selected paths."""
        cache = self.data.get_cache_path("units")
        # Releases of one project share most of their blobs.
        for _, group in groupby(releases, lambda release: release.repository):
            listings = {
                release: pd.DataFrame(
                    list_java_blobs(self.data, release).items(), None, ["path", "blob"]
                )
                for release in group
            }
            selected = {r: files[select_paths(r, files["path"])] for r, files in listings.items()}
            repository = open_repository(self.data, next(iter(listings)))
            blobs = pd.concat(selected.values())["blob"]
            units = measure_units(repository, blobs, cache, self.compute)
            for release, files in selected.items():
                merged = {kind: files.merge(table, on="blob") for kind, table in units.items()}
                yield release, listings[release]["path"], merged

    def add_release_history(self, release: Release, units: pd.DataFrame) -> pd.DataFrame:
        repository = open_repository(self.data, release)
        cache = self.data.get_cache_path("history")
        [files] = load_history_tables(repository, [release.commit], cache)
        return add_history(units, files).assign(project=release.project, release=release.name)

    def count_statuses(self, table_name: str, statuses: np.ndarray) -> None:
        self.join_counts[table_name].update(statuses.tolist())


def classify_paths(
    paths: pd.Series, pinned: pd.Series, mapped: pd.Series, default_status: str
) -> np.ndarray:
    """Return the join status of each of `paths`."""
    conditions = [paths.isin(mapped), paths.map(is_test_path).astype(bool), ~paths.isin(pinned)]
    statuses = [MAPPED, "test code, left out", "file not in the pinned sources"]
    return np.select(conditions, statuses, default_status)
