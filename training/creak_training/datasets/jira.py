"""JIRA defect labels for files (Yatish et al.) and lines (Wattanakriengkrai et al.)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from creak.api import Kind, is_test_path
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import MAPPED, LabelLoader, classify_paths
from creak_training.datasets.releases import Release
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.tables import RNALYTICA, Origin, SourceTable, read_table
from creak_training.features.units import find_primary_classes

NEEDS_HISTORY = True
ORIGIN = RNALYTICA
LINES_ORIGIN = Origin(
    "awsm-research/line-level-defect-prediction", "17a0f1c23218df9350983cf1193bc433cedaefe7"
)
_GENERATED = "generated code, left out"
_LINES_FILE = "{}_defective_lines_dataset.csv"


def list_tables(release: Release) -> Iterator[SourceTable]:
    yield SourceTable(release.table_name, ORIGIN, f"inst/extdata/jira/{release.name}.csv")
    name = _LINES_FILE.format(release.name)
    yield SourceTable(f"jira-lines/{name}", LINES_ORIGIN, f"Dataset/Line-level/{name}")


def read_file_labels(data: DataDirectory, release: Release) -> pd.DataFrame:
    """Return `path` and `defective`. Other columns are dropped so that none becomes a feature."""
    table = read_table(data, release.table_name, ["File", "RealBug"])
    return pd.DataFrame({"path": table["File"], "defective": table["RealBug"].astype(bool)})


def read_defective_lines(data: DataDirectory, release: Release) -> pd.DataFrame:
    names = {"File": "path", "Line_number": "line", "SRC": "text"}
    table = read_table(data, f"jira-lines/{_LINES_FILE.format(release.name)}", list(names))
    return table[list(names)].rename(columns=names)


def load_units(loader: LabelLoader, releases: Sequence[Release]) -> UnitTables:
    """Return the units of labeled production files that are not generated, with history features.

    A class gets its file's label, which is valid only for the `primary` class. A method is
    defective if it contains a defective line.
    """
    labels = {release: read_file_labels(loader.data, release) for release in releases}

    def select_paths(release: Release, paths: pd.Series) -> pd.Series:
        return paths.isin(labels[release]["path"]) & ~paths.map(is_test_path).astype(bool)

    tables: dict[Kind, list[pd.DataFrame]] = {"class": [], "method": []}
    for release, paths, units in loader.measure_releases(releases, select_paths):
        classes, methods = (_drop_generated(units[kind]) for kind in ("class", "method"))
        generated = set(units["class"]["path"]) - set(classes["path"])
        files = labels[release].drop_duplicates("path").set_index("path")["defective"]
        label, primary = classes["path"].map(files), find_primary_classes(classes)
        classes = classes.assign(label=label, primary=primary)
        tables["class"].append(loader.add_release_history(release, classes))
        labeled = labels[release]["path"]
        statuses = classify_paths(labeled, paths, classes["path"], "no class in it")
        loader.count_statuses("JIRA files", np.where(labeled.isin(generated), _GENERATED, statuses))

        lines = read_defective_lines(loader.data, release)
        spans = methods[["path", "line", "end_line"]].reset_index(names="method")
        matches = lines.reset_index().merge(spans, on="path", suffixes=("_at", ""))
        matches = matches[matches["line_at"].between(matches["line"], matches["end_line"])]
        methods = methods.assign(label=methods.index.isin(matches["method"]))
        tables["method"].append(loader.add_release_history(release, methods))
        statuses = classify_paths(lines["path"], paths, classes["path"], "file has no label")
        statuses = np.where(lines["path"].isin(generated), _GENERATED, statuses)
        outside = (statuses == MAPPED) & ~lines.index.isin(matches["index"])
        loader.count_statuses("JIRA lines", np.where(outside, "not inside a method", statuses))
    return {kind: pd.concat(parts, ignore_index=True) for kind, parts in tables.items()}


def _drop_generated(units: pd.DataFrame) -> pd.DataFrame:
    return units[~units["generated"].astype(bool)].reset_index(drop=True)
