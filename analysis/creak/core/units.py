"""The measured classes and methods of a Java file."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from creak.core.symbol import Symbol
from creak.core.token_coverage import TokenCoverage
from creak.util.text import collapse_whitespace

Kind = Literal["class", "method"]
MethodForm = Literal["method", "constructor", "initializer", "lambda"]
Form = Literal["class", "interface", "enum", "record", "annotation", MethodForm]
METHOD_FORMS = frozenset(get_args(MethodForm))

# A method with at most this `code_words` is never reported for a model's score. Over half are.
MAX_TRIVIAL_WORDS = 20
MIN_ENVY_ACCESSES = 3


class Span(NamedTuple):
    """A source range. Lines and columns count from 1, in characters; the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class Envy(NamedTuple):
    """The other object whose data a method uses most."""

    name: str  # as written at its first use
    type: str  # its declared type, or "" if unknown
    accesses: int
    own_accesses: int  # of the method's own fields and methods
    first_use: Span
    is_editable: bool  # `type` belongs to the file's project; False below MIN_ENVY_ACCESSES


class Responsibility(NamedTuple):
    """A group of methods that use the same fields."""

    methods: tuple[Symbol, ...]
    fields: tuple[str, ...]


class Suppression(NamedTuple):
    """The suppression of one rule on a declaration and its nested units."""

    rule: str  # "" for every rule
    span: Span


class Unit(Struct, frozen=True, kw_only=True, array_like=True):
    """A named type, a method or constructor with a body, an initializer or a field's lambda."""

    kind: Kind
    form: Form
    name: str
    symbol: Symbol
    parent: int | None  # index of the nearest enclosing unit, in the file's units
    local: bool  # declared in a method, an initializer or an anonymous class
    span: Span  # from the first annotation or modifier to the closing brace
    name_span: Span  # for an initializer, its first token; for a lambda, its arrow
    offsets: tuple[int, int]  # of its bytes in the masked text, as in the syntax tree
    masked: bytes  # its text, with comments removed and literals masked
    metrics: Mapping[str, float]
    annotations: tuple[str, ...] = ()  # simple names
    supertypes: tuple[str, ...] = ()  # simple names
    suppressions: tuple[Suppression, ...] = ()
    generated: bool = False
    envy: Envy | None = None
    responsibilities: tuple[Responsibility, ...] = ()  # largest first

    @property
    def is_trivial(self) -> bool:
        return self.kind == "method" and self.metrics["code_words"] <= MAX_TRIVIAL_WORDS

    @property
    def logic_size(self) -> float:
        """A method's statements plus two for each branch, outside `switch` tables and classes."""
        return self.metrics["non_table_statements"] + 2 * (self.metrics["non_table_cyclomatic"] - 1)

    @property
    def code(self) -> str:
        """Its masked text as encoders read it, with whitespace collapsed."""
        return collapse_whitespace(self.masked)


class UnitId(NamedTuple):
    """A unit's file and its index in that file. A renamed file has its new path on both sides."""

    path: str
    unit_index: int


class ScoredUnit(Struct, frozen=True, kw_only=True, array_like=True):
    unit: Unit
    coverage: TokenCoverage
    scores: Mapping[str, float]  # by rule
