"""PROMISE defect labels for classes (Jureczko and Madeyski)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from creak_training.datasets import ubd
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import MAPPED, LabelLoader
from creak_training.datasets.releases import Release
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.tables import RNALYTICA, SourceTable, read_table

NEEDS_HISTORY = True
ORIGIN = RNALYTICA
_NOT_FOUND = "class not in the pinned sources"


def list_tables(release: Release) -> Iterator[SourceTable]:
    yield SourceTable(release.table_name, ORIGIN, f"inst/extdata/terapromise/ck/{release.name}.csv")
    yield from ubd.list_tables(release)


def read_promise_classes(data: DataDirectory, release: Release) -> pd.DataFrame:
    """Return `class`, the 20 PROMISE metrics and the defect count `bug`."""
    # Two columns are called `name`: the project, then the class.
    table = read_table(data, release.table_name, ["name", "version", "name.1", "bug"])
    return table.drop(columns=["name", "version"]).rename(columns={"name.1": "class"})


def load_units(loader: LabelLoader, releases: Sequence[Release]) -> UnitTables:
    """Return the labeled classes, with history features. Unlabeled does not mean clean."""
    labels = {release: read_promise_classes(loader.data, release) for release in releases}

    def select_paths(release: Release, paths: pd.Series) -> pd.Series:
        packages = labels[release]["class"].str.rpartition(".")[0].str.replace(".", "/")
        return paths.str.rpartition("/")[0].str.endswith(tuple(packages.unique()))

    tables = []
    for release, _, units in loader.measure_releases(releases, select_paths):
        symbols = labels[release]["class"].str.replace("$", ".")
        rows = pd.DataFrame({"symbol": symbols, "label": labels[release]["bug"] > 0})
        # Copies under proposal/ or contrib/ have longer paths than the released class.
        classes = units["class"].sort_values("path", key=lambda p: p.str.len(), kind="stable")
        classes = classes.drop_duplicates("symbol").merge(rows.drop_duplicates("symbol"))
        tables.append(loader.add_release_history(release, classes.assign(primary=True)))
        conditions = [symbols.duplicated(), symbols.isin(classes["symbol"])]
        statuses = np.select(conditions, ["repeats another row", MAPPED], _NOT_FOUND)
        loader.count_statuses("PROMISE classes", statuses)
    return {"class": pd.concat(tables, ignore_index=True)}
