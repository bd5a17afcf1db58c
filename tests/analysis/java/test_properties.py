import math
import re

from hypothesis import given
from hypothesis import strategies as st

from creak.java.parsed_file import parse_file
from tests.java import CASES, SAMPLE, read_jdk_files

LIBRARY = (SAMPLE / "Library.java").read_text()
SOURCES = [
    LIBRARY,
    *(path.read_text(errors="replace") for path in sorted(CASES.glob("[!d]*.java"))),
]
FRAGMENTS = [*"{}()<>;,.@\"'\\\r\0é🌲", "/*", "*/", "//", '"""', "->", "class ", "new ", "case "]


def assert_valid_units(source):
    parsed = parse_file(source)
    lines = re.split("\r\n|\r|\n", source.removeprefix("\ufeff"))
    for unit in parsed.units:
        assert all(math.isfinite(value) and value >= 0 for value in unit.metrics.values())
        line, column, _, end_column = unit.name_span
        if not parsed.syntax.errors:
            expected = {"lambda": ("->",), "initializer": ("static", "{")}.get(
                unit.form, (unit.name,)
            )
            assert lines[line - 1][column - 1 : end_column - 1] in expected
    return parsed


@given(st.data())
def test_mutated_and_truncated_java_has_valid_metrics_and_spans(data):
    source = data.draw(st.sampled_from(SOURCES))
    for _ in range(data.draw(st.integers(1, 6))):
        start = data.draw(st.integers(0, len(source)))
        removed_length = data.draw(st.sampled_from([0, 1, 7, len(source)]))
        source = (
            source[:start]
            + data.draw(st.sampled_from(FRAGMENTS))
            + source[start + removed_length :]
        )
    assert_valid_units(source)


@given(
    st.sampled_from(["cells", "quoted", "queue", "member", "loan", "today", "letter"]),
    st.from_regex(r"[a-zA-Z]{1,8}_[0-9]", fullmatch=True),
)
def test_renaming_a_local_changes_no_metric(old_name, new_name):
    renamed = re.sub(rf"(?<![.\w]){old_name}\b", new_name, LIBRARY)
    assert renamed != LIBRARY
    assert list_metrics(renamed) == list_metrics(LIBRARY)


@given(
    st.sampled_from(SOURCES),
    st.sampled_from(["\n", "\r\n", "\r", "  \n"]),
    st.sampled_from(["\t", "  ", " "]),
    st.sampled_from(["", "\ufeff"]),
)
def test_formatting_changes_no_metric_and_no_token(source, line_end, indent, byte_order_mark):
    source = source.removeprefix("\ufeff")
    reformatted = byte_order_mark + source.rstrip("\n").replace("    ", indent).replace(
        "\n", line_end
    )
    assert list_metrics(reformatted) == list_metrics(source)
    assert [unit.code for unit in parse_file(reformatted).units] == [
        unit.code for unit in parse_file(source).units
    ]


def test_jdk_sources_parse_with_valid_metrics_and_spans():
    for name, source in read_jdk_files("java.base/", step=25).items():
        assert assert_valid_units(source).syntax.errors == [], name


def list_metrics(source):
    return [unit.metrics for unit in parse_file(source).units]
