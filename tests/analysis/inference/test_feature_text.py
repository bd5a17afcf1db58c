import pytest

from creak.inference.feature_text import format_comparison


@pytest.mark.parametrize(
    ("label", "value", "expected"),
    [
        ("lines of code", 1252, "1,252 lines of code (typical: 4)"),
        ("lines of code", 1, "1 line of code (typical: 4)"),
        ("classes used in its class", 1, "1 class used in its class (typical: 4)"),
        ("getters and setters by name", 1, "1 getter or setter by name (typical: 4)"),
        ("public methods", 0, "0 public methods (typical: 4)"),
        ("lack of cohesion", 0.256, "lack of cohesion 0.26 (typical: 4)"),
        ("an enum", 1, "an enum"),
        ("public", 0, "not public"),
    ],
)
def test_formats_counts_measures_and_flags(label, value, expected):
    assert format_comparison(label, value, 4) == expected
