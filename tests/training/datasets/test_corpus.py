import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlparse

import pandas as pd
import pytest
from distributed import LocalCluster

from creak.api import CreakError, Workspace
from creak_training.datasets import corpus, schema
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import LabelLoader
from creak_training.features.history import HISTORY_COLUMNS
from creak_training.util.parallel import Compute
from tests.gitrepo import GitRepo
from tests.training.fake_datasets import build_class

PINNED = corpus.get_repositories()


@pytest.fixture(scope="module")
def history(server):
    """A repository with commits from September 2020 to 2024, and those commits by name."""
    repo = GitRepo(Path(urlparse(server).path) / "acme" / "mined")
    files = {f"src/{name}.java": build_class(name, 2) for name in "ABC"}
    files |= {"test/T.java": build_class("T", 2), "src/G.java": "@Generated class G {}"}

    def commit_class(name, source, message, days):
        return repo.commit({f"src/{name}.java": source}, message, days=days)

    fixed = build_class("A", 3).replace("a > 2", "a > 9")
    return repo, {
        "2020-09": repo.commit(files, "Import"),
        "2021-09": commit_class("A", build_class("A", 3), "Extend A", 365),
        "2022-04": commit_class("A", fixed, "Fix a crash", 200),
        "2022-07": commit_class("B", build_class("B", 3), "Extend B", 100),
        "2023-08": commit_class("C", build_class("C", 3), "Fix a crash", 400),
        "2024-03": commit_class("B", build_class("B", 4), "Fix a crash", 200),
    }


@pytest.fixture(scope="module")
def entries(history):
    return [corpus.CorpusRepository("acme/mined", "library", "test", history[1]["2024-03"])]


@pytest.fixture(scope="module")
def mined(data, entries, server, train):
    """The result of `data --corpus`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus, "get_repositories", lambda: entries)
        return train("data", "--corpus", "--data", data.root, "--server", server)


@pytest.fixture(scope="module")
def units(mined, data, entries):
    return corpus.load_units(LabelLoader(data), entries)


def test_pinned_corpus_is_large_varied_and_split():
    assert len({entry.name for entry in PINNED}) == len(PINNED) >= 40
    assert 2 * sum(entry.name.startswith("apache/") for entry in PINNED) <= len(PINNED)
    test_kinds = Counter(entry.kind for entry in corpus.get_repositories("test"))
    assert set(test_kinds) == {entry.kind for entry in corpus.get_repositories("development")}
    assert 3 * test_kinds.total() == len(PINNED)


def test_data_command_fetches_mines_and_reports_counts(mined):
    assert mined.exit_code == 0, mined.output
    assert "[1/1] acme/mined" in mined.stderr
    assert "Corpus: 2 snapshots, 12 classes, 12 methods, 4 commits" in mined.stdout


def test_snapshot_is_labeled_by_the_next_twelve_months(units):
    def list_methods(column):
        methods = units["method"]
        return methods.loc[methods[column], ["release", "path", "name"]].to_numpy().tolist()

    a, b, c = (
        [f"acme/mined-{year}", f"src/{name}.java", "work"]
        for year, name in ((2022, "A"), (2022, "B"), (2023, "C"))
    )
    assert list_methods("label") == [a, c]
    assert list_methods("edited") == [a, b, c]
    assert units["class"].query("label")["name"].tolist() == ["A", "C"]
    for table in units.values():
        assert {*schema.SOURCE_COLUMNS, *schema.DEFECT_COLUMNS, "split"} <= set(table)


def test_history_features_equal_those_served_at_the_snapshot(units, history, tmp_path, monkeypatch):
    monkeypatch.setattr("creak.history.provider.MIN_COMMITS", 1)
    repo, commits = history
    clone = repo.clone(tmp_path / "clone")
    clone.git("checkout", "-q", commits["2022-07"])
    served = Workspace(clone.path).get_history(clone.path / "src/A.java")
    [(_, row)] = units["class"].query("release == 'acme/mined-2023' and name == 'A'").iterrows()
    assert row[HISTORY_COLUMNS].tolist() == pytest.approx(list(served.features.values()))
    assert row["commits_last_year"] == 2


def test_commits_of_the_last_year_are_left_out(mined, data, entries, history):
    commits = corpus.load_commits(LabelLoader(data), entries)
    ids = list(history[1].values())
    assert commits["commit"].tolist() == ids[:4]
    assert commits["fix"].tolist() == ["", ids[2], "", ""]


@pytest.mark.parametrize("stage", ["units", "history", "labels"])
def test_each_stage_is_recomputed_alone(units, data, entries, tmp_path, stage):
    copy = DataDirectory(Path(shutil.copytree(data.root, tmp_path / "data")))
    shutil.rmtree(copy.get_cache_path(stage))
    inodes = {file: file.stat().st_ino for file in copy.root.rglob("*.npz")}
    reloaded = corpus.load_units(LabelLoader(copy), entries)
    pd.testing.assert_frame_equal(reloaded["method"], units["method"])
    assert {file: file.stat().st_ino for file in inodes} == inodes


def test_dask_cluster_mines_identical_tables(units, data, entries, tmp_path):
    shutil.copytree(data.root / "repositories", tmp_path / "repositories")
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        loader = LabelLoader(DataDirectory(tmp_path), Compute(scheduler=cluster.scheduler_address))
        pd.testing.assert_frame_equal(corpus.load_units(loader, entries)["class"], units["class"])
        assert cluster.scheduler.n_tasks > 0


def test_missing_commit_names_the_command(data, entries):
    with pytest.raises(CreakError, match="run `creak-train data --corpus`"):
        corpus.load_commits(LabelLoader(data), [replace(entries[0], commit="1" * 40)])
