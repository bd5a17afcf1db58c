"""File results on disk, keyed by the hash of their inputs."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from creak.core.file_history import HistoryUnavailable
from creak.util.sqlite_cache import SqliteCache

_ROWS_PER_WRITE = 500
_METRICS_SUFFIX = b"m"  # of the key of a row that holds metrics


class CacheEntry(Struct, kw_only=True):
    result: bytes  # a FileResult as JSON
    key: bytes | None = None  # None if the result must not be cached
    depends_on_history: bool = False
    metrics: bytes | None = None  # for rescoring after the history changes


@cache
def compute_code_digest() -> str:
    """Hash Creak's own source. Installs from git can differ and have the same version."""
    digest = hashlib.sha256()
    for module in sorted(Path(__file__).parent.parent.rglob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()


def compute_key(prefix: bytes, contents: bytes) -> bytes:
    digest = hashlib.sha256(prefix)
    digest.update(contents)
    return digest.digest()


class ResultCache:
    """Stores nothing if `directory` is None. Writes are batched until `flush`."""

    def __init__(self, directory: Path | None) -> None:
        self._cache = SqliteCache(directory / "results.sqlite") if directory else None
        self._pending_rows: dict[bytes, bytes] = {}

    def get(
        self, history_digests: Mapping[bytes, bytes | HistoryUnavailable]
    ) -> tuple[dict[bytes, bytes], dict[bytes, bytes]]:
        """Return, by key, the valid results and the metrics of those with an outdated history."""
        if self._cache is None:
            return {}, {}
        results, metrics_keys = {}, []
        for key, row in self._cache.get(list(history_digests)).items():
            history_digest, _, result = row.partition(b"\n")
            if not history_digest or history_digest == history_digests[key]:
                results[key] = result
            else:
                metrics_keys.append(key + _METRICS_SUFFIX)
        metrics = self._cache.get(metrics_keys) if metrics_keys else {}
        return results, {key.removesuffix(_METRICS_SUFFIX): row for key, row in metrics.items()}

    def put(self, entry: CacheEntry, digest: bytes | HistoryUnavailable) -> None:
        if self._cache is None or entry.key is None:
            return
        header = digest if entry.depends_on_history and isinstance(digest, bytes) else b""
        self._pending_rows[entry.key] = b"%b\n%b" % (header, entry.result)
        if entry.metrics:
            self._pending_rows[entry.key + _METRICS_SUFFIX] = entry.metrics
        if len(self._pending_rows) >= _ROWS_PER_WRITE:
            self.flush()

    def flush(self) -> None:
        if self._cache:
            self._cache.put(self._pending_rows)
        self._pending_rows = {}
