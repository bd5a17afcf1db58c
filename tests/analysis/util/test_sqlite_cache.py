"""The SQLite cache under corruption, eviction and concurrent writers."""

import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from creak.util.sqlite_cache import SqliteCache


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.sqlite"


def create_rows(start, count, size=100):
    return {b"%d" % n: random.Random(n).randbytes(size) for n in range(start, start + count)}


def test_corrupt_values_are_misses_and_the_other_rows_are_hits(path):
    rows = create_rows(0, 200)
    SqliteCache(path).put(rows)
    data, corrupt_keys = bytearray(path.read_bytes()), list(rows)[50::10]
    for key in corrupt_keys:
        data[data.index(rows[key]) + 50] ^= 1
    path.write_bytes(data)
    expected = {key: value for key, value in rows.items() if key not in corrupt_keys}
    assert SqliteCache(path).get(list(rows)) == expected
    SqliteCache(path).put({key: rows[key] for key in corrupt_keys})
    assert SqliteCache(path).get(list(rows)) == rows


@pytest.mark.parametrize("seed", range(30))
def test_random_corruption_changes_no_value_and_the_cache_recovers(path, seed):
    rows, rng = create_rows(0, 200), random.Random(seed)
    SqliteCache(path).put(rows)
    assert SqliteCache(path).get(list(rows)) == rows
    data = bytearray(path.read_bytes())
    for _ in range(rng.choice([1, 10, 300])):
        data[rng.randrange(len(data))] = rng.randrange(256)
    path.write_bytes(data[: rng.choice([None, rng.randrange(len(data))])])
    assert SqliteCache(path).get(list(rows)).items() <= rows.items()
    for _ in range(2):  # the first write may be the one that detects the corruption
        SqliteCache(path).put(rows)
    assert SqliteCache(path).get(list(rows)) == rows


def test_file_that_is_not_a_database_is_recreated(path):
    path.write_text("not a database " * 100)
    cache, rows = SqliteCache(path), create_rows(0, 3)
    assert cache.get(list(rows)) == {}
    cache.put(rows)
    assert cache.get(list(rows)) == rows


def test_eviction_bounds_the_size_and_keeps_the_newest_rows(path):
    cache = SqliteCache(path, max_bytes=200_000)
    for start in range(0, 2000, 20):
        cache.put(newest_rows := create_rows(start, 20, size=1000))
    assert cache.get(list(newest_rows)) == newest_rows
    assert sum(file.stat().st_size for file in path.parent.iterdir()) < 250_000


def test_concurrent_processes_lose_no_rows(path):
    batches = [create_rows(start, 50) for start in range(0, 1000, 50)]
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(SqliteCache(path).put, batches))
    expected = create_rows(0, 1000)
    assert SqliteCache(path).get(list(expected)) == expected
