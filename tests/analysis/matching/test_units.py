import pytest

from creak.java.parsed_file import parse_file
from creak.matching.unit_index import UnitIndex
from creak.matching.units import match_units
from tests.java_builders import build_class, build_long_method

OLD = build_long_method("total")
OTHER = build_long_method("weigh", word="mass")


def match_methods(before, after):
    """Return each new method's path, name and match: the old name and whether it is identical."""
    old, new = (
        UnitIndex(
            {path: parse_file(build_class(path[0], text)).units for path, text in side.items()}
        )
        for side in (before, after)
    )
    new_ids = [unit_id for unit_id in new if new[unit_id].kind == "method"]
    matches = {
        new_id: (old[match.old_id].name, match.is_identical)
        for new_id, match in match_units(old, new, new_ids).items()
    }
    return [(new_id.path, new[new_id].name, matches.get(new_id)) for new_id in new_ids]


def find_match(before, after, name):
    """Return the match of the last method called `name` in A.java."""
    return [match for *key, match in match_methods(before, after) if key == ["A.java", name]][-1]


@pytest.mark.parametrize(
    ("after", "name", "expected"),
    [
        (OTHER + OLD, "total", ("total", True)),
        (OLD.replace(" += ", "+=\n").replace("{\n", "{ // why\n"), "total", ("total", True)),
        (build_long_method("total", 60), "total", ("total", False)),
        (build_long_method("total", word="rewritten"), "total", ("total", False)),
        (
            build_long_method("total", word="cost", parameters="long count"),
            "total",
            ("total", False),
        ),
        (build_long_method("sum"), "sum", ("total", False)),
        (build_long_method("sum", 60), "sum", ("total", False)),
        (build_long_method("total", 0) + build_long_method("helper"), "helper", ("total", False)),
        (OLD + build_long_method("copy"), "copy", None),
        (build_long_method("total", 26) + build_long_method("copy"), "copy", None),
        (OLD + build_long_method("total", word="cost", parameters="long count"), "total", None),
        (OTHER, "weigh", None),
    ],
    ids=[
        "moved",
        "reformatted",
        "grown",
        "rewritten",
        "new signature",
        "renamed",
        "renamed and grown",
        "extracted",
        "copied",
        "copied from an edited method",
        "overloaded",
        "replaced by other code",
    ],
)
def test_matches_within_a_file(after, name, expected):
    assert find_match({"A.java": OLD}, {"A.java": after}, name) == expected


def test_follows_a_method_into_another_file():
    before = {"A.java": "", "B.java": OLD}
    assert find_match(before, {"A.java": OLD, "B.java": ""}, "total") == ("total", True)
    assert find_match(before, {"A.java": "static" + OLD}, "total") == ("total", False)


VARIANTS = {
    "identical": OLD,
    "edited": build_long_method("total", 26),
    "shrunk": build_long_method("total", 20),
    "grown": build_long_method("total", 60),
    "renamed": build_long_method("sum"),
    "new signature": build_long_method("total", parameters="long count, long limit"),
}


@pytest.mark.parametrize("first", VARIANTS)
@pytest.mark.parametrize("second", VARIANTS)
@pytest.mark.parametrize("path", ["A.java", "C.java"], ids=["copied", "moved twice"])
def test_one_old_unit_matches_only_one_of_its_copies(first, second, path):
    after = {"A.java": "", path: VARIANTS[first], "B.java": VARIANTS[second]}
    assert sum(bool(match) for *_, match in match_methods({"A.java": OLD}, after)) == 1


def test_a_rewritten_unit_and_a_copy_of_its_old_code_do_not_both_match():
    after = {"A.java": build_long_method("total", word="cost"), "B.java": OLD}
    assert sum(bool(match) for *_, match in match_methods({"A.java": OLD}, after)) == 1


@pytest.mark.parametrize("cuts", [[2], [12], [22], [8, 16]])
def test_every_part_of_a_split_unit_matches_it(cuts):
    text = OLD
    for cut in cuts:
        text = text.replace(f"if (count > {cut} ", f"}} void part{cut}() {{ if (count > {cut} ")
    matches = [match for *_, match in match_methods({"A.java": OLD}, {"A.java": text})]
    assert matches == [("total", False)] * (len(cuts) + 1)


def test_a_nested_unit_moved_to_two_files_matches_once():
    before = {"A.java": f"Object create() {{ return new Object() {{ {OLD} }}; }}"}
    for text in (OLD, build_long_method("sum")):
        matches = match_methods(before, {"B.java": text, "C.java": text})
        assert [match and match[0] for *_, match in matches] == ["total", None]


def test_existing_duplicates_each_match_when_moved():
    matches = match_methods({"A.java": OLD, "B.java": OLD}, {"C.java": OLD, "D.java": OLD})
    assert [match for *_, match in matches] == [("total", True)] * 2


def test_a_unit_that_inlines_its_delegate_matches_the_delegate():
    before = {"A.java": build_long_method("total", 0) + build_long_method("helper")}
    assert find_match(before, {"A.java": OLD}, "total") == ("helper", False)


def test_matches_one_edited_method_among_many_similar_ones():
    before = {f"B{n}.java": build_long_method("total", 3, word=f"cost{n}") for n in range(150)}
    after = {"A.java": build_long_method("sum", 4, word="cost77")}
    before["B77.java"] = build_long_method("target", 3, word="cost77")
    assert find_match(before, after, "sum") == ("target", False)


def test_anonymous_classes_are_matched_by_code_and_not_by_number():
    def wrap_anonymous(method):
        return f"Object job = new Object() {{ {method} }};"

    before = {"A.java": wrap_anonymous(OLD)}
    after = {
        "A.java": wrap_anonymous(build_long_method("total", 0, word="x"))
        + wrap_anonymous(build_long_method("total", 26))
    }
    assert find_match(before, after, "total") == ("total", False)


def test_matches_a_method_in_nested_classes_with_equal_names():
    def wrap_nested(outer, method):
        return f"class {outer} {{ class Builder {{ {method} }} }}"

    before = {"A.java": wrap_nested("X", OTHER.replace("weigh", "total")) + wrap_nested("Y", OLD)}
    after = {"A.java": before["A.java"].replace("return price", "return -price")}
    assert find_match(before, after, "total") == ("total", False)
