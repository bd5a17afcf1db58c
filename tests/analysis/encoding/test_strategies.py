import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.encoding.spec import STRATEGIES
from creak.encoding.strategies import (
    MAX_CHUNKS,
    compute_attention_weights,
    pool_vectors,
    split_windows,
)


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("first-window", [[0, 1, 2, 3]]),
        ("last-window", [[6, 7, 8, 9]]),
        ("head-tail", [[0, 1, 8, 9]]),
        ("chunk-mean", [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]),
    ],
)
def test_splits_code_that_exceeds_the_budget(strategy, expected):
    assert [window.tolist() for window in split_windows(np.arange(10), strategy, 4)] == expected


@given(st.integers(0, 400), st.integers(1, 30), st.sampled_from(STRATEGIES))
def test_windows_fill_the_budget_and_keep_the_order(length, budget, strategy):
    windows = split_windows(np.arange(length), strategy, budget)
    selected_ids = np.concatenate(windows)
    max_window_count = MAX_CHUNKS if strategy.startswith("chunk") else 1
    assert 1 <= len(windows) <= max_window_count
    assert max(map(len, windows)) <= budget
    assert len(selected_ids) == min(length, max_window_count * budget)
    assert (np.diff(selected_ids) > 0).all()


def test_pools_by_mean_max_and_attention():
    chunks = np.array([[1, 4], [3, 0]], np.float32)
    assert pool_vectors(chunks, "chunk-mean").tolist() == [2, 2]
    assert pool_vectors(chunks, "chunk-max").tolist() == [3, 4]
    assert pool_vectors(chunks, "chunk-attention", np.zeros(2)).tolist() == [2, 2]
    assert pool_vectors(chunks, "chunk-attention", np.array([1e4, 0])).tolist() == [3, 0]
    assert compute_attention_weights(chunks, np.array([np.log(3) / 2, 0])) == pytest.approx(
        [0.25, 0.75]
    )
