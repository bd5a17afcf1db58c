"""Replace a directory atomically."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def stage_directory(target: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield an empty directory that is renamed to `target` if the block succeeds.

    Unless `replace` is set, a `target` that another process created meanwhile is kept.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as parent_directory:
        staged, backup = Path(parent_directory, "new"), Path(parent_directory, "old")
        staged.mkdir()
        yield staged
        # No portable system call swaps two directories, so a failure undoes the first rename.
        try:
            if replace and target.exists():
                target.rename(backup)
            if not target.exists():
                staged.rename(target)
        finally:
            if backup.exists() and not target.exists():
                backup.rename(target)
