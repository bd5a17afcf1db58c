import pandas as pd

from creak_training.util.disk_cache import DiskCache


def test_cached_table_is_recomputed_only_if_corrupt_or_missing_a_column(tmp_path):
    table = pd.DataFrame({"name": ["Büsy", ""], "loc": [1.5, 2], "flag": [True, False]})
    calls = []

    def get_table(*columns):
        return DiskCache(tmp_path).get_or_compute_table(
            ["key"], lambda: calls.append(1) or table, columns
        )

    get_table()
    pd.testing.assert_frame_equal(get_table(), table)
    assert (list(get_table("loc")), len(calls)) == (["loc"], 1)
    get_table("new")
    [entry_path] = tmp_path.rglob("*.npz")
    entry_path.write_bytes(entry_path.read_bytes()[:99])
    pd.testing.assert_frame_equal(get_table(), table)
    assert len(calls) == 3
