"""The schema of `creak.toml`. The settings reference is generated from these types.

A field with a description is a key, spelled with `-` for `_`. A type's title is the expected value
in error messages.
"""

import re
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from creak.config.test_paths import is_test_path
from creak.core.results import Severity
from creak.core.units import Kind
from creak.util.paths import make_absolute

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SETTINGS_FILE = "creak.toml"
FailLevel = Literal["warning", "info", "hint", "never"]


@lru_cache(maxsize=256)
def compile_patterns(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except re.error as error:  # for a range such as [a-Z]; other errors are ValueErrors already
        raise ValueError(error) from error


Flag = Annotated[bool, Meta(title="true or false")]
Number = Annotated[float, Meta(ge=0, le=sys.float_info.max, title="a number, 0 or more")]
Count = Annotated[int, Meta(ge=0, title="a whole number, 0 or more")]
Probability = Annotated[float, Meta(ge=0, le=1, title="a number from 0 to 1")]
Directory = Annotated[Path, Meta(title="a directory path")]
Encoding = Annotated[
    str,
    Meta(
        title='a text encoding, such as "utf-8", "cp1252" or "utf-16"',
        extra={"validate": lambda name: b"class\xff".decode(name, "replace")},
    ),
]
Patterns = Annotated[
    tuple[str, ...],
    Meta(
        title='a list of .gitignore patterns, such as ["build/"]',
        extra={"validate": compile_patterns},
    ),
]


def describe_key(description: str) -> Meta:
    return Meta(description=description)


class RuleOptions(Struct, frozen=True):
    """The keys of every `[rules.NAME]` table. A rule adds its own in a subclass."""

    enabled: Annotated[Flag, describe_key("Whether the rule reports anything.")] = True
    severity: Annotated[
        Severity | None, describe_key("One severity for all of the rule's findings.")
    ] = None

    def get_threshold(self, kind: Kind) -> float | None:
        """Return the configured report threshold for `kind`, if there is one."""
        return None


class WorseSettings(Struct, frozen=True):
    """The `[worse]` table: the growth that `--staged` and `--diff` count as a regression."""

    share: Annotated[Number, describe_key("The minimum growth, as a share of statements.")] = 0.2
    statements: Annotated[
        Count, describe_key("The minimum growth in statements. Both limits must be met.")
    ] = 10
    class_statements: Annotated[
        Count, describe_key("The growth in statements that makes a class worse, whatever its size.")
    ] = 100
    added_statements: Annotated[
        Count,
        describe_key(
            "The minimum number of statements that the change itself must add. If it is unset, a "
            "lower `statements` or `class-statements` applies."
        ),
    ] = 5
    days: Annotated[
        Count,
        describe_key(
            "A warning's growth is also measured from its version this many days before the base "
            "commit. With 0, it is measured from the base alone."
        ),
    ] = 90


class Settings(Struct, frozen=True, kw_only=True):
    exclude: Annotated[
        Patterns, describe_key("Files to skip, even when named, relative to `creak.toml`.")
    ] = ()
    tests: Annotated[Patterns, describe_key("Additional patterns of test code.")] = ()
    encoding: Annotated[
        Encoding, describe_key("The encoding of source files. Invalid bytes are replaced.")
    ] = "utf-8"
    model: Annotated[
        Directory | None, describe_key("A bundle to use, relative to `creak.toml`.")
    ] = None
    history: Annotated[Flag, describe_key("Whether `defect-risk` reads the git history.")] = True
    check_generated: Annotated[Flag, describe_key("Whether generated code is checked.")] = False
    fail_on: Annotated[FailLevel, describe_key("The lowest failing severity.")] = "warning"

    rules: Mapping[str, RuleOptions] = {}
    worse: WorseSettings = WorseSettings()
    source: Path | None = None  # the `creak.toml` that was read
    project_root: Path | None = None  # directories above it do not make a file test code

    def is_rule_enabled(self, rule: str) -> bool:
        return rule not in self.rules or self.rules[rule].enabled

    def is_excluded(self, path: Path) -> bool:
        return self._matches_patterns(self.exclude, path)

    def is_test(self, path: Path) -> bool:
        relative_path = _make_relative(path, self.project_root)
        return is_test_path(relative_path) or self._matches_patterns(self.tests, path)

    def _matches_patterns(self, patterns: tuple[str, ...], path: Path) -> bool:
        root = self.source.parent if self.source else self.project_root
        return bool(patterns) and compile_patterns(patterns).match_file(_make_relative(path, root))


def _make_relative(path: Path, root: Path | None) -> str:
    absolute_path = (path if path.is_absolute() else make_absolute(path)).as_posix()
    return absolute_path.removeprefix(root.as_posix().rstrip("/") + "/") if root else absolute_path
