import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlparse

import pytest

from creak.api import CreakError
from creak_training.datasets import jira, promise, schema, ubd
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import LabelLoader
from creak_training.datasets.registry import TRAINING_DATASETS
from creak_training.datasets.releases import get_releases
from tests.training.fake_datasets import FILE_COUNT, SAMPLE_COUNT


def test_data_command_reports_mapping_counts_without_server(data, train, tmp_path):
    result = train("data", "--data", data.root, "--server", tmp_path / "nowhere")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "Fetching" not in result.stderr
    assert {
        f"MLCQ samples: {SAMPLE_COUNT - 2} of {SAMPLE_COUNT} mapped",
        "1 no unit has its lines",
        f"PROMISE classes: {4 * FILE_COUNT} of {4 * FILE_COUNT + 8} mapped",
        "4 repeats another row",
        "4 class not in the pinned sources",
        f"JIRA files: {3 * FILE_COUNT} of {3 * FILE_COUNT + 18} mapped",
        "9 test code, left out",
        "3 file not in the pinned sources",
        "3 no class in it",
        "3 generated code, left out",
    } <= set(lines)


def test_download_resumes_after_failure_and_reuses_clone(server, train, tmp_path):
    complete_server, partial_server = Path(urlparse(server).path), tmp_path / "server"
    shutil.copytree(complete_server, partial_server, ignore=shutil.ignore_patterns("beta"))
    data_directory = DataDirectory(tmp_path / "data")
    failed = train("data", "--data", data_directory.root, "--server", partial_server.as_uri())
    assert failed.exit_code == 2
    assert "acme/beta could not be fetched" in failed.stderr.splitlines()[-1]

    clone_command = [
        "git",
        "clone",
        "-q",
        complete_server / "acme/gamma",
        data_directory.get_repository_path("acme/gamma"),
    ]
    subprocess.run(clone_command, check=True)
    resumed = train("data", "--data", data_directory.root, "--server", server)
    fetched = [line.rpartition("/")[2] for line in resumed.stderr.splitlines()[1:]]
    assert (resumed.exit_code, fetched) == (0, ["beta", "delta", "epsilon", "samples"])


@pytest.mark.parametrize(
    "variables",
    [
        {"GIT_CONFIG_KEY_0": "safe.bareRepository", "GIT_CONFIG_VALUE_0": "explicit"},
        {"GIT_CONFIG_KEY_0": "init.defaultObjectFormat", "GIT_CONFIG_VALUE_0": "sha256"},
        {"GIT_DEFAULT_HASH": "sha256"},
    ],
)
def test_download_is_independent_of_git_defaults(server, train, tmp_path, monkeypatch, variables):
    monkeypatch.setenv("GIT_CONFIG_COUNT", str(len(variables) // 2))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    result = train("data", "--data", tmp_path, "--server", server)
    assert result.exit_code == 0, result.output
    assert f"MLCQ samples: {SAMPLE_COUNT - 2} of {SAMPLE_COUNT} mapped" in result.stdout


def test_non_repository_directory_is_not_modified(server, train, tmp_path):
    notes = DataDirectory(tmp_path).get_repository_path("acme/tables") / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    result = train("data", "--data", tmp_path, "--server", server)
    assert "is not a git repository" in result.stderr
    assert list(notes.parent.iterdir()) == [notes]


def test_sliced_table_keeps_header(data):
    assert len(ubd.read_ubd_classes(data, get_releases("promise")[0])) == FILE_COUNT


def test_jira_labels_map_to_primary_class_and_method(data):
    units = jira.load_units(LabelLoader(data), get_releases("jira"))
    classes, methods = units["class"], units["method"]
    assert (classes["primary"] == (classes["name"] != "Inner")).all()
    assert not {"HeuBug", "RealBug"} & set(classes)
    assert set(methods.loc[methods["label"], "name"]) == {"work"}
    assert set(methods.loc[methods["label"], "path"]) == set(classes.loc[classes["label"], "path"])


def test_history_excludes_commits_after_release(data):
    classes = jira.load_units(LabelLoader(data), get_releases("jira")[:1])["class"]
    # Three commits fixed five files each. The one after the release fixed every file.
    assert 13 < classes.loc[classes["primary"], "history.recent_fixes"].sum() <= 15


def test_class_without_promise_row_is_omitted(data):
    symbols = set(promise.load_units(LabelLoader(data), get_releases("promise"))["class"]["symbol"])
    assert {"shop.Delta1", "shop.Delta1.Inner"} <= symbols
    assert not {"shop.Delta0", "shop.Delta2.Inner"} & symbols


@pytest.mark.parametrize("contents", [b"", b"File,Other\na,b\n"])
def test_corrupt_table_error_names_file(server, tmp_path, contents):
    data_directory, release = DataDirectory(tmp_path), get_releases("jira")[0]
    path = data_directory.get_table_path(release.table_name)
    path.parent.mkdir(parents=True)
    path.write_bytes(contents)
    with pytest.raises(CreakError, match=r"alpha-1\.csv.*delete it"):
        jira.read_file_labels(data_directory, release)


@pytest.mark.parametrize("name", TRAINING_DATASETS)
def test_unit_tables_have_the_declared_columns(data, name):
    label_columns = schema.REVIEW_COLUMNS if name == "mlcq" else schema.DEFECT_COLUMNS
    tables = TRAINING_DATASETS[name].load_units(LabelLoader(data), get_releases(name))
    assert "class" in tables
    for table in tables.values():
        assert {*schema.SOURCE_COLUMNS, *label_columns} <= set(table)
