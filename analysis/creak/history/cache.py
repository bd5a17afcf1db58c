"""Disk cache of timelines, keyed by head commit, so that only new commits are read."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

from creak.git.log import list_first_parents
from creak.git.repository import Repository
from creak.history.features import HISTORY_VERSION
from creak.history.metadata import list_metadata_blobs, read_metadata_texts
from creak.history.timeline import Timeline
from creak.util.serialization import encode_json

_MAX_TIMELINES = 24
# How many ancestors to search for a cached timeline. The first depth usually suffices.
_SEARCH_DEPTHS = (20, 5000)


class TimelineCache:
    """I/O errors and corrupt entries are treated as cache misses."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get_timeline(self, repository: Repository, head: str) -> Timeline:
        prefix = _get_key_prefix(repository, head)
        timeline = self._load(prefix + head) or self._load_ancestor(repository, head, prefix)
        timeline = timeline or Timeline()
        if timeline.head != head:
            timeline.advance(repository, head)
            if not timeline.is_degraded:
                with suppress(OSError):
                    self._save(prefix + head, timeline)
        return timeline

    def _load_ancestor(self, repository: Repository, head: str, prefix: str) -> Timeline | None:
        keys = set()
        with suppress(OSError):
            keys = {path.name for path in self._directory.glob(f"{prefix}*")}
        for depth in _SEARCH_DEPTHS if keys else ():
            for ancestor in list_first_parents(repository, head, depth):
                if prefix + ancestor in keys and (timeline := self._load(prefix + ancestor)):
                    return timeline
        return None

    def _load(self, key: str) -> Timeline | None:
        try:
            checksum, _, body = (self._directory / key).read_bytes().partition(b"\n")
            if int(checksum) != zlib.crc32(body):
                return None
            timeline = Timeline(**json.loads(body))
        except (OSError, ValueError, TypeError):
            return None
        with suppress(OSError):
            os.utime(self._directory / key)
        return timeline

    def _save(self, key: str, timeline: Timeline) -> None:
        body = encode_json(timeline)
        self._directory.mkdir(parents=True, exist_ok=True)
        # No lock or rename: a partially written file fails the checksum.
        (self._directory / key).write_bytes(b"%d\n%b" % (zlib.crc32(body), body))
        lru_paths = sorted(self._directory.iterdir(), key=lambda path: path.stat().st_mtime)
        for path in lru_paths[:-_MAX_TIMELINES]:
            path.unlink()


def _get_key_prefix(repository: Repository, head: str) -> str:
    """Full clones share timelines. A partial clone has its own, since it lacks objects."""
    filters = repository.get_partial_clone_filters()
    if not filters:
        return f"{HISTORY_VERSION}-full-"
    readable_names = sorted(read_metadata_texts(repository, list_metadata_blobs(repository, head)))
    checksum = zlib.crc32(ascii((repository.root, filters, readable_names)).encode())
    return f"{HISTORY_VERSION}-{checksum:08x}-"
