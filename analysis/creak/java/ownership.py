"""Decide from one file whether a type belongs to the file's project, or to a library."""

import re
from collections.abc import Sequence
from functools import cached_property

from creak.java.facts import TypeFacts, decode_name
from creak.java.type_index import TypeIndex

# Prefixes that unrelated projects share, so that the next part of a package names the project.
_SHARED_PREFIX = re.compile(
    r"(?:com|io)\.git(?:hub|lab)|net\.(?:sf|sourceforge)|[a-z]{2}\.(?:ac|co|com|edu|gov|org)"
    r"|org\.(?:apache|codehaus|eclipse|glassfish|jboss|jetbrains|springframework)"
    r"|com\.(?:alibaba|android|facebook|fasterxml|google|ibm|microsoft|netflix|squareup|sun)"
)
_PLATFORM_ROOTS = ("java", "javax")
# The other types of `java.lang` that have accessors. `names` already ignores the common ones.
_IMPLICIT_IMPORT = re.compile(
    r"\w*(?:Exception|Error)|Character|CharSequence|Module\w*|Number|Package|Process\w*|Runtime"
    r"|SecurityManager|StackTraceElement|StackWalker|Thread\w+"
)
_TYPE_VARIABLE = re.compile(r"[A-Z][A-Z0-9]?")
_NESTED_NAME = re.compile(r"\.[A-Z]")
_QUALIFIED_OR_TYPE_PARAMETER = re.compile(rb"\.\s*+([A-Z]\w*+)|[<,]\s*+(\w++)\s++extends\b")


class ProjectTypes:
    """Reads the file on first use, since few files need it."""

    def __init__(self, type_index: TypeIndex) -> None:
        self._type_index = type_index

    def contains_type(self, name: str, enclosing: Sequence[TypeFacts]) -> bool:
        """Whether the simple name `name`, used inside `enclosing`, is certainly the project's."""
        if not name.isidentifier() or not name[0].isupper():
            return False  # unknown, primitive or an array
        if name.encode() in self._type_index.names.declared_types:
            return True
        if name in self._is_project_import:
            return self._is_project_import[name]
        # What remains is in the file's package, unless something else can bring it into scope:
        # a library's wildcard import, or a library's supertype, which may have member types.
        sources = ["*", *(decode_name(base) for facts in enclosing for base in facts.supertypes)]
        return all(self._is_project_import.get(source, True) for source in sources) and not (
            _IMPLICIT_IMPORT.fullmatch(name)
            or _TYPE_VARIABLE.fullmatch(name)
            or name.encode() in self._ambiguous_names
        )

    @cached_property
    def _is_project_import(self) -> dict[str, bool]:
        """By simple name. The key "*" stands for all the imports of whole packages."""
        flags: dict[str, bool] = {}
        for path in map(decode_name, self._type_index.imports):
            name = path.rpartition(".")[2]
            if name != "*" or not _NESTED_NAME.search(path):
                is_own = _shares_project(path, self._type_index.package)
                flags[name] = is_own and flags.get(name, True)
        return flags

    @cached_property
    def _ambiguous_names(self) -> set[bytes]:
        """The names that are written with a qualifier, or declared as bounded type parameters."""
        return set(
            map(b"".join, _QUALIFIED_OR_TYPE_PARAMETER.findall(self._type_index.syntax.parsed))
        )


def _shares_project(path: str, package: str) -> bool:
    if ".databinding." in path:  # Android generates these classes in the project's package
        return False
    parts = package.split(".")
    if _SHARED_PREFIX.fullmatch(".".join(parts[:2])):
        length = 3
    else:
        length = 2 if len(parts[0]) <= 3 or parts[0] == "info" else 1  # after a top-level domain
    return parts[0] not in _PLATFORM_ROOTS and path.startswith(".".join(parts[:length]) + ".")
