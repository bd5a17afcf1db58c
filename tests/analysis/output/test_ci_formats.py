"""SARIF, GitHub annotations, GitLab Code Quality and CSV."""

import csv
import io
import json
import os
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from creak.core.results import FileResult, Finding, Problem
from creak.core.symbol import Symbol
from creak.core.units import Span
from creak.java.metrics import METRICS
from creak.output import github, sarif
from creak.output.run import Run
from creak.rules.registry import RULES
from tests.command import run_command
from tests.java_builders import build_class, build_god_class, build_long_method

SPECIAL_NAME = '=cmd|"a,b": 100%0A é\n::error::.java'
TILL = build_class("Till", build_long_method("total"))


def get_output(command, output_format, status):
    result = run_command(command, "--format", output_format)
    assert result.exit_code == status, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, fixture_bundle):
    monkeypatch.chdir(tmp_path)
    Path(SPECIAL_NAME).write_text(TILL)
    Path("Shop.java").write_text(build_god_class())
    Path("Broken.java").write_text("class Broken { int")


@pytest.fixture
def findings():
    return json.loads(get_output("check", "json", 1))["findings"]


def test_sarif_is_valid_and_has_every_finding_and_problem(findings):
    Path(os.fsdecode(b"Bin\xe4r.java")).write_bytes(bytes(99))
    log = json.loads(get_output("check", "sarif", 2))
    schema = json.loads(Path(__file__).with_name("sarif-2.1.0.schema.json").read_text("utf-8"))
    jsonschema.validate(log, schema)
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(RULES)
    for result, finding in zip(run["results"], findings, strict=True):
        location = result["locations"][0]["physicalLocation"]
        uri = location["artifactLocation"]["uri"]
        assert unquote(uri) == finding["path"] and not set(uri) & set(' :"\n')
        assert location["region"]["startLine"] == finding["line"]
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"] == finding["rule"]
    (invocation,) = run["invocations"]
    assert not invocation["executionSuccessful"]
    assert [n["level"] for n in invocation["toolExecutionNotifications"]] == ["error", "warning"]


def test_sarif_message_escapes_links_and_placeholders():
    Path("Odd.java").write_text('@SuppressWarnings("creak:[{0}](1)") class Odd {}')
    log = json.loads(
        run_command("check", "Odd.java", "--unused-suppressions", "--format=sarif").stdout
    )
    (notification,) = log["runs"][0]["invocations"][0]["toolExecutionNotifications"]
    assert r"\[{{0}}\](1)" in notification["message"]["text"]


def test_github_annotation_escapes_the_file_name(findings):
    lines = get_output("check", "github", 1).splitlines()
    (problem,) = [line for line in lines if "Broken.java" in line]
    lines.remove(problem)
    assert problem.startswith("::warning file=Broken.java,title=creak::syntax error")
    assert len(lines) == len(findings)
    assert next(line for line in lines if "long-method" in line).startswith(
        '::warning file==cmd|"a%2Cb"%3A 100%250A é%0A%3A%3Aerror%3A%3A.java,'
        "line=4,endLine=4,col=9,endColumn=14,title=creak long-method::total has 154 lines"
    )
    assert lines[-1].startswith("::notice ")


def build_run(**counts):
    """Return a run with `counts` findings of each severity, whose messages are their indices."""
    findings = tuple(
        Finding(
            rule="long-method",
            severity=severity,
            path="A.java",
            symbol=Symbol("", ("A",), f"m{index}()"),
            span=Span(1, 1, 1, 2),
            score=index / count,
            message=str(index),
            unit_index=index,
        )
        for severity, count in counts.items()
        for index in range(count)
    )
    problem = Problem(path="A.java", message="syntax error")
    return Run(files=[FileResult(path="A.java", findings=findings, problems=(problem,))])


def test_sarif_keeps_the_most_severe_results_and_counts_the_rest(capsys):
    (text,) = sarif.render_findings(build_run(hint=30, info=5000, warning=2))
    (run,) = json.loads(text)["runs"]
    severities = [result["properties"]["severity"] for result in run["results"]]
    assert severities == ["warning"] * 2 + ["info"] * 4998
    assert run["results"][-1]["message"]["text"] == "2"
    message = run["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]
    assert "Omitted: 2 at level info, 30 at level hint." in message
    assert message in capsys.readouterr().err


def test_github_annotates_the_most_severe_findings_and_counts_the_rest():
    summary, *lines = github.render_findings(build_run(hint=8, info=3, warning=12))
    assert summary.startswith("::notice ")
    assert summary.endswith("Only in the log: 3 at level warning, 2 at level notice.")
    messages = [line.rpartition("::")[2] for line in lines]
    assert messages[:16] == [*map(str, range(11, -1, -1)), "syntax error", "2", "1", "0"]
    assert len(list(github.render_findings(build_run(info=10, warning=9)))) == 20


def test_gitlab_has_the_required_keys(findings):
    issues = json.loads(get_output("check", "gitlab", 1))
    for issue, finding in zip(issues, findings, strict=True):
        assert issue["location"] == {"path": finding["path"], "lines": {"begin": finding["line"]}}
        assert (issue["check_name"], issue["description"]) == (finding["rule"], finding["message"])
        assert (issue["severity"] == "major") == (finding["severity"] == "warning")


def test_fingerprints_are_distinct_and_survive_moved_lines_and_growth():
    def get_fingerprints():
        results = json.loads(get_output("check", "sarif", 1))["runs"][0]["results"]
        fingerprints = [
            issue["fingerprint"] for issue in json.loads(get_output("check", "gitlab", 1))
        ]
        assert fingerprints == [
            result["partialFingerprints"]["creakSymbol/v1"] for result in results
        ]
        line_hashes = [r["partialFingerprints"]["primaryLocationLineHash"] for r in results]
        assert line_hashes == [f"{fingerprint}:1" for fingerprint in fingerprints]
        assert len(set(fingerprints)) == len(fingerprints)
        return set(fingerprints)

    Path("Twice.java").write_text(
        build_class("Twice", build_long_method("total"), build_long_method("total"))
    )
    before = get_fingerprints()
    Path(SPECIAL_NAME).write_text(
        "\n\n" + build_class("Till", "int cash;\n", build_long_method("total", 26))
    )
    assert get_fingerprints() == before


def test_csv_matches_json_and_escapes_formulas():
    units = json.loads(get_output("metrics", "json", 0))["units"]
    rows = list(csv.DictReader(io.StringIO(get_output("metrics", "csv", 0))))
    assert rows[0]["path"] == f"'{SPECIAL_NAME}"
    for row, unit in zip(rows, units, strict=True):
        assert row["symbol"] == unit["symbol"]
        numbers = {name: float(row[name]) for name in (*unit["metrics"], *unit["scores"])}
        assert numbers == unit["metrics"] | unit["scores"]
        assert all(row[m.name] == "" for m in METRICS if m.name not in unit["metrics"])
