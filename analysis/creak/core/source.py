"""Read and decode source files."""

import io
import stat
from pathlib import Path

from creak.core.limits import FILE_SIZE_ERROR, MAX_FILE_BYTES
from creak.util.errors import SourceError

JAVA_SUFFIX = ".java"


def is_java_file_name(name: str) -> bool:
    """Whether a base name is Java source, and not an Emacs lock or an AppleDouble file."""
    return name.endswith(JAVA_SUFFIX) and not name.startswith((".#", "._"))


def read_bytes(path: Path) -> bytes:
    try:
        file_stat = path.stat()
        if not stat.S_ISREG(file_stat.st_mode):  # opening a FIFO would block
            raise SourceError("not a regular file")
        if file_stat.st_size > MAX_FILE_BYTES:
            raise SourceError(FILE_SIZE_ERROR)
        with io.FileIO(path) as file:  # buffering doubles the time
            return file.readall()
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}") from error


def decode_source(data: bytes, encoding: str = "utf-8") -> str:
    text = data.decode(encoding, "replace")
    # Real source can contain a NUL in a literal, but not in 1% of its characters.
    if text.count("\0") * 100 > len(text):
        raise SourceError(
            f'binary, or not {encoding} text: for UTF-16, set encoding = "utf-16" in creak.toml'
        )
    return text


def read_source(path: Path, encoding: str = "utf-8") -> str:
    return decode_source(read_bytes(path), encoding)
