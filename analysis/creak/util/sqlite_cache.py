"""Content-addressed SQLite cache. I/O and database errors are treated as cache misses."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

MAX_BYTES = 256 << 20
_SECONDS_PER_DAY = 86_400
_BUSY_TIMEOUT_SECONDS = 2
_KEYS_PER_QUERY = 500
_TRANSIENT_ERRORS = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN")


def get_cache_directory() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CREAK_CACHE") or user_cache_path("creak", appauthor=False))


class SqliteCache:
    """One SQLite file, which several processes can share. Eviction is least recently used."""

    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self._today = int(time.time()) // _SECONDS_PER_DAY

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        values: dict[bytes, bytes] = {}
        with suppress(sqlite3.Error, OSError), self._open_transaction() as database:
            touched_rows = []
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                key_batch = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT * FROM results WHERE key IN ({','.join('?' * len(key_batch))})"
                for key, used_day, checksum, value in database.execute(query, key_batch):
                    with suppress(TypeError):  # corruption can change a column's type
                        if checksum == _compute_checksum(key, value):
                            values[key] = value
                    if used_day != self._today:
                        touched_rows.append((self._today, key))
            if touched_rows:
                database.executemany("UPDATE results SET used = ? WHERE key = ?", touched_rows)
        return values

    def put(self, values: Mapping[bytes, bytes]) -> None:
        if not values:
            return
        rows = [
            (key, self._today, _compute_checksum(key, value), value)
            for key, value in values.items()
        ]
        with suppress(sqlite3.Error, OSError), self._open_transaction() as database:
            database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", rows)
            while _get_used_bytes(database) > self._max_bytes and _evict_oldest_half(database):
                pass

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, _BUSY_TIMEOUT_SECONDS)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # the checksums catch a torn write
                database.execute(
                    "CREATE TABLE IF NOT EXISTS results (key BLOB UNIQUE, used, checksum, value)"
                )
                yield database
        except (sqlite3.DatabaseError, ValueError) as error:
            if not getattr(error, "sqlite_errorname", "").startswith(_TRANSIENT_ERRORS):
                self._path.unlink(missing_ok=True)  # corrupt: the next transaction recreates it
            raise sqlite3.DatabaseError from error


def _compute_checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _get_used_bytes(database: sqlite3.Connection) -> int:
    page_count, free_count, page_size = (
        int(database.execute(f"PRAGMA {name}").fetchone()[0])
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (page_count - free_count) * page_size


def _evict_oldest_half(database: sqlite3.Connection) -> int:
    return database.execute(
        "DELETE FROM results WHERE rowid IN (SELECT rowid FROM results ORDER BY used, rowid "
        "LIMIT (SELECT (count(*) + 1) / 2 FROM results))"
    ).rowcount
