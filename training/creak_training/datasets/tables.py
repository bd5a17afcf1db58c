"""Locate and read label tables."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import pandas as pd

from creak.api import CreakError
from creak_training.datasets.directory import DataDirectory, require_path

_read_csv = partial(pd.read_csv, encoding_errors="replace")


class Origin(NamedTuple):
    repository: str
    commit: str


RNALYTICA = Origin("awsm-research/Rnalytica", "1931ca6537b00234b80e3d96f6c76c97524841f2")


class SourceTable(NamedTuple):
    name: str  # in the data directory
    origin: Origin
    path: str  # in `origin`
    rows: str = ""  # `start:end` selects a slice of the file's rows


def read_table(
    data: DataDirectory,
    name: str,
    required_columns: Sequence[str],
    reader: Callable[[Path], pd.DataFrame] = _read_csv,
) -> pd.DataFrame:
    path = require_path(data.get_table_path(name))
    advice = "delete it and run `creak-train data`"
    try:
        table = reader(path)
    except (OSError, ValueError, BadZipFile) as error:
        raise CreakError(f"{path} is not a readable table: {advice}") from error
    if missing := [column for column in required_columns if column not in table]:
        raise CreakError(f"{path} has no column {missing[0]!r}: {advice}")
    return table
