"""Labeled rows with one vector per distinct snippet, and their CSV format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from creak.api import CreakError
from creak_training.studies.input_table import read_input_table
from creak_training.util.disk_cache import Array

SMELLS = ("Feature Envy", "God Class", "Long Method")
FOLD_COUNT = 5


@dataclass(frozen=True)
class Samples:
    name: str  # of the encoder
    rows: pd.DataFrame  # `smell`, `snippet` and `fold`
    vectors: pd.DataFrame  # indexed by snippet

    def get_matrix(self) -> Array:
        """Return one vector per row."""
        return np.asarray(self.vectors.loc[self.rows["snippet"]], dtype=float)


def read_samples(directory: Path) -> Samples:
    """Read `rows.csv` and `vectors.csv`, in the format that a run writes under `vectors/`."""
    rows_path, vectors_path = directory / "rows.csv", directory / "vectors.csv"
    rows = _read_table(rows_path, ["smell", "snippet", "fold"])[["smell", "snippet", "fold"]]
    vectors = _read_table(vectors_path, ["snippet"]).set_index("snippet")
    vectors = vectors.apply(pd.to_numeric, errors="coerce")
    if vectors.empty or not np.isfinite(vectors.to_numpy(float)).all():
        raise CreakError(f"{vectors_path} must have a finite number in every cell")
    if vectors.index.has_duplicates:
        raise CreakError(f"{vectors_path} has a duplicate snippet")
    if unknown := sorted(set(rows["smell"]) - set(SMELLS)):
        raise CreakError(f"{rows_path}: smell {unknown[0]!r} is not one of {', '.join(SMELLS)}")
    if missing := sorted(set(rows["snippet"]) - set(vectors.index)):
        raise CreakError(f"{vectors_path} has no vector for snippet {missing[0]}")
    if (rows.groupby("snippet")["fold"].nunique() > 1).any():
        raise CreakError(f"{rows_path} assigns a snippet to two folds, which leaks its label")
    for smell in SMELLS:
        smell_rows = rows[rows["smell"] == smell]
        if smell_rows["fold"].nunique() < 2 or smell_rows["snippet"].nunique() < FOLD_COUNT:
            raise CreakError(
                f"{rows_path} needs {FOLD_COUNT} snippets of {smell} in multiple folds"
            )
    return Samples(directory.resolve().name, rows, vectors)


def _read_table(path: Path, columns: list[str]) -> pd.DataFrame:
    table = read_input_table(path, columns, dtype=dict.fromkeys(columns, str))
    for column in columns:
        if table[column].isna().any():
            raise CreakError(f"{path} has a row without a {column}")
    return table
