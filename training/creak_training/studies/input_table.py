"""Read a CSV file that the user supplies to a study."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from creak.api import CreakError


def read_input_table(path: Path, columns: Iterable[str], **options: object) -> pd.DataFrame:
    """Return the non-empty rows. Raises if `path` is unreadable or lacks one of `columns`."""
    try:
        table = pd.read_csv(path, **options).dropna(how="all")
    except (OSError, ValueError) as error:
        raise CreakError(f"{path} is not a readable UTF-8 CSV file: {error}".strip()) from error
    if missing := [column for column in columns if column not in table]:
        raise CreakError(f"{path} has no column {missing[0]!r} (columns are separated by commas)")
    return table
