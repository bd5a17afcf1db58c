"""A bundle and a `creak.toml` written at commit 0da6dbc must open in every later release."""

import json
import shutil

import pytest

from creak.config.loader import parse_settings
from creak.rules.registry import OPTION_TYPES
from tests.command import run_json
from tests.java import ROOT, SAMPLE

RELEASED = ROOT / "tests/fixtures/released"


def test_released_bundle_gives_its_recorded_scores():
    expected = json.loads((RELEASED / "scores.json").read_bytes())
    paths = SAMPLE / "Member.java", SAMPLE / "Loan.java"
    report = run_json("metrics", "--no-history", "--model", RELEASED / "bundle", *paths)
    assert report["models"] == ["released"]
    assert {unit["symbol"]: unit["scores"] for unit in report["units"]} == {
        symbol: pytest.approx(scores, abs=1e-5) for symbol, scores in expected.items()
    }


def test_released_settings_keep_every_value():
    path = RELEASED / "creak.toml"
    settings = parse_settings(path.read_bytes(), path, OPTION_TYPES)
    assert settings.exclude == ("build/", "/legacy/**/*Stub.java")
    assert (settings.tests, settings.encoding) == (("fixtures/",), "cp1252")
    assert (settings.model, settings.fail_on) == (RELEASED / "bundle", "info")
    assert (settings.history, settings.check_generated) == (False, True)
    rules, worse = settings.rules, settings.worse
    assert (rules["defect-risk"].threshold, rules["defect-risk"].method_threshold) == (0.3, 0.1)
    assert (rules["overflow"].grade, rules["overflow"].severity) == ("mild", "info")
    assert (rules["god-class"].threshold, rules["god-class"].warning_threshold) == (0.4, 0.6)
    assert (rules["long-method"].warning_threshold, rules["data-class"].threshold) == (0.7, 0.5)
    assert not rules["feature-envy"].enabled
    assert (worse.share, worse.statements, worse.class_statements) == (0.1, 8, 50)


def test_released_settings_select_the_released_bundle(tmp_path):
    project = shutil.copytree(RELEASED, tmp_path / "project")
    shutil.copy(SAMPLE / "Library.java", project)
    report = run_json("check", project)
    assert report["models"] == ["released"]
    rules = {finding["rule"] for finding in report["findings"]}
    assert rules == {"defect-risk", "overflow", "god-class", "long-method"}
