"""Snapshots of every external format, on the fixture bundle. Update with `--snapshot-update`."""

import json
import re
import shutil
from pathlib import Path

import pytest

from creak.inference.bundle import open_bundle
from tests.command import run_command
from tests.gitrepo import GitRepo
from tests.java import FIXTURE_BUNDLE, SAMPLE, build_branching_method
from tests.snapshots import TextFileExtension

NESTED = """package library;
class Shelf {
    static int count;
    static { count = 1; }
    static class Row { int size() { class Local { } return 0; } }
    Runnable task = new Runnable() {
%s
    };
}
"""
COMMANDS = {
    "check-text": "check --hints --show-skipped --unused-suppressions",
    **{f"check-{name}": f"check --format {name}" for name in ("json", "sarif", "github", "gitlab")},
    "staged-text": "check --staged",
    "staged-json": "check --staged --format json",
    **{
        f"metrics-{n}": f"metrics Loan.java Shelf.java --format {n}"
        for n in ("table", "json", "csv")
    },
    "explain": "explain Library.java",
}


def round_floats(text):
    """The last digits of a float32 score depend on the CPU."""
    return re.sub(r"\d+\.\d{4,}(?:e-\d+)?", lambda match: f"{float(match[0]):.3f}", text)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    repository = GitRepo(shutil.copytree(SAMPLE, tmp_path_factory.mktemp("formats") / "library"))
    library = (SAMPLE / "Library.java").read_text()
    repository.write({"Parser.java": "// @generated\nclass Parser {}", "Broken.java": "class B {"})
    for index in range(32):
        subject = "Fix a crash" if index % 2 else "Extend the library"
        repository.commit({"Library.java": f"{library}// {index}\n"}, subject)
    repository.stage({"Shelf.java": NESTED % build_branching_method()})
    return repository


@pytest.mark.parametrize("name", COMMANDS)
def test_format(name, repository, snapshot, monkeypatch):
    monkeypatch.chdir(repository.path)
    result = run_command(*COMMANDS[name].split(), "--model", FIXTURE_BUNDLE)
    text = f"status {result.exit_code}\n{result.stderr}\n{result.stdout}"
    assert round_floats(text) == snapshot(extension_class=TextFileExtension)


def test_report_data(repository, snapshot, monkeypatch):
    monkeypatch.chdir(repository.path)
    page = run_command("report", "-o", "-", "--model", FIXTURE_BUNDLE).stdout
    data = json.loads(re.search(r"<script[^>]*application/json[^>]*>(.*?)</script>", page)[1])
    assert json.dumps(data, indent=1) == snapshot(extension_class=TextFileExtension)


def test_manifest_is_written_as_it_was_read():
    assert (
        open_bundle(FIXTURE_BUNDLE).manifest.to_json()
        == Path(FIXTURE_BUNDLE, "manifest.json").read_text()
    )
