"""A file to analyze, with its settings."""

from pathlib import Path

from msgspec import Struct

from creak.config.settings import Settings
from creak.core.source import read_bytes


class SourceFile(Struct, frozen=True, kw_only=True):
    path: Path  # absolute
    display_path: str
    settings: Settings
    contents: bytes | None = None  # of a version from git; None for the file on disk
    history_path: Path | None = None  # the path before an uncommitted move

    def read_contents(self) -> bytes:
        return read_bytes(self.path) if self.contents is None else self.contents
