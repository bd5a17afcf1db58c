"""Path normalization and ancestor lookup."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

GIT_ENTRY = ".git"  # marks the root of a working tree


def make_absolute(path: str | Path) -> Path:
    """Normalize `path` without resolving symbolic links."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def get_display_path(path: Path) -> str:
    """Return `path` relative to the working directory, with `/` separators."""
    with suppress(ValueError):  # on another Windows drive
        path = Path(os.path.relpath(path))
    return path.as_posix()


class AncestorFinder:
    """Finds the nearest directory that contains `name`, at or above an absolute path. Memoized."""

    def __init__(self, name: str, exists: Callable[[str], bool] = os.path.lexists) -> None:
        self._name, self._exists = name, exists
        # Keyed by string: a large tree has thousands of directories, and `Path` is slow.
        self._ancestors: dict[str, Path | None] = {}

    def __call__(self, start: Path | str) -> Path | None:
        directory, visited, ancestor = os.fspath(start), list[str](), None
        while directory not in visited[-1:]:  # the root is its own parent
            if directory in self._ancestors:
                ancestor = self._ancestors[directory]
                break
            visited.append(directory)
            if self._exists(f"{directory}/{self._name}"):
                ancestor = Path(directory)
                break
            directory = os.path.dirname(directory)  # noqa: PTH120
        self._ancestors.update(dict.fromkeys(visited, ancestor))
        return ancestor
