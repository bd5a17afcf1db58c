"""Encodings, line endings, and input that cannot be analyzed."""

import json
import os
import resource
import shutil

import pytest

from creak.core.limits import MAX_CLASS_NESTING, MAX_FILE_BYTES
from creak.java.parsed_file import parse_file
from creak.util.errors import SourceError
from tests.command import run_command, run_json, run_process
from tests.java import FIXTURE_BUNDLE, SAMPLE

SOURCE = (SAMPLE / "Library.java").read_text().replace("welcome", "très bien")
VARIANTS = {
    "CRLF": SOURCE.replace("\n", "\r\n").encode(),
    "lone CR": SOURCE.replace("\n", "\r").encode(),
    "BOM": SOURCE.encode("utf-8-sig"),
    "Latin-1": SOURCE.encode("latin-1"),
    "tabs": SOURCE.replace("    ", "\t").encode(),
    "trailing spaces": SOURCE.replace("\n", "  \n").encode(),
    "no final newline": SOURCE.rstrip().encode(),
}


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Library.java").write_text(SOURCE)
    return tmp_path / "Library.java"


@pytest.mark.parametrize("variant", VARIANTS)
def test_formatting_changes_no_metric_or_score(library, variant):
    def measure_units():
        return [unit | {"column": None} for unit in run_json("metrics")["units"]]

    expected = measure_units()
    library.write_bytes(VARIANTS[variant])
    assert measure_units() == expected


def test_utf_16_error_names_the_encoding_setting(library):
    expected = run_json("metrics")
    library.write_bytes(SOURCE.encode("utf-16"))
    result = run_command("metrics")
    assert result.exit_code == 2 and 'encoding = "utf-16"' in result.stderr
    library.with_name("creak.toml").write_text('encoding = "utf-16"')
    assert run_json("metrics") == expected


def test_each_bad_file_gets_one_error_and_the_others_are_checked(library, tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    expected = run_json("check")["findings"]
    (tmp_path / "Binary.java").write_bytes(b"\xca\xfe\xba\xbe\0\0\0\x34" * 99)
    (tmp_path / "Dangling.java").symlink_to("gone")
    (tmp_path / "Loop.java").symlink_to("Loop.java")
    (tmp_path / "Nested.java").write_text("class A {" * 9999 + "}" * 9999)
    os.mkfifo(tmp_path / "Pipe.java")
    with (tmp_path / "TooLarge.java").open("wb") as file:
        file.truncate(1000 * MAX_FILE_BYTES)
    status, output, errors = run_process(
        tmp_path, "check", ".", "absent", "--format=json", preexec_fn=limit_memory
    )
    names = ["Binary", "Dangling", "Loop", "Nested", "Pipe", "TooLarge"]
    paths = [*(f"{name}.java" for name in names), "absent"]
    assert [line.partition(": error: ")[0] for line in errors.splitlines()] == paths
    assert [problem["path"] for problem in json.loads(output)["problems"]] == paths
    assert f" {MAX_CLASS_NESTING}" in errors and "10 MB" in errors
    assert (status, json.loads(output)["findings"]) == (2, expected)


def test_syntax_error_is_a_non_fatal_problem(library):
    library.write_text(SOURCE.replace("int imported = 0;", "int imported = ;"))
    result = run_command("check", "--fail-on=never")
    assert result.exit_code == 0 and "syntax error at line 84" in result.stderr
    assert "importMembers has" in result.stdout


def test_parse_timeout_raises_and_leaves_the_parser_usable(monkeypatch):
    monkeypatch.setattr("creak.java.syntax.PARSE_SECONDS", 0)
    monkeypatch.setattr("creak.java.syntax.PARSE_SECONDS_PER_MEGABYTE", 0.01)
    with pytest.raises(SourceError, match="timeout"):
        parse_file("class A { void f() { " + "+-*" * 100_000)
    monkeypatch.undo()
    assert [unit.name for unit in parse_file("class B {}").units] == ["B"]


def test_corrupt_bundle_error_names_the_file(library, tmp_path):
    bundle = shutil.copytree(FIXTURE_BUNDLE, tmp_path / "bundle")
    (bundle / "tokenizer.json").write_text("{}")
    status, output, errors = run_process(tmp_path, "check", "--model=bundle")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert "tokenizer.json" in errors
