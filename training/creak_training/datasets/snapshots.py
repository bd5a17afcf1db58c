"""The classes and methods of a repository's snapshots, labeled by the commits that follow."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from creak.api import Repository, Settings
from creak_training.datasets.schema import UnitTables
from creak_training.features.history import HISTORY_COLUMNS, add_history, load_history_tables
from creak_training.features.units import measure_units
from creak_training.util.parallel import Compute


def load_snapshots(
    repository: Repository,
    commits: Sequence[str],
    edits: pd.DataFrame,
    get_settings: Callable[[str], Settings | None],
    cache_directory: Path,
    compute: Compute,
) -> Iterator[UnitTables]:
    """Yield the units that Creak would score in each of `commits`, with history and labels.

    `edits` has `EDIT_COLUMNS`. `get_settings` returns None for a path that is not production code.
    """
    listings = []
    for commit in commits:
        rows = [
            (path, blob, settings.encoding, settings.check_generated)
            for path, blob in repository.list_java_files(commit).items()
            if (settings := get_settings(path))
        ]
        listings.append(pd.DataFrame(rows, columns=["path", "blob", "encoding", "check_generated"]))
    units_by_encoding = {
        encoding: measure_units(repository, blobs, cache_directory / "units", compute, encoding)
        for encoding, blobs in pd.concat(listings).groupby("encoding")["blob"]
    }
    histories = load_history_tables(repository, commits, cache_directory / "history")
    for commit, files, history in zip(commits, listings, histories, strict=True):
        tables: UnitTables = {}
        for kind in ("class", "method"):
            units = pd.concat(
                files[files["encoding"] == encoding].merge(measured[kind], on="blob")
                for encoding, measured in units_by_encoding.items()
            )
            units = units[units["check_generated"] | ~units["generated"].astype(bool)]
            units = units.drop(columns=["encoding", "check_generated"]).reset_index(drop=True)
            units = add_history(units, history).dropna(subset=HISTORY_COLUMNS)
            tables[kind] = _label_units(units, edits[edits["snapshot"] == commit])
        tables["class"]["primary"] = True  # unlike a file's label, its own is valid for every class
        yield tables


def _label_units(units: pd.DataFrame, edits: pd.DataFrame) -> pd.DataFrame:
    """Add `label` and `edited`: whether a fix, or any of `edits`, lies within the unit's lines."""
    paths = pd.Index(units["path"].unique())
    stride = units["end_line"].max() + 1

    def find_edited_units(edits: pd.DataFrame) -> np.ndarray:
        # Each file gets its own range of one number line, so that one search covers all files.
        edits = edits[edits["position"] < stride]
        positions = np.sort(paths.get_indexer(edits["path"]) * stride + edits["position"])
        offsets = paths.get_indexer(units["path"]) * stride
        first = np.searchsorted(positions, offsets + units["line"], "left")
        return np.asarray(first < np.searchsorted(positions, offsets + units["end_line"], "right"))

    fix_edits = edits[edits["is_fix"].astype(bool)]
    return units.assign(label=find_edited_units(fix_edits), edited=find_edited_units(edits))
