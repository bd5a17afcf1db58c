"""The directory of label tables, source repositories and caches."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from creak.api import CreakError


@dataclass(frozen=True)
class DataDirectory:
    root: Path

    @classmethod
    def locate(cls, path: Path | None = None) -> Self:
        """Use `path`, else `CREAK_DATA`, else the platform's user data directory."""
        root = path or os.environ.get("CREAK_DATA") or platformdirs.user_data_dir("creak")
        return cls(Path(root).absolute())

    def get_table_path(self, name: str) -> Path:
        """`name` is relative, such as `promise/ant-1.3.csv`."""
        return self.root / "tables" / name

    def get_repository_path(self, name: str) -> Path:
        """Return the path of the clone of `name` (`owner/name`), bare or not."""
        return self.root / "repositories" / name.replace("/", "+")

    def get_cache_path(self, name: str) -> Path:
        """Return the cache directory `name`, creating it if necessary."""
        directory = self.root / "cache" / name
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    @property
    def encoder_cache(self) -> Path:
        return self.get_cache_path("encoders")


def require_path(path: Path) -> Path:
    """Return `path`, or raise if it has not been downloaded."""
    if not path.exists():
        raise CreakError(f"{path} is missing: run `creak-train data` first")
    return path
