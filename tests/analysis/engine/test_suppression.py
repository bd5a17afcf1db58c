from pathlib import Path

import pytest

from tests.analysis.rules.support import BUNDLE
from tests.command import run_command, run_json
from tests.java_builders import build_class, build_long_method

TOTAL_METHOD, WEIGH_METHOD = build_long_method("total"), build_long_method("weigh", word="mass")


@pytest.fixture(autouse=True)
def _temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_source(text):
    """Return the names of the reported long methods, and the unused suppression messages."""
    Path("Till.java").write_text(text, newline="")
    report = run_json("check", "--unused-suppressions", "--model", BUNDLE)
    findings = [finding for finding in report["findings"] if finding["rule"] == "long-method"]
    method_names = [finding["message"].split()[0] for finding in findings]
    return method_names, [problem["message"] for problem in report["problems"]]


@pytest.mark.parametrize(
    "method",
    [
        '@SuppressWarnings("creak:long-method")' + TOTAL_METHOD,
        '@SuppressWarnings({"unchecked", "creak:long-method"})' + TOTAL_METHOD,
        '@java.lang.SuppressWarnings(value = "creak:long-method")' + TOTAL_METHOD,
        '@SuppressWarnings("creak")' + TOTAL_METHOD,
        "// creak: ignore[long-method]\n" + TOTAL_METHOD,
        "// creak: ignore[long-method] it is one formula\r\n/** Sums. */\r\n@Deprecated"
        + TOTAL_METHOD,
        "@Deprecated\n// creak: ignore[long-method]\n" + TOTAL_METHOD,
        "/* creak: ignore */" + TOTAL_METHOD,
        TOTAL_METHOD.replace("{", "{ // creak: ignore[long-method]", 1),
    ],
    ids=lambda method: method[:50],
)
def test_suppression_applies_only_to_its_declaration(method):
    assert check_source(build_class("Till", method, WEIGH_METHOD)) == (["weigh"], [])


CONSTANTS = """
    static final String PREFIX = "creak:", LONG = PREFIX + "long-method", CYCLE = CYCLE + "";
    static String MUTABLE = "creak:long-method";
    interface Rules { String ALL = "creak", LONG = Till.LONG; }
    interface Other extends Rules { String LONG = "unchecked"; }
"""


@pytest.mark.parametrize(
    ("value", "is_suppressed"),
    [
        ("LONG", True),
        ("Till.LONG", True),
        ("Rules.LONG", True),
        ("Till.Other.ALL", True),
        ('value = {"unchecked", (LONG)}', True),
        ('PREFIX + "long-" + "method"', True),
        ("Other.LONG", False),
        ("Elsewhere.LONG", False),
        ('"creak:" + Elsewhere.RULE', False),
        ("MUTABLE", False),
        ("CYCLE", False),
    ],
)
def test_constants_of_the_same_file_are_evaluated(value, is_suppressed):
    text = build_class(
        "Till", f"@SuppressWarnings({value})" + TOTAL_METHOD, WEIGH_METHOD, CONSTANTS
    )
    assert check_source(text) == (["weigh"] if is_suppressed else ["total", "weigh"], [])


def test_a_constant_resolves_in_the_scope_of_its_annotation():
    inner = (
        f'class Inner {{ static final String LONG = ""; @SuppressWarnings(LONG) {WEIGH_METHOD} }}'
    )
    text = build_class("Till", "@SuppressWarnings(LONG)" + TOTAL_METHOD, inner, CONSTANTS)
    assert check_source(text) == (["weigh"], [])


def test_class_suppression_applies_to_nested_units():
    inner = f"// creak: ignore[long-method]\nclass Inner {{ class Deep {{ {TOTAL_METHOD} }} }}\n"
    assert check_source(build_class("Till", inner, WEIGH_METHOD)) == (["weigh"], [])


@pytest.mark.parametrize(
    "prefix",
    ['@SuppressWarnings("all")', '@Other("creak")', 'String s = "// creak: ignore";\n'],
)
def test_similar_annotations_and_strings_do_not_suppress(prefix):
    assert check_source(build_class("Till", prefix, TOTAL_METHOD)) == (["total"], [])


def test_unused_suppressions_are_listed_on_request_with_exit_status_0():
    text = build_class(
        "Till",
        "// creak: ignore[long-method, god-class]\n",
        TOTAL_METHOD,
        '@SuppressWarnings("creak:long-metod") void shut() {\n',
        "// creak: ignore[long-method]\nshut(); }\n",
    )
    assert check_source(text) == (
        [],
        [
            "line 4: the suppression of god-class hides nothing",
            "line 159: the suppression of long-metod names no rule",
            "line 160: the suppression of long-method hides nothing",
        ],
    )
    assert run_command("check", "--model", BUNDLE).stderr == ""
    result = run_command("check", "--model", BUNDLE, "--unused-suppressions")
    assert result.exit_code == 0 and "Till.java: problem: line 4:" in result.stderr
