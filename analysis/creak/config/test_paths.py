"""Classify a path as test code or production code."""

import re

_TEST_DIRECTORY = re.compile(
    r"(?:^|/)(?:tests?|testcases|src/(?:it|jmh|jcstress|gatling|test[A-Z-][^/]*"
    r"|[^/]*(?:Test|-test)s?))/"
)
_MAIN_DIRECTORY = re.compile(r"(?:^|/)src/main/")
# Modules whose main code does not ship. A module named `NAME-test` is usually a published library.
_TEST_MODULE = re.compile(
    r"(?:^|/)(?:(?:[^/]+-)?(?:examples?|samples|(?:micro)?bench(?:marks?)?|jmh|testsuite"
    r"|integration-tests?)(?:-[^/]+)?|[^/]+-(?:demo|sample))/"
)


def is_test_path(path: str) -> bool:
    """`path` is a POSIX path from the project root. Examples and benchmarks are test code too."""
    # Below `src`, a directory such as `com/example` is a package.
    module, source_root, _ = path.partition("/src/")
    if source_root and _TEST_MODULE.search(f"{module}/"):
        return True
    return bool(_TEST_DIRECTORY.search(path)) and not _MAIN_DIRECTORY.search(path)
