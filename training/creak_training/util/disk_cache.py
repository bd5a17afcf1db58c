"""Content-addressed disk cache. Entries are written atomically and contain no pickle."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from creak.api import open_atomically
from creak_training.util.staging import stage_directory

Array = NDArray[Any]
Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class DiskCache:
    directory: Path

    def get_or_compute(
        self, key: Iterable[object], compute: Callable[[], Arrays], names: Sequence[str] = ()
    ) -> Arrays:
        """Return the entry for `key`. One that is corrupt or lacks any of `names` is a miss."""
        digest = compute_digest(key)
        path = self.directory / digest[:2] / f"{digest}.npz"
        if (arrays := load_arrays(path, names)) is None:
            save_arrays(path, arrays := compute())
        return arrays

    def get_or_compute_table(
        self, key: Iterable[object], compute: Callable[[], pd.DataFrame], names: Sequence[str] = ()
    ) -> pd.DataFrame:
        arrays = self.get_or_compute(
            key, lambda: {name: _encode_column(column) for name, column in compute().items()}, names
        )
        return pd.DataFrame({name: _decode_column(array) for name, array in arrays.items()})

    def get_or_build_directory(self, name: str, build: Callable[[Path], None]) -> Path:
        if not (target := self.directory / name).is_dir():
            with stage_directory(target) as staged:
                build(staged)
        return target


def compute_digest(parts: Iterable[object]) -> str:
    """Hash a sequence of arrays, lists of arrays and values with a stable `repr`."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        elif isinstance(part, list):
            hasher.update(compute_digest(part).encode())
        else:
            hasher.update(repr(part).encode() + b"\0")
    return hasher.hexdigest()[:32]


def load_arrays(path: Path, names: Sequence[str] = ()) -> Arrays | None:
    """Return the arrays `names` (default: all), or None if any is missing or corrupt."""
    try:
        with np.load(path) as archive:
            return {name: archive[name] for name in names or archive.files}
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def save_arrays(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomically(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _encode_column(column: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    # A NumPy string array would pad every row to the longest.
    return np.array(json.dumps(column.tolist()).encode())


def _decode_column(array: Array) -> Any:
    return json.loads(array.item()) if array.dtype.kind == "S" else array
