"""User-facing errors."""

from collections.abc import Iterator
from contextlib import contextmanager


class CreakError(Exception):
    """An error that the user can fix. The message is one line that names the cause."""


class SourceError(CreakError):
    """One file cannot be analyzed. The run continues with the other files."""


@contextmanager
def wrap_source_errors() -> Iterator[None]:
    """Convert an unexpected exception to SourceError, so that one file cannot abort a run."""
    try:
        yield
    except CreakError:
        raise
    except MemoryError as error:
        raise SourceError("out of memory during analysis") from error
    except Exception as error:
        raise SourceError(f"internal error, please report it: {error!r}") from error
