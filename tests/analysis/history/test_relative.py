from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.history.clock import DAY
from creak.history.features import HistoryFeatureExtractor
from creak.history.timeline import Timeline
from tests.analysis.history.helpers import build_source, read_history

PATHS = ["a/A.java", "a/B.java", "a/C.java", "b/D.java"]
RATIOS = ["relative_changes", "relative_months", "relative_fixes"]


def build_timeline(commits):
    """`commits` has the day, the index in `PATHS` and the fix flag of each commit."""
    days, files, fix_flags = zip(*sorted(commits), strict=True)
    count, zeros = len(days), [0] * len(PATHS)
    return Timeline(
        times=[day * DAY for day in days],
        authors=[0] * count,
        fix_flags=list(fix_flags),
        issue_flags=[0] * count,
        file_counts=[1] * count,
        creation_times=zeros,
        creators=zeros,
        creation_indexes=zeros,
        edits=[[i for i in range(count) if files[i] == file] for file in range(len(PATHS))],
        head_files={path: file for file, path in enumerate(PATHS)},
    )


def measure_files(commits):
    extractor = HistoryFeatureExtractor(build_timeline(commits))
    return [extractor.get_history(path).features for path in PATHS]


@given(st.lists(st.tuples(st.integers(1, 50), st.integers(0, 3), st.just(1)), min_size=2))
def test_features_do_not_grow_with_the_pace_of_commits(commits):
    for slow, fast in zip(measure_files(commits), measure_files(commits * 5), strict=True):
        for name in (*RATIOS, "directory_changes", "idle_rank", "age_rank"):
            assert fast[name] == pytest.approx(slow[name], rel=0.06)
            assert fast[name] >= 0


def test_commits_of_one_month_count_as_one_active_month():
    burst, steady, *_ = measure_files(
        [(day, 0, 0) for day in (98, 99, 100)] + [(day, 1, 0) for day in (20, 60, 100)]
    )
    assert burst["relative_changes"] > steady["relative_changes"]
    assert steady["relative_months"] == pytest.approx(3 * burst["relative_months"], rel=0.05)
    assert burst["relative_fixes"] == 0


def test_ranks_and_directory_reason_count_the_other_files(repo):
    repo.commit({path: build_source(path[2]) for path in PATHS[:3]})
    repo.commit({PATHS[3]: build_source("D")})
    for version in (1, 2):
        repo.commit({PATHS[0]: build_source("A", version)})
    busy, sibling, _, alone = (read_history(repo, path) for path in PATHS)
    assert [file.features["idle_rank"] for file in (busy, alone, sibling)] == [0, 25, 50]
    assert [file.features["age_rank"] for file in (alone, busy)] == [0, 25]
    assert sibling.features["directory_changes"] > alone.features["directory_changes"] == 1
    assert "other files had 0 changes" in busy.format_reason("directory")
    assert sibling.format_reason("directory", name_file=True) == (
        "its file was in a directory whose other files had 2 changes in the year to 2020-09-17"
    )


def test_digest_changes_when_a_file_moves_to_another_directory():
    timeline = build_timeline([(1, 0, 0)])
    paths = [*PATHS[:3], "a/D.java"]
    moved = replace(timeline, head_files={path: file for file, path in enumerate(paths)})
    assert moved.compute_digest() != timeline.compute_digest()
