"""Raw counts from the traversal of a file, from which `metrics` computes each metric."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from creak.core.symbol import Symbol
from creak.core.units import Form, Responsibility

if TYPE_CHECKING:
    from tree_sitter import Node

# Slots of `BodyFacts.counts`. The first five are the kinds of statement.
(
    PLAIN_STATEMENTS,
    IFS,
    LOOPS,
    RETURNS,
    THROWS,
    CATCHES,
    CASTS,
    NULLS,
    STRINGS,
    NUMBERS,
    LAMBDAS,
    ASSIGNMENTS,
    CREATIONS,
    UNCOUNTED,
) = range(14)


@dataclass(slots=True, eq=False)
class Variable:
    """A field, parameter or local, and its declared type (empty if unknown)."""

    name: bytes
    type: bytes
    is_field: bool = False
    constant: bool = False


class BodyFacts:
    """Counts for one unit of kind `method`, or for the rest of a class's initializers."""

    __slots__ = (
        "branches",
        "called",
        "calls",
        "cognitive",
        "counts",
        "foreign_attributes",
        "foreign_calls",
        "foreign_uses",
        "locals",
        "longest_chain",
        "nesting",
        "own_accesses",
        "own_fields",
        "table_branches",
        "table_statements",
        "table_words",
        "types",
    )

    def __init__(self) -> None:
        self.counts = [0] * (UNCOUNTED + 1)
        self.branches = self.cognitive = self.nesting = self.locals = 0
        self.calls = self.foreign_calls = self.longest_chain = 0
        self.own_accesses = 0
        self.table_branches = self.table_statements = self.table_words = 0  # in `switch` tables
        self.types: set[bytes] = set()
        self.called: set[tuple[Hashable, bytes]] = set()  # by receiver's type and name
        self.own_fields: set[bytes] = set()
        self.foreign_attributes: set[tuple[Hashable, bytes]] = set()  # by provider and name
        # For each foreign object, the offset of every access to its data.
        self.foreign_uses: dict[Variable, list[int]] = {}

    @property
    def statements(self) -> int:
        return sum(self.counts[:CATCHES])

    @property
    def logical_lines(self) -> int:
        return sum(self.counts[: CATCHES + 1])


@dataclass(slots=True, eq=False)
class Extent:
    """The line and word counts of a unit, including its nested classes."""

    lines: int = 0
    code_lines: int = 0
    comment_lines: int = 0
    documented: bool = False
    nested_code_lines: int = 0
    nested_logical_lines: int = 0  # read only for a method
    words: int = 0


@dataclass(slots=True, eq=False)
class MethodFacts:
    name: bytes
    symbol: Symbol
    modifiers: frozenset[bytes]
    is_constructor: bool
    overrides: bool
    parameters: int
    has_body: bool
    body: BodyFacts
    extent: Extent
    is_accessor: bool = False


@dataclass(slots=True, eq=False)
class TypeFacts:
    """A named or anonymous class, or the implicit class of a compact source file."""

    name: bytes
    symbol: Symbol
    form: Form
    modifiers: frozenset[bytes] = frozenset()
    supertypes: tuple[bytes, ...] = ()
    file_imports: int = 0
    outer: TypeFacts | None = None
    fields: dict[bytes, Variable] = field(default_factory=dict)
    field_modifiers: list[frozenset[bytes]] = field(default_factory=list)  # excludes constants
    final_values: dict[bytes, Node] = field(default_factory=dict)  # initializers of final fields
    return_types: dict[bytes, bytes] = field(default_factory=dict)
    methods: list[MethodFacts] = field(default_factory=list)  # excludes constructors
    constructors: list[MethodFacts] = field(default_factory=list)
    initializers: BodyFacts = field(default_factory=BodyFacts)
    bodies: list[BodyFacts] = field(default_factory=list)  # `initializers`, and each method unit's
    nested: list[TypeFacts] = field(default_factory=list)  # directly inside, anonymous too
    extent: Extent = field(default_factory=Extent)
    field_users: dict[bytes, set[int]] = field(default_factory=dict)  # indices of `methods`
    responsibilities: tuple[Responsibility, ...] = ()
    total_statements: int = 0
    total_cyclomatic: int = 0
    total_logical_lines: int = 0


def decode_name(name: bytes) -> str:
    return name.decode("utf-8", "replace")
