"""The severity of `long-method`, with the released bundle and with the default one."""

import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from creak.api import SETTINGS_FILE, Workspace, read_source
from tests.analysis.rules.support import BUNDLE, find_findings
from tests.java import CASES
from tests.java_builders import build_class, build_long_method

STATEMENTS = [
    "total += step(count, 2);",
    "int value = count > 1 ? count : limit;",
    "if (count > 3 && total < limit) { total--; } else { log(total); }",
    "for (Order order : orders) { try { ship(order); } catch (Failure e) { return 0; } }",
    "switch (count) { case 1: return 4; case 2: total = 5; break; default: log(total); }",
    "run(new Task() { void run() { log(total); } }, () -> { log(count); });",
]
BRANCHES = " ".join(f"if (count > {n}) total += {n};" for n in range(60))
CALLS = "".join(f'router.add("/path{n}", new Task{n}());\n' for n in range(90))
ASSIGNMENTS = "".join(f"int value{n} = step{n}(count);\n" for n in range(90))
ALGORITHM = "".join(f"int value{n} = mix(count, {n});\n" for n in range(90))
CASE_ROWS = "".join(f"case {n}:\ntotal = step({n});\nbreak;\n" for n in range(90))
ORDINARY = "if (count > 1) {\ntotal += step(count);\nlog(total);\n}\n" * 6


def wrap_statements(statements, name="total"):
    return f"class Shop {{ int {name}(int count) {{\n{statements}return total;\n}} }}"


def list_severities(findings):
    return [(str(f.symbol), f.severity) for f in findings if f.rule == "long-method"]


@pytest.fixture(scope="module", params=[{"model": BUNDLE}, {}], ids=["released", "default"])
def find_severities(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    workspace = Workspace(root, {"history": False, **request.param}, use_cache=False)

    @cache
    def find(source):
        return list_severities(workspace.analyze_text(root / "Shop.java", source).findings)

    return find


@pytest.fixture(scope="module")
def zero_threshold_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / SETTINGS_FILE).write_text("rules.long-method.threshold = 0")
    return root


@pytest.mark.parametrize(
    ("source", "is_warning"),
    [
        pytest.param(read_source(CASES / "flat_long_method.java"), True, id="169 flat lines"),
        pytest.param(wrap_statements(BRANCHES).replace("\n", " "), True, id="one line"),
        pytest.param(wrap_statements(ASSIGNMENTS), True, id="no branches"),
        pytest.param(wrap_statements(ALGORITHM), False, id="algorithm"),
        pytest.param(wrap_statements(ALGORITHM + ORDINARY * 2), True, id="very long algorithm"),
        pytest.param(wrap_statements(ORDINARY), False, id="27 lines, complexity 7"),
        pytest.param(wrap_statements(CALLS), False, id="list of calls"),
        pytest.param(wrap_statements(BRANCHES, "hashCode"), False, id="hashCode"),
    ],
)
def test_warning_depends_on_statements_and_branches(source, is_warning, find_severities):
    severities = {severity for _, severity in find_severities(source)}
    assert severities - {"hint"} == ({"warning"} if is_warning else set())


def test_flat_switch_is_not_reported_unless_much_code_surrounds_it(find_severities):
    table = f"switch (count) {{\n{CASE_ROWS}}}\n"
    assert find_severities(read_source(CASES / "switch_table.java")) == []
    assert find_severities(wrap_statements(f"log(count);\n{table}")) == []
    assert find_severities(wrap_statements(table * 2 + BRANCHES)) == [
        ("Shop#total(int)", "warning")
    ]


@given(
    statements=st.lists(st.sampled_from(STATEMENTS), max_size=6),
    repeat_count=st.integers(1, 8),
    separators=st.lists(st.sampled_from([" ", " ", "\n", "\r\n\t", " // note\n"]), min_size=1),
)
def test_reformatting_changes_no_severity(
    statements, repeat_count, separators, find_severities, zero_threshold_root
):
    source = wrap_statements("\n".join(statements * repeat_count))
    tokens = re.findall(r"\w+|[-+=&>]+|\S", source)
    reformatted = "".join(t + separators[n % len(separators)] for n, t in enumerate(tokens))
    # A score reads lines, so hints are compared without a threshold.
    original, changed = (find_findings(zero_threshold_root, text) for text in (source, reformatted))
    assert list_severities(changed) == list_severities(original)
    warning = "Shop#total(int)", "warning"
    assert (warning in find_severities(reformatted)) == (warning in find_severities(source))


@pytest.mark.parametrize(
    ("setting", "block_count", "expected"),
    [
        ("threshold = 1", 25, []),
        ("warning-threshold = 1", 25, ["hint"]),
        ("warning-threshold = 0.1", 5, ["warning"]),
    ],
)
def test_configured_threshold_takes_precedence_over_size(setting, block_count, expected, tmp_path):
    (tmp_path / SETTINGS_FILE).write_text(f"rules.long-method.{setting}")
    findings = find_findings(tmp_path, build_class("Shop", build_long_method("total", block_count)))
    assert [severity for _, severity in list_severities(findings)] == expected
