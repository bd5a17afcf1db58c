"""Read git blobs in batches."""

from collections.abc import Iterable, Iterator
from itertools import islice

from creak.api import CreakError, Repository

_BLOBS_PER_READ = 1000


def read_blobs(repository: Repository, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    remaining = iter(blobs)
    while batch := list(islice(remaining, _BLOBS_PER_READ)):
        for blob, contents in zip(batch, repository.read_blobs(batch), strict=True):
            if contents is None:
                raise CreakError(f"{repository.root} has no blob {blob}: use a complete clone")
            yield blob, contents
