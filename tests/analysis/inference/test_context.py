import pytest

from creak.inference.features import FeatureReader
from creak.java.parsed_file import parse_file

SOURCE = """class Till {
    @Deprecated
    void open() {}
    void close() {}
    @java.lang.Deprecated(since = "2")
    class Drawer {
        void lock() {}
    }
}
class Receipt {}
"""


def read_feature(kind, name):
    units = parse_file(SOURCE).units
    indices = [index for index, unit in enumerate(units) if unit.kind == kind]
    rows = FeatureReader(kind, [name]).read_rows(units, indices, None)
    return {units[index].name: value for index, (value,) in zip(indices, rows, strict=True)}


def test_file_share_is_relative_to_all_top_level_classes():
    expected = {"Till": 0.9, "Drawer": 0.4, "Receipt": 0.1}
    assert read_feature("class", "file_share") == pytest.approx(expected)
    assert read_feature("method", "file_share")["open"] == pytest.approx(0.2)


def test_members_of_a_deprecated_class_are_deprecated():
    assert read_feature("method", "is_deprecated") == {"open": 1, "close": 0, "lock": 1}
    assert read_feature("class", "is_deprecated") == {"Till": 0, "Drawer": 1, "Receipt": 0}
