"""Initializer blocks and lambdas in field initializers are units of kind `method`."""

import subprocess
from pathlib import Path

import pytest

from creak.java.parsed_file import parse_file
from creak.refactoring.suppress_warning import create_suppression_edits
from tests.analysis.rules.support import BUNDLE
from tests.command import run_command, run_json
from tests.requirements import require_program

STEPS = "".join(f"if (a > {n}) {{\nt += b * {n};\n}}\n" for n in range(100))
BLOCK = f"{{\nint a = 1, b = 2, t = 0;\n{STEPS}}}"
LONG_UNITS = {
    "static": f"class A {{\n  static {BLOCK}\n}}",
    "instance": f"class A {{\n  {BLOCK}\n}}",
    "same line": f"class A {{ static {BLOCK} }}",
    "field": f"class A {{\n  Runnable r = () -> {BLOCK};\n}}",
    "annotated": f'interface A {{\n@SuppressWarnings("x") Runnable[] r = {{() -> {BLOCK}}};\n}}',
    "enum": f"enum A {{\n  B(() -> {BLOCK});\n  A(Runnable r) {{}}\n}}",
}
SOURCE = """enum A {
    B(x -> x, (int x, int y) -> { return x > y ? x : y; });
    static { if (a) g(() -> 1); }
    { new C() { { g(); } void h() { if (a) g(); } }; }
    static { g(); }
    F f = a ? x -> y -> x : null, g = () -> new C() { F i = () -> 1; };
    void m() { g(() -> 1); }
}"""


@pytest.fixture(autouse=True)
def _temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_source(source):
    Path("A.java").write_text(source)
    report = run_json("check", "--unused-suppressions", "A.java", "--model", BUNDLE)
    symbols = [
        finding["symbol"] for finding in report["findings"] if finding["rule"] == "long-method"
    ]
    return symbols, [problem["message"] for problem in report["problems"]]


def test_units_have_symbols_names_and_parents():
    assert [
        (str(unit.symbol), unit.name, unit.parent) for unit in parse_file(SOURCE).units[1:]
    ] == [
        ("A#B-lambda", "lambda in B", 0),
        ("A#B-lambda-2", "lambda in B", 0),
        ("A#static-initializer", "static initializer", 0),
        ("A#instance-initializer", "instance initializer", 0),
        ("A$1#instance-initializer", "instance initializer", 4),
        ("A$1#h()", "h", 4),
        ("A#static-initializer-2", "static initializer", 0),
        ("A#f-lambda", "lambda in f", 0),
        ("A#g-lambda", "lambda in g", 0),
        ("A$2#i-lambda", "lambda in i", 9),
        ("A#m()", "m", 0),
    ]


def test_class_metrics_count_initializers_once_and_not_as_methods():
    metrics = parse_file(SOURCE).units[0].metrics
    names = ("methods", "cyclomatic", "total_cyclomatic", "lambdas", "statements", "returns")
    assert [metrics[name] for name in names] == [1, 4, 6, 7, 9, 1]


def test_a_lambda_is_measured_like_a_method():
    body = "{ if (a > 0) { g(() -> a); } }"
    _, function, method = parse_file(
        f"class A {{ F f = (int a) -> {body}; void m(int a) {body} }}"
    ).units
    # The method's return type and name are two more words.
    assert {**function.metrics, "code_words": 9, "non_table_words": 9} == method.metrics


def test_omitting_trivial_units_keeps_the_class_metrics_and_every_parent():
    complete, reduced = parse_file(SOURCE), parse_file(SOURCE, max_omitted_bytes=512)
    assert reduced.units[0].metrics == complete.units[0].metrics
    assert [str(unit.symbol) for unit in reduced.units] == [
        "A",
        "A#instance-initializer",
        "A#g-lambda",
    ]
    assert len(reduced.units) + reduced.omitted_method_count == len(complete.units)


@pytest.mark.parametrize("case", LONG_UNITS)
def test_a_long_unit_is_reported_and_explained(case):
    unit = parse_file(LONG_UNITS[case]).units[1]
    assert check_source(LONG_UNITS[case]) == ([str(unit.symbol)], [])
    explanation = run_command("explain", "A.java:20", "--model", BUNDLE).stdout
    assert explanation.startswith(f"A.java:{unit.name_span.line}: {unit.name}\n")
    assert "into a method that takes a, b and t" in explanation
    assert str(unit.symbol) in run_command("metrics", "--format", "csv").stdout


def test_the_quick_fix_suppresses_and_compiles(tmp_path):
    for index, source in enumerate(LONG_UNITS.values()):
        parsed, lines = parse_file(source), source.split("\n")
        for (line, column, _, _), text in create_suppression_edits(
            parsed.syntax, parsed.units[1], "long-method"
        )[::-1]:
            lines[line - 1] = lines[line - 1][: column - 1] + text + lines[line - 1][column - 1 :]
        assert check_source("\n".join(lines)) == ([], [])
        (tmp_path / f"Fixed{index}.java").write_text(f"package p{index};" + "\n".join(lines))
    subprocess.run([require_program("javac"), *tmp_path.glob("Fixed*.java")], check=True)


@pytest.mark.parametrize(
    "suppression", ['@SuppressWarnings("creak:long-method")', "// creak: ignore[long-method]\n"]
)
def test_a_suppression_on_a_field_covers_only_its_value(suppression):
    anonymous = f"new Runnable() {{ public void run() {BLOCK} }}"
    field = f"Runnable[] r = {{() -> {{}}, () -> {BLOCK}, {anonymous}}};"
    source = f"class A {{\n{suppression} {field}\nRunnable s = () -> {BLOCK};\n}}"
    assert check_source(source) == (["A#s-lambda"], [])


def test_an_unused_suppression_on_a_field_is_listed_once():
    source = 'class A { @SuppressWarnings("creak") F[] f = {() -> 1, () -> 2}; }'
    assert check_source(source) == ([], ["line 1: the suppression of all rules hides nothing"])
