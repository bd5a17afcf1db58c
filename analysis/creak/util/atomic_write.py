"""Replace a file atomically, so that a failed write leaves its previous contents."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` if the block succeeds.

    A symbolic link is followed and the file mode is kept. A device or FIFO is written directly.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    temporary_path = target.with_name(f".creak-{os.urandom(8).hex()}.tmp")
    try:
        with temporary_path.open("xb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        if error.filename in (None, os.fspath(temporary_path)) and error.errno:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        temporary_path.unlink(missing_ok=True)


def write_atomically(path: Path, contents: bytes) -> None:
    with open_atomically(path) as file:
        file.write(contents)
