from itertools import repeat

import pytest

from creak.api import CreakError
from creak_training.studies.smells.openai_vectors import MAX_RETRIES, fetch_vectors
from creak_training.util.disk_cache import DiskCache


def create_error_response(status, message="no"):
    return status, {"error": {"message": message}}


@pytest.fixture
def embed(service, tmp_path):
    return lambda *snippets: fetch_vectors("text-embedding-3-small", snippets, DiskCache(tmp_path))


def test_snippet_over_input_limit_is_truncated_and_counted(service, embed):
    service.limit = 500
    vectors, truncated_count = embed("short", "start" + "x" * 1000)
    assert truncated_count == 1
    assert vectors[0, 0] == 5 and 450 <= vectors[1, 0] <= 500
    assert service.inputs[-1].startswith("start")


def test_transient_errors_are_retried(service, embed):
    service.overrides = iter([create_error_response(429), create_error_response(503)])
    assert embed("code")[0].tolist() == [[4, 0, 1]]
    assert service.inputs == ["code"] * 3


def test_persistent_rate_limit_fails_and_completed_snippets_stay_cached(service, embed):
    service.overrides = iter(
        [None, *repeat(create_error_response(429, "out of\nquota"), MAX_RETRIES + 1)]
    )
    with pytest.raises(CreakError, match=r"completed snippets are cached.*quota"):
        embed("first", "second")
    assert len(embed("first", "second")[0]) == 2
    assert service.inputs.count("first") == 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (
            create_error_response(401, "Incorrect key: made-up-key"),
            "rejected the key in OPENAI_API_KEY$",
        ),
        (create_error_response(400, "unknown model"), "unknown model"),
        ((200, {"data": []}), "contains no embedding"),
        ((200, "a proxy's page"), "contains no embedding"),
    ],
)
def test_permanent_errors_are_not_retried(service, embed, response, message):
    service.overrides = iter([response])
    with pytest.raises(CreakError, match=message):
        embed("x" * 200)
    assert len(service.inputs) == 1


def test_no_request_is_sent_without_api_key(service, embed, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(CreakError, match="set OPENAI_API_KEY"):
        embed("code")
    assert service.inputs == []
