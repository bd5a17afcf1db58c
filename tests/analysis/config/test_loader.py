"""`creak.toml`: how it is read, found and applied."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.config.loader import SettingsError, parse_settings
from creak.config.settings import Settings, WorseSettings
from creak.rules.registry import OPTION_TYPES
from creak.util.errors import CreakError
from creak.workspace.workspace import Workspace
from tests.command import run_command, run_json
from tests.java_builders import build_class, build_long_method

SOURCE = Path("/project/creak.toml")
TOML = """\
# Réglages
exclude = [
    "build/",  # generated
]
model = "../models/own"

[rules.long-method]
warning-threshold = 0.9

[worse]
statements = 5
"""
TILL = build_class("Till", build_long_method("total", 22))


@pytest.fixture
def write_files(tmp_path, monkeypatch, fixture_bundle):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


def get_severities(rule, *arguments):
    findings = run_json("check", *arguments)["findings"]
    return {finding["path"]: finding["severity"] for finding in findings if finding["rule"] == rule}


@pytest.mark.parametrize(
    "data",
    [
        TOML.encode(),
        TOML.replace("\n", "\r\n").encode(),
        TOML.replace("\n", "\r").encode(),
        codecs.BOM_UTF8 + TOML.encode(),
        TOML.encode("latin-1"),
        TOML.replace("    ", "\t").replace(" = ", "\t=\t").encode(),
        TOML.replace("\n", "  \n").encode(),
        TOML.rstrip().encode(),
    ],
    ids=["plain", "CRLF", "CR", "BOM", "Latin-1", "tabs", "trailing spaces", "no final newline"],
)
def test_encoding_and_whitespace_do_not_change_the_settings(data):
    assert parse_settings(data, SOURCE, OPTION_TYPES) == Settings(
        exclude=("build/",),
        model=Path("/models/own").absolute(),
        rules={"long-method": OPTION_TYPES["long-method"](warning_threshold=0.9)},
        worse=WorseSettings(statements=5),
        source=SOURCE,
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"exclued = []", "unknown key 'exclued'; did you mean 'exclude'?"),
        (b"fail_on = 'info'", "did you mean 'fail-on'?"),
        (b"[rule.god-class]", "did you mean 'rules'?"),
        (b"[rules.godclass]", "unknown key 'rules.godclass'; did you mean 'rules.god-class'?"),
        (b"[rules.overflow]\nthreshold = 1", "unknown key 'rules.overflow.threshold'"),
        (b"[worse]\nshares = 1", "did you mean 'worse.share'?"),
        (b"[worse]\nexclude = []", "'worse.exclude'; move 'exclude' above the first [table]"),
        (b"[rules]\ngod-class = false", "set enabled = false"),
        (b"exclude = 'build/'", "exclude must be a list"),
        (b"history = 'no'", "history must be true or false, not 'no'"),
        (b"fail-on = 'error'", 'fail-on must be one of "warning", "info", "hint", "never"'),
        (b"encoding = 'hex'", "encoding must be a text encoding"),
        (b"rules.god-class.threshold = 50", "threshold must be a number from 0 to 1, not 50"),
        (b"worse.share = nan", "share must be a number"),
        (b"worse.statements = true", "statements must be a whole number"),
        (b"\nexclude = [build]", "not valid TOML: Invalid value (at line 2"),
        (TOML.encode("utf-16"), "save it as UTF-8"),
        ('exclude = ["généré/"]'.encode("latin-1"), "exclude is not valid UTF-8"),
    ],
)
def test_error_names_its_cause(data, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        parse_settings(data, SOURCE, OPTION_TYPES)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("statements = 20", 5),
        ("statements = 2", 2),
        ("class-statements = 3", 3),
        ("statements = 2\nadded-statements = 5", 5),
    ],
)
def test_added_statements_defaults_to_at_most_the_other_limits(table, expected):
    assert (
        parse_settings(f"[worse]\n{table}".encode(), SOURCE, OPTION_TYPES).worse.added_statements
        == expected
    )


_KEYS = "exclude tests encoding model fail-on rules rules.overflow.grade rules.overflow worse.share"
_VALUES = """1 -1 inf true "" "\\u0000" [] [1] ["\\\\"] ["!"] ["[z-a]"] {} {a=1} 2024-01-01 [[]]"""
_VALUES += f" {10**400}"


@pytest.mark.parametrize("key", _KEYS.split())
def test_value_of_any_type_is_accepted_or_raises_settings_error(key):
    messages = []
    for value in _VALUES.split():
        try:
            parse_settings(f"{key} = {value}".encode(), SOURCE, OPTION_TYPES).is_excluded(SOURCE)
        except SettingsError as error:
            messages.append(str(error))
    assert len(messages) > 8 and all(key.split(".")[0] in message for message in messages)


@given(st.integers(0, len(TOML)), st.integers(0, 9), st.binary(max_size=4))
def test_mutated_file_is_parsed_or_raises_settings_error(start, length, noise):
    data = TOML.encode()
    with suppress(SettingsError):
        assert parse_settings(
            data[:start] + noise + data[start + length :], SOURCE, OPTION_TYPES
        ).source


def test_error_names_the_file_even_without_java_files(write_files):
    write_files({"creak.toml": "histroy = false"})
    with pytest.raises(CreakError, match=r"creak\.toml: unknown key 'histroy'"):
        run_command("check")


def test_only_the_nearest_settings_file_applies(write_files, monkeypatch):
    write_files(
        {
            "creak.toml": "rules.long-method.severity = 'hint'",
            "a/deep/Till.java": TILL,
            "b/creak.toml": "",
            "b/deep/Till.java": TILL,
        }
    )
    assert get_severities("long-method") == {
        "a/deep/Till.java": "hint",
        "b/deep/Till.java": "warning",
    }
    monkeypatch.chdir("a/deep")
    assert get_severities("long-method") == {"Till.java": "hint"}


def test_flags_override_the_settings_file(write_files, fixture_bundle):
    write_files({"creak.toml": "fail-on = 'never'\nmodel = 'missing'", "Till.java": TILL})
    with pytest.raises(CreakError, match="missing"):
        run_command("check")
    assert run_command("check", "--model", fixture_bundle).exit_code == 0
    assert run_command("check", "--model", fixture_bundle, "--fail-on", "warning").exit_code == 1
    assert not Workspace(overrides={"history": False}).get_settings(Path("Till.java")).history


def test_excludes_are_relative_to_the_file_and_cover_named_files(write_files, monkeypatch):
    write_files(
        {"creak.toml": "exclude = ['/old/']", "old/Till.java": TILL, "src/old/Till.java": TILL},
    )
    assert list(get_severities("long-method")) == ["src/old/Till.java"]
    monkeypatch.chdir("src")
    assert list(get_severities("long-method", "../old/Till.java", "old/Till.java")) == [
        "old/Till.java"
    ]


@pytest.mark.parametrize(
    ("settings", "rule", "severities"),
    [
        ("rules.long-method.enabled = false", "long-method", []),
        ("rules.long-method.threshold = 1", "long-method", []),
        ("rules.long-method.warning-threshold = 1", "long-method", ["hint"]),
        ("rules.defect-risk = {threshold = 0, method-threshold = 1}", "defect-risk", ["info"]),
        (
            "rules.defect-risk = {threshold = 0, method-threshold = 0}",
            "defect-risk",
            ["info", "hint"],
        ),
        ("tests = ['Till.java']\nrules.defect-risk.threshold = 0", "defect-risk", []),
        ("", "overflow", []),
        ("rules.overflow = {grade = 'mild', severity = 'warning'}", "overflow", ["warning"] * 2),
    ],
)
def test_rule_settings_take_effect(write_files, settings, rule, severities):
    write_files({"creak.toml": settings, "Till.java": TILL})
    findings = run_json("check")["findings"]
    assert [finding["severity"] for finding in findings if finding["rule"] == rule] == severities


def test_encoding_and_check_generated_take_effect(write_files):
    write_files({"Till.java": TILL.replace("public", '@Generated("tool") public').encode("utf-16")})
    assert "encoding" in run_command("check").stderr
    write_files({"creak.toml": "encoding = 'utf-16'"})
    assert "Skipped 1 generated file" in run_command("check").stdout
    write_files({"creak.toml": "encoding = 'utf-16'\ncheck-generated = true"})
    assert get_severities("long-method") == {"Till.java": "warning"}
