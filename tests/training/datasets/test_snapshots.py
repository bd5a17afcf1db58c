import pandas as pd
import pytest

from creak.api import Repository, Workspace
from creak_training.datasets.snapshots import load_snapshots
from creak_training.mining.labels import EDIT_COLUMNS
from creak_training.util.parallel import Compute
from tests.gitrepo import GitRepo


def load_class_names(directory, files):
    root = directory / "repo"
    commit = GitRepo(root).commit({"Plain.java": "class Plain {}", **files})
    workspace = Workspace(root)

    def get_settings(path):
        return workspace.get_settings(root / path)

    edits = pd.DataFrame(columns=EDIT_COLUMNS)
    [tables] = load_snapshots(Repository(root), [commit], edits, get_settings, directory, Compute())
    return dict(zip(tables["class"]["path"], tables["class"]["name"], strict=True))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_each_file_is_decoded_with_its_encoding_setting(tmp_path, encoding):
    files = {
        "legacy/creak.toml": f'encoding = "{encoding}"',
        "legacy/A.java": "class Größe {}".encode(encoding),
        "B.java": "class Maß {}".encode(),
    }
    expected = {"Plain.java": "Plain", "legacy/A.java": "Größe", "B.java": "Maß"}
    assert load_class_names(tmp_path, files) == expected


def test_generated_code_is_included_only_under_check_generated(tmp_path):
    source = "@Generated class Parser {}"
    files = {"on/creak.toml": "check-generated = true", "on/A.java": source, "off/A.java": source}
    assert set(load_class_names(tmp_path, files)) == {"Plain.java", "on/A.java"}
