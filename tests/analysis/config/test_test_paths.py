import pytest

from creak.api import is_test_path


@pytest.mark.parametrize(
    ("directory", "expected"),
    [
        ("src/test/java", True),
        ("core/src/jmh/java", True),
        ("example/src/main/java", True),
        ("shop-examples/till/src/main/java", True),
        ("microbench/src/main/java", True),
        ("testsuite-http2/src/main/java", True),
        ("web/integration-tests/src/main/java", True),
        ("shop-demo/src/main/java", True),
        ("src/main/java/com/example/test", False),
        ("core/src/main/java/com/example/benchmark", False),
        ("com/example", False),
        ("demo/src/main/java", False),
        ("shop-test/src/main/java", False),
        ("workbench/src/main/java", False),
    ],
)
def test_tests_examples_and_benchmarks_are_test_code(directory, expected):
    assert is_test_path(f"{directory}/Shop.java") is expected
