"""Tables of units and their features, extracted from git blobs."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import get_args

import numpy as np
import pandas as pd
from tqdm import tqdm

from creak.api import DEFINITIONS_VERSION, Kind, Repository, SourceError, decode_source, parse_file
from creak.inference.features import (
    HISTORY,
    FeatureReader,
    compute_class_shares,
    get_feature_definitions,
)
from creak_training.util.blobs import read_blobs
from creak_training.util.disk_cache import DiskCache
from creak_training.util.parallel import Compute

_FILES_PER_TASK = 400  # an interruption loses at most 1 to 2 s of work
UNIT_COLUMNS = ["blob", "kind", "name", "symbol", "top_level", "generated", "line", "name_line"]
UNIT_COLUMNS += ["end_line", "share", "code"]
_READERS: dict[Kind, FeatureReader] = {
    kind: FeatureReader(
        kind, [name for name in get_feature_definitions(kind) if not name.startswith(HISTORY)]
    )
    for kind in get_args(Kind)
}


def measure_units(
    repository: Repository,
    blobs: Iterable[str],
    cache_directory: Path,
    compute: Compute,
    encoding: str = "utf-8",
) -> dict[Kind, pd.DataFrame]:
    """Return a table for each unit kind, with `UNIT_COLUMNS` and the non-history features.

    Each distinct blob is parsed once. `share` is a class's share of its file's history.
    """
    unique_blobs = sorted(set(blobs))
    starts = range(0, len(unique_blobs) or 1, _FILES_PER_TASK)
    batches = [unique_blobs[start : start + _FILES_PER_TASK] for start in starts]
    tables = compute.map(partial(_load_batch, repository, cache_directory, encoding), batches)
    label = f"Measuring {repository.root.name}"
    progress = tqdm(tables, label, len(batches), leave=False, disable=None, delay=1)
    table = pd.concat(progress, ignore_index=True)
    return {
        kind: table[table["kind"] == kind][[*UNIT_COLUMNS, *reader.names]].reset_index(drop=True)
        for kind, reader in _READERS.items()
    }


def _load_batch(
    repository: Repository, cache_directory: Path, encoding: str, blobs: Sequence[str]
) -> pd.DataFrame:
    columns = [*UNIT_COLUMNS, *(name for reader in _READERS.values() for name in reader.names)]
    key = DEFINITIONS_VERSION, encoding, blobs
    compute = partial(_measure_batch, repository, encoding, blobs)
    return DiskCache(cache_directory).get_or_compute_table(key, compute, columns)


def _measure_batch(repository: Repository, encoding: str, blobs: Sequence[str]) -> pd.DataFrame:
    attributes: dict[Kind, list[tuple[object, ...]]] = {kind: [] for kind in _READERS}
    features: dict[Kind, list[tuple[float, ...]]] = {kind: [] for kind in _READERS}
    for blob, contents in read_blobs(repository, blobs):
        try:
            units = parse_file(decode_source(contents, encoding)).units
        except SourceError:
            continue  # its labels are reported as not mapped
        shares = compute_class_shares(units)
        for index, unit in enumerate(units):
            names = blob, unit.kind, unit.name, str(unit.symbol)
            flags = unit.parent is None, unit.generated
            lines = unit.span.line, unit.name_span.line, unit.span.end_line
            share = shares.get(index, 1.0)
            attributes[unit.kind].append((*names, *flags, *lines, share, unit.code))
        for kind, reader in _READERS.items():
            indices = [index for index, unit in enumerate(units) if unit.kind == kind]
            features[kind] += reader.read_rows(units, indices, None)
    values = pd.concat(
        pd.DataFrame(features[kind], columns=reader.names, dtype=np.float32)
        for kind, reader in _READERS.items()
    )
    table = pd.DataFrame([row for rows in attributes.values() for row in rows], None, UNIT_COLUMNS)
    return pd.concat([table, values.reset_index(drop=True)], axis=1)


def find_primary_classes(classes: pd.DataFrame) -> pd.Series:
    """Mark each file's top-level class that has the file's name, or else its largest class."""
    has_file_name = classes["name"] == classes["path"].map(lambda path: PurePosixPath(path).stem)
    priority = (has_file_name & classes["top_level"]) + classes["share"] / 2
    return pd.Series(classes.index.isin(priority.groupby(classes["path"]).idxmax()), classes.index)
