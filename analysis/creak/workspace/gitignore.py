"""Match `.gitignore` patterns as git does: against one path component at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from creak.config.settings import compile_patterns
from creak.core.source import read_bytes
from creak.git.repository import Repository
from creak.util.errors import SourceError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".gitignore"
EXCLUDE_FILE = ".git/info/exclude"
_JAVA_PATTERN_SUFFIXES = ("a", "*", "?", "]")
# In pathspec a pattern also matches descendants, but in git `!src` un-ignores no file in `src`.
# Appending this to patterns and paths forces a full match.
_TERMINATOR = "/\0"


class IgnoreFile(NamedTuple):
    prefix: str  # the file's directory, with a trailing `/`
    directory_patterns: "GitIgnoreSpec"
    file_patterns: "GitIgnoreSpec"  # only the patterns that can match a Java file


def read_ignores(directory: Path, name: str) -> list[IgnoreFile]:
    try:
        text = read_bytes(directory / name).decode("utf-8-sig", "surrogateescape")
    except SourceError:
        return []
    lines = [line if line.endswith("\\ ") else line.rstrip(" ") for line in text.splitlines()]
    lines = [
        line for line in lines if line.strip("!/") and line[0] != "#" and _is_valid_pattern(line)
    ]
    file_lines = [line for line in lines if line.endswith(_JAVA_PATTERN_SUFFIXES)]
    specs = (
        compile_patterns(tuple(map(_anchor_pattern, subset))) for subset in (lines, file_lines)
    )
    return [IgnoreFile(format_directory_prefix(directory), *specs)] if lines else []


def read_inherited_ignores(directory: Path) -> list[IgnoreFile]:
    """Return the ancestors' patterns, or none if they ignore `directory`, which a user named."""
    repository = Repository.find(directory)
    if repository is None:
        return []
    ancestor, ignores = repository.root, read_ignores(repository.root, EXCLUDE_FILE)
    for name in directory.relative_to(ancestor).parts:
        ignores += read_ignores(ancestor, IGNORE_FILE)
        ancestor /= name
        if is_ignored(ancestor.as_posix(), True, ignores):
            return []
    return ignores


def is_ignored(path: str, is_directory: bool, ignores: Sequence[IgnoreFile]) -> bool:
    """`path` is an absolute POSIX path whose parent is not ignored."""
    for prefix, directory_patterns, file_patterns in reversed(
        ignores
    ):  # the nearest file takes precedence
        patterns = directory_patterns if is_directory else file_patterns
        if (is_match := patterns.check_file(path[len(prefix) :] + _TERMINATOR).include) is not None:
            return is_match
    return False


def format_directory_prefix(directory: Path) -> str:
    return directory.as_posix().rstrip("/") + "/"


def _anchor_pattern(line: str) -> str:
    sign, body = "!" * line.startswith("!"), line.removeprefix("!").removesuffix("/")
    if "/" not in body:
        body = f"**/{body}"
    if body.endswith("/**"):  # matches the contents, not the directory itself
        body += "/*"
    return sign + body + _TERMINATOR


def _is_valid_pattern(line: str) -> bool:
    """Git skips a malformed pattern, such as one that ends in a backslash."""
    try:
        compile_patterns((_anchor_pattern(line),))
    except ValueError:
        return False
    return True
