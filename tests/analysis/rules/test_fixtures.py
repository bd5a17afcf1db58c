"""Snapshots of each rule's findings on the fixture bundle. Update with `--snapshot-update`.

A rule has `fixtures/RULE-ID.java`, and optionally `fixtures/RULE-ID.toml` as its `creak.toml`.
"""

import shutil
from pathlib import Path

import pytest

from creak.api import RULES, SETTINGS_FILE
from tests.analysis.rules.support import find_findings
from tests.snapshots import TextFileExtension

FIXTURES = Path(__file__).parent / "fixtures"


def format_findings(findings):
    lines = []
    for finding in findings:
        lines.append(
            f"{finding.span.line}:{finding.span.column} {finding.severity} {finding.symbol}"
        )
        lines.append(f"  {finding.message}")
        for span, message in finding.related_locations:
            lines.append(f"  related {span.line}:{span.column}: {message}")
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("rule", RULES)
def test_rule_findings(rule, tmp_path, snapshot):
    source_path, settings_path = FIXTURES / f"{rule}.java", FIXTURES / f"{rule}.toml"
    assert source_path.exists(), f"rule {rule} has no fixture: add {source_path}"
    if settings_path.exists():
        shutil.copy(settings_path, tmp_path / SETTINGS_FILE)
    source = source_path.read_text(encoding="utf-8")
    sections = {
        path: format_findings(f for f in find_findings(tmp_path, source, path) if f.rule == rule)
        for path in ("src/main/java/Fixture.java", "src/test/java/FixtureTest.java")
    }
    assert any(sections.values()), f"{source_path.name} has no {rule} finding"
    text = "\n".join(f"# As {path}\n{findings}" for path, findings in sections.items())
    assert text == snapshot(extension_class=TextFileExtension)


def test_every_fixture_belongs_to_a_rule():
    assert {path.stem for path in FIXTURES.iterdir()} <= set(RULES)
