"""Java edge cases from `tests/cases`: one test for each kind of fault."""

import json
import math

import pytest

from creak.core.source import read_source
from creak.java.parsed_file import parse_file
from tests.analysis.rules.support import BUNDLE
from tests.command import run_json
from tests.java import CASES

EXPECTED = json.loads((CASES / "expected.json").read_text())


def parse_case(case):
    return {unit.name: unit for unit in parse_file(read_source(CASES / f"{case}.java")).units}


@pytest.mark.parametrize("file_name", EXPECTED)
def test_case_has_its_expected_metrics_and_findings(file_name, tmp_path):
    expected, source = EXPECTED[file_name], read_source(CASES / file_name)
    parsed = parse_file(source)
    assert len(parsed.syntax.errors) == expected["syntax_problems"]
    metrics = {
        str(unit.symbol).partition("(")[0].rpartition(".")[2]: unit.metrics for unit in parsed.units
    }
    for symbol, values in expected.get("metrics", {}).items():
        assert {name: metrics[symbol][name] for name in values} == values
    path = tmp_path / file_name
    path.write_text(source, encoding="utf-8")
    rules = {finding["rule"] for finding in run_json("check", path, "--model", BUNDLE)["findings"]}
    assert rules.issuperset(expected.get("findings_present", ()))
    assert rules.isdisjoint(expected.get("findings_absent", ()))


def test_qualified_record_pattern_keeps_every_unit():
    units = parse_case("qualified_record_pattern")
    assert list(units) == ["Parcels", "Crate", "weigh", "tare"]
    assert units["weigh"].metrics["cyclomatic"] == 3


def test_unicode_escaped_backslash_escapes_the_next_character():
    assert list(parse_case("escaped_backslash")) == ["Quoting", "wrap", "depth"]


def test_incomplete_code_is_a_syntax_error():
    errors = parse_file(read_source(CASES / "half_typed_class.java")).syntax.errors
    assert errors[0].line in (4, 5)


def test_chained_and_separate_getter_calls_have_equal_foreign_accesses():
    units = parse_case("getter_chain")
    for metric in ("atfd", "fdp", "foreign_accesses"):
        assert units["chained"].metrics[metric] == units["stepped"].metrics[metric] == 2


def test_both_switch_forms_have_equal_complexity():
    units = parse_case("switch_forms")
    assert units["arrow"].metrics["cyclomatic"] == units["colon"].metrics["cyclomatic"] == 3


def test_anonymous_class_branches_are_excluded_from_the_enclosing_method():
    units = parse_case("anonymous_in_method")
    assert units["byLength"].metrics["cyclomatic"] == 1
    assert units["compare"].metrics["cyclomatic"] == 3
    assert str(units["compare"].symbol) == "Shelves$1#compare(String,String)"


def test_deeply_nested_expression_is_fully_traversed():
    source = read_source(CASES / "deep_concat.java")
    assert parse_case("deep_concat")["Banner"].metrics["strings"] == source.count('"-"')


def test_classes_without_code_have_finite_metrics():
    values = [
        value for unit in parse_case("fields_only").values() for value in unit.metrics.values()
    ]
    assert values and all(math.isfinite(value) and value >= 0 for value in values)


@pytest.mark.parametrize(
    ("case", "name", "line", "column"),
    [
        ("utf8_bom", "Marked", 1, 7),
        ("tab_columns", "indented", 3, 8),
        ("astral_columns", "after", 1, 39),
        ("form_feed", "first", 3, 9),
    ],
)
def test_positions_count_characters(case, name, line, column):
    assert parse_case(case)[name].name_span == (line, column, line, column + len(name))


def test_generated_code_is_marked():
    assert [unit.generated for unit in parse_case("generated").values()] == [True, True]


def test_a_field_in_parentheses_is_not_a_cast():
    metrics = parse_case("paren_field_as_cast")["plusFee"].metrics
    assert (metrics["atfd"], metrics["casts"]) == (1, 0)


def test_class_annotation_is_not_attributed_to_its_first_member_type():
    units = parse_case("lombok_after_nested")
    assert (units["Ticket"].annotations, units["Tier"].annotations) == (("Data",), ())
    assert units["Ticket"].metrics["fields"] == 4


def test_latin1_file_has_the_same_units_when_decoded_as_utf8():
    path = CASES / "latin1.java"
    utf8_source, latin1_source = read_source(path), read_source(path, "latin-1")
    assert "cr\ufffdpe" in utf8_source and "crêpe" in latin1_source
    parsed = parse_file(utf8_source)
    assert parsed.syntax.errors == []
    assert [unit.name for unit in parsed.units] == ["Bistro", "dish", "mark"]
    assert parsed.units == parse_file(latin1_source).units
