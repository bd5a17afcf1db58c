"""Text, JSON and the table, as the command prints them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from creak.java.metrics import METRICS
from tests.command import run_command, run_json
from tests.java_builders import build_class, build_god_class, build_long_method

TILL = build_class("Till", build_long_method("total"))
SCORES = {
    "class": {"defect-risk", "god-class", "data-class"},
    "method": {"defect-risk", "long-method", "feature-envy"},
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, fixture_bundle):
    monkeypatch.chdir(tmp_path)
    Path("src/test").mkdir(parents=True)
    Path("src/Till.java").write_text(TILL)
    Path("src/Shop.java").write_text(build_god_class())
    Path("src/test/TillTest.java").write_text(build_class("TillTest", "void run() {}"))


def test_json_findings_keep_the_contract():
    report = run_json("check")
    finding = next(entry for entry in report["findings"] if entry["rule"] == "long-method")
    assert 0 < finding.pop("score") <= 1
    assert finding.pop("message").startswith("total has 154 lines of code")
    assert finding == {
        "rule": "long-method",
        "severity": "warning",
        "path": "src/Till.java",
        "symbol": "shop.Till#total(int,int)",
        **{"line": 4, "column": 9, "end_line": 4, "end_column": 14},
    }
    assert (report["problems"], report["models"]) == ([], ["released"])
    assert report["history"] == {"files_with": 0, "files_without": {"not in a git repository": 3}}


def test_text_matches_json_and_counts_hints():
    findings = run_json("check")["findings"]
    lines = [
        "{path}:{line}:{column}: {severity} {rule}: {message}".format(**finding)
        for finding in findings
    ]
    non_hint_lines = [line for line in lines if ": hint " not in line]
    assert run_command("check", "--hints").stdout.splitlines()[: len(lines)] == lines
    text = run_command("check").stdout
    assert text.split("\n\n")[0].splitlines() == non_hint_lines != lines
    summary = (
        rf"Checked 3 files: 2 warnings, {len(non_hint_lines) - 2} info, \d hints? \(--hints lists"
    )
    assert re.search(summary, text)
    assert text.endswith(
        "Model: released, code only, without git history (not in a git repository).\n"
    )


def test_text_ends_with_the_ten_riskiest_classes_outside_tests():
    for block_count in range(12):
        Path(f"C{block_count}.java").write_text(
            build_class(f"C{block_count}", build_long_method("f", block_count))
        )
    units = run_json("metrics")["units"]
    rated = [unit for unit in units if unit["kind"] == "class" and "Test" not in unit["symbol"]]
    rated.sort(key=lambda unit: -unit["scores"]["defect-risk"])
    rows = re.findall(r"^ +([\d.]+)×  (\S+)  (\S+):3$", run_command("check").stdout, re.MULTILINE)
    assert rows == [(f"{u['risk']:.1f}", u["symbol"], u["path"]) for u in rated[:10]]


@pytest.mark.parametrize(
    ("severity", "statuses"),
    [("warning", [1, 1, 1, 0]), ("info", [0, 1, 1, 0]), ("hint", [0, 0, 1, 0])],
)
def test_exit_status_follows_fail_on_and_failing_findings_are_listed(severity, statuses):
    rules = f"[rules]\ndefect-risk.enabled = false\nlong-method.severity = '{severity}'"
    Path("creak.toml").write_text(rules)
    levels = ("warning", "info", "hint", "never")
    results = [run_command("check", "src/Till.java", "--fail-on", level) for level in levels]
    assert [result.exit_code for result in results] == statuses
    assert all("long-method" in result.stdout for result in results if result.exit_code)


def test_problems_go_to_standard_error_and_into_json():
    Path("Broken.java").write_text("class Broken { int")
    assert run_command("check", "Broken.java").exit_code == 0
    for command, key in (("check", "findings"), ("metrics", "units")):
        result = run_command(command, "src", "Gone.java", "Broken.java", "--format", "json")
        report = json.loads(result.stdout)
        assert result.exit_code == 2 and report[key]
        assert [problem["path"] for problem in report["problems"]] == ["Broken.java", "Gone.java"]
        assert re.fullmatch(r"Broken.java: problem: .*\nGone.java: error: .*\n", result.stderr)


def test_empty_directory_gives_complete_documents():
    Path("empty").mkdir()
    assert run_json("check", "empty")["findings"] == run_json("metrics", "empty")["units"] == []
    assert run_command("check", "empty").stdout.startswith("Checked 0 files")


def test_json_metrics_score_every_unit():
    units = run_json("metrics")["units"]
    assert len(units) == 3 + 90 + 1 + 1
    for unit in units:
        assert set(unit["scores"]) == SCORES[unit["kind"]]
        assert all(0 <= score <= 1 for score in unit["scores"].values())
        assert set(unit["metrics"]) == {
            metric.name for metric in METRICS if unit["kind"] in metric.kinds
        }
    total = next(unit for unit in units if unit["symbol"] == "shop.Till#total(int,int)")
    assert (total["path"], total["start_line"], total["end_line"]) == ("src/Till.java", 4, 157)
    assert total["tokens"] > 510 and total["metrics"]["parameters"] == 2


def test_table_aligns_each_value_with_its_heading():
    heading, path, *rows = run_command("metrics", "src/Till.java").stdout.splitlines()
    assert path == "src/Till.java"
    *columns, symbol_column = re.finditer(r" *(\S+)", heading)
    for row, unit in zip(rows, run_json("metrics", "src/Till.java")["units"], strict=True):
        values = {**unit, **unit["metrics"], **{k: f"{v:.2f}" for k, v in unit["scores"].items()}}
        for column in columns:
            assert row[slice(*column.span())].strip() == str(values.get(column[1], ""))
        assert row[symbol_column.start(1) :] == unit["symbol"]


@pytest.mark.parametrize("command", ["check", "metrics"])
def test_control_characters_in_names_are_escaped(command):
    Path("a\x1b]0;title\x07\nb.java").write_text(TILL + "int")
    result = run_command(command)
    assert r"a\x1b]0;title\x07\nb.java" in result.stdout and "\x1b" not in result.output


def test_legacy_stdout_encoding_is_supported():
    Path("Größe.java").write_text(TILL)
    process = subprocess.run(
        [sys.executable, "-m", "creak", "check", "--no-cache", "Größe.java"],
        env={"PYTHONIOENCODING": "cp437", "LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="cp437",
    )
    assert (process.returncode, process.stderr) == (1, "")
    assert "Größe.java:4:9: warning long-method" in process.stdout
