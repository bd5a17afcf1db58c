"""Detects file changes by polling `stat`.

Many clients watch no files, and none watches `.git` or an external bundle by default. Results
depend on few paths, so polling them once a second is cheap.
"""

from pathlib import Path


class FilePoller:
    def __init__(self) -> None:
        self._signatures: dict[Path, tuple[int, ...] | None] = {}

    def watch(self, *paths: Path) -> None:
        """Call before reading `paths`, which need not exist."""
        for path in paths:
            if path not in self._signatures:
                self._signatures[path] = _read_signature(path)

    def poll_changes(self) -> list[Path]:
        """Return the watched paths that changed since `watch` or the previous poll."""
        previous = self._signatures.copy()
        current = {path: _read_signature(path) for path in previous}
        self._signatures.update(current)
        return [path for path in current if current[path] != previous[path]]


def _read_signature(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
