"""Every metric: its name, its definition and its computation.

`docs/metrics.md` is generated from this table.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from creak.core.units import Kind
from creak.java import cohesion
from creak.java import facts as slots
from creak.java.facts import BodyFacts, MethodFacts, TypeFacts

# Increment this whenever a metric's value can change, and export the bundle again.
DEFINITIONS_VERSION = 3


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    group: str  # correlated metrics; a score is attributed to groups
    label: str  # used in messages
    definition: str
    for_method: Callable[[MethodFacts], float] | None = None
    for_class: Callable[[TypeFacts], float] | None = None

    @property
    def kinds(self) -> tuple[Kind, ...]:
        kinds: tuple[Kind, ...] = ("class",) if self.for_class else ()
        return (*kinds, "method") if self.for_method else kinds


def compute_wmc(facts: TypeFacts) -> int:
    """WMC: one for each method with a body, and one for each branch anywhere in the class."""
    with_body = sum(method.has_body for method in facts.methods) + len(facts.constructors)
    return with_body + sum(body.branches for body in facts.bodies)


def _count_non_table_statements(body: BodyFacts) -> int:
    return body.statements - body.table_statements


def _divide(numerator: float, denominator: float, *, default: float = 0.0) -> float:
    return numerator / denominator if denominator else default


def _compute_laa(bodies: Iterable[BodyFacts]) -> float:
    own = foreign = 0
    for body in bodies:
        own += len(body.own_fields)
        foreign += len(body.foreign_attributes)
    return _divide(own, own + foreign, default=1.0)


def _list_foreign(facts: TypeFacts) -> set[tuple[object, bytes]]:
    return {attribute for body in facts.bodies for attribute in body.foreign_attributes}


def _compute_cbo(facts: TypeFacts) -> int:
    own_types = {facts.name, *(nested.name for nested in facts.nested)}
    return len(set[bytes]().union(*(body.types for body in facts.bodies)) - own_types)


def _compute_rfc(facts: TypeFacts) -> int:
    declared = {(facts.name, method.name) for method in facts.methods}
    called = {call for body in facts.bodies for call in body.called}
    return len(facts.methods) + len(facts.constructors) + len(called - declared)


def _list_public(facts: TypeFacts) -> list[MethodFacts]:
    return [method for method in facts.methods if b"public" in method.modifiers]


def _count_public_fields(facts: TypeFacts) -> int:
    return sum(b"public" in modifiers for modifiers in facts.field_modifiers)


def _compute_woc(facts: TypeFacts) -> float:
    public = _list_public(facts)
    non_accessor_count = sum(not method.is_accessor for method in public)
    return _divide(non_accessor_count, len(public) + _count_public_fields(facts))


def _list_behavior(facts: TypeFacts) -> list[MethodFacts]:
    return [
        method
        for method in facts.methods
        if not method.is_accessor and method.name not in (b"equals", b"hashCode", b"toString")
    ]


def _define_extent(name: str, group: str, label: str, definition: str, attribute: str) -> Metric:
    get_value = attrgetter(f"extent.{attribute}")
    return Metric(name, group, label, definition, get_value, get_value)


# fmt: off
def _aggregate(
    name: str,
    group: str,
    label: str,
    definition: str,
    get_value: Callable[[BodyFacts], int],
    combine: Callable[[Iterable[int]], int] = sum,
) -> Metric:
    """Define a metric of one body. A class has the sum, or the maximum, over its own bodies."""
    return Metric(name, group, label, definition,
                  lambda method: get_value(method.body),
                  lambda facts: combine(map(get_value, facts.bodies)))


def _count_slot(name: str, group: str, label: str, definition: str, slot: int) -> Metric:
    return Metric(name, group, label, definition, lambda method: method.body.counts[slot],
                  lambda facts: sum([body.counts[slot] for body in facts.bodies]))


METRICS: tuple[Metric, ...] = (
    _define_extent("loc", "size", "lines of code",
          "Lines that hold code, nested classes included. A text block is one line.", "code_lines"),
    _define_extent("lines", "size", "lines",
          "Lines from the first annotation or modifier to the closing brace.", "lines"),
    _define_extent("nested_loc", "size", "lines in nested classes",
          "Lines of code inside member, local and anonymous classes.", "nested_code_lines"),
    Metric("statements", "size", "statements",
           "Statements other than blocks, labels and empty ones. A class includes its nested "
           "classes; a method does not.",
           attrgetter("body.statements"), attrgetter("total_statements")),
    Metric("logical_lines", "size", "logical lines",
           "Statements, `catch` clauses, and declarations of types, methods and fields, nested "
           "classes included. Line breaks do not affect it.",
           lambda m: 1 + m.body.logical_lines + m.extent.nested_logical_lines,
           attrgetter("total_logical_lines")),
    _define_extent("code_words", "size", "words of code",
          "Identifiers, keywords and literals, nested classes included. A decimal point splits a "
          "number in two. Line breaks do not affect it.", "words"),
    Metric("non_table_statements", "size", "statements outside switch tables",
           "Statements outside table rows and nested classes. A table row is a `case` with at "
           "most a `break` and one expression, `return`, `yield` or `throw` that has no braces.",
           lambda m: _count_non_table_statements(m.body),
           lambda c: sum(map(_count_non_table_statements, c.bodies))),
    Metric("non_table_words", "size", "words of code outside switch tables",
           "`code_words` without the method's table rows.",
           lambda m: m.extent.words - m.body.table_words),
    Metric("max_statements", "size", "statements in the longest method",
           "The highest `non_table_statements` of a method, constructor or initializer.",
           for_class=lambda c: max(map(_count_non_table_statements, c.bodies))),
    Metric("parameters", "size", "parameters",
           "Declared parameters. For a class, the most that one method or constructor has.",
           attrgetter("parameters"),
           lambda c: max((m.parameters for m in c.methods + c.constructors), default=0)),
    _aggregate("locals", "size", "local variables",
              "Local variables, with those of loops and resources.", attrgetter("locals")),
    Metric("methods", "size", "methods",
           "Methods and constructors that the class declares, abstract ones too.",
           for_class=lambda c: len(c.methods) + len(c.constructors)),
    Metric("constructors", "size", "constructors", "Declared constructors.",
           for_class=lambda c: len(c.constructors)),
    Metric("fields", "size", "fields",
           "Fields and record components that are not `static final`.",
           for_class=lambda c: len(c.field_modifiers)),
    Metric("constants", "size", "constants", "`static final` fields and enum constants.",
           for_class=lambda c: sum(variable.constant for variable in c.fields.values())),
    Metric("nested_classes", "size", "nested classes",
           "Member, local and anonymous classes directly inside.",
           for_class=lambda c: len(c.nested)),
    Metric("longest_method", "size", "lines in the longest method",
           "The highest `loc` of a method or constructor.",
           for_class=lambda c: max((m.extent.code_lines for m in c.methods + c.constructors),
                                  default=0)),

    Metric("cyclomatic", "complexity", "complexity",
           "One, plus one for each `if`, loop, `catch`, `?:`, `&&`, `||`, `case` value and guard. "
           "For a class this is WMC: the sum over its methods, and the branches of its "
           "initialisers.",
           lambda m: 1 + m.body.branches, compute_wmc),
    Metric("non_table_cyclomatic", "complexity", "complexity outside switch tables",
           "`cyclomatic`, where the values of all table rows of a `switch` count as one.",
           lambda m: 1 + m.body.branches - m.body.table_branches,
           lambda c: compute_wmc(c) - sum(body.table_branches for body in c.bodies)),
    Metric("branching_methods", "complexity", "methods with branches",
           "Methods and constructors whose `cyclomatic` is above one.",
           for_class=lambda c: sum(m.body.branches > 0 for m in c.methods + c.constructors)),
    Metric("total_cyclomatic", "complexity", "complexity with nested classes",
           "`cyclomatic`, with that of every class inside.",
           for_class=attrgetter("total_cyclomatic")),
    Metric("max_cyclomatic", "complexity", "complexity of the hardest method",
           "The highest `cyclomatic` of a method, constructor, initializer block or field's "
           "lambda, or of the other field initializers together.",
           for_class=lambda c: 1 + max(body.branches for body in c.bodies)),
    _aggregate("cognitive", "complexity", "cognitive complexity",
              "After Campbell: one for each branch, `else`, `switch`, jump to a label and run of "
              "one logical operator, and one more for each level that a branch or `switch` is "
              "nested in. Parentheses do not end a run; `!` does. Recursion adds nothing.",
              attrgetter("cognitive")),
    _aggregate("nesting", "complexity", "nesting depth",
              "The deepest nesting of branches, loops, `switch`, `catch` and lambdas.",
              attrgetter("nesting"), max),
    _count_slot("loops", "complexity", "loops", "`for`, `while` and `do` statements.", slots.LOOPS),
    _count_slot("returns", "complexity", "returns", "`return` statements.", slots.RETURNS),
    _count_slot("lambdas", "complexity", "lambdas",
                "Lambdas and method references.", slots.LAMBDAS),

    _count_slot("catches", "error handling", "catch clauses", "`catch` clauses.", slots.CATCHES),
    _count_slot("throws", "error handling", "throws", "`throw` statements.", slots.THROWS),
    _count_slot("nulls", "error handling", "uses of null", "`null` literals.", slots.NULLS),
    _count_slot("casts", "error handling", "casts", "Casts and `instanceof` tests.", slots.CASTS),

    _count_slot("assignments", "state", "assignments",
             "Assignments, increments and decrements.", slots.ASSIGNMENTS),
    _count_slot("creations", "state", "objects created", "`new` of a class.", slots.CREATIONS),
    _count_slot("strings", "literals", "string literals", "String literals.", slots.STRINGS),
    _count_slot("numbers", "literals", "number literals",
             "Number and character literals.", slots.NUMBERS),

    Metric("cbo", "coupling", "classes used",
           "CBO: other classes named in declarations and code, the platform's too.",
           lambda m: len(m.body.types), _compute_cbo),
    Metric("rfc", "coupling", "methods in reach",
           "RFC: distinct methods called, by name and receiver's type. A class adds its own.",
           lambda m: len(m.body.called), _compute_rfc),
    Metric("imports", "coupling", "imports", "Import declarations of the file.",
           for_class=attrgetter("file_imports")),
    _aggregate("calls", "coupling", "calls", "Calls of methods, `this` and `super`.",
              attrgetter("calls")),
    _aggregate("foreign_calls", "coupling", "calls on other objects",
              "Calls on an object other than `this`.", attrgetter("foreign_calls")),
    _aggregate("chain", "coupling", "steps in the longest chain",
              "The most steps through other objects in one expression; `a.b().c` has two.",
              attrgetter("longest_chain"), max),

    Metric("atfd", "foreign data", "foreign attributes used",
           "ATFD: distinct attributes of foreign objects, used directly or through accessors.",
           lambda m: len(m.body.foreign_attributes), lambda c: len(_list_foreign(c))),
    Metric("fdp", "foreign data", "classes whose data it uses",
           "FDP: distinct classes that those attributes belong to.",
           lambda m: len({provider for provider, _ in m.body.foreign_attributes}),
           lambda c: len({provider for provider, _ in _list_foreign(c)})),
    Metric("laa", "foreign data", "share of own attributes",
           "LAA: own fields among the attributes that each method uses; 1 if it uses none.",
           lambda m: _compute_laa((m.body,)), lambda c: _compute_laa(c.bodies)),
    _aggregate("foreign_accesses", "foreign data", "accesses to foreign data",
              "Every use of a foreign attribute, repeats included.",
              lambda body: sum(map(len, body.foreign_uses.values()))),
    Metric("envied_accesses", "foreign data", "accesses to one object's data",
           "`foreign_accesses` of the one object that has the most.",
           lambda m: max(map(len, m.body.foreign_uses.values()), default=0)),
    _aggregate("own_accesses", "foreign data", "uses of own members",
              "Uses of the class's own or inherited fields and methods.",
              attrgetter("own_accesses")),

    Metric("tcc", "cohesion", "cohesion",
           "TCC: the share of pairs of methods that use a field in common; 1 below two methods.",
           for_class=cohesion.compute_tcc),
    Metric("lcom", "cohesion", "lack of cohesion",
           "LCOM after Henderson-Sellers, over the fields in use: 0 if every method uses them "
           "all, 1 if each has one user.", for_class=cohesion.compute_lcom),
    Metric("responsibilities", "cohesion", "groups of methods",
           "Groups of two or more methods that work on the same fields.",
           for_class=lambda c: len(c.responsibilities)),

    Metric("woc", "data exposure", "share of working methods",
           "WOC: public methods that are not accessors, among public methods and fields.",
           for_class=_compute_woc),
    Metric("nopa", "data exposure", "public fields", "NOPA: `fields` that are public.",
           for_class=_count_public_fields),
    Metric("noam", "data exposure", "accessors",
           "NOAM: methods that only return a field, or only store their parameter in one. "
           "A reference cast and `return this` are allowed; any computation is not.",
           for_class=lambda c: sum(m.is_accessor for m in c.methods)),
    Metric("bean_methods", "data exposure", "getters and setters by name",
           "Methods whose names start with `get`, `set` or `is`, whatever they do.",
           for_class=lambda c: sum(m.name.startswith((b"get", b"set", b"is")) for m in c.methods)),
    Metric("public_methods", "data exposure", "public methods", "Public methods.",
           for_class=lambda c: len(_list_public(c))),
    Metric("behaviour_methods", "behaviour", "methods with behaviour",
           "Methods other than accessors, `equals`, `hashCode` and `toString`.",
           for_class=lambda c: len(_list_behavior(c))),
    Metric("behaviour_statements", "behaviour", "statements of behaviour",
           "Statements in those methods.",
           for_class=lambda c: sum(m.body.statements for m in _list_behavior(c))),

    _define_extent("comment_lines", "documentation", "comment lines",
          "Lines of the comments inside.", "comment_lines"),
    Metric("documented", "documentation", "documented",
           "1 if a documentation comment comes directly before.",
           lambda m: int(m.extent.documented), lambda c: int(c.extent.documented)),

    Metric("supertypes", "role", "supertypes", "Types that it extends or implements.",
           for_class=lambda c: len(c.supertypes)),
    Metric("overrides", "role", "overriding methods", "Methods marked `@Override`.",
           lambda m: int(m.overrides), lambda c: sum(m.overrides for m in c.methods)),
    Metric("static_methods", "role", "static methods", "Methods marked `static`.",
           lambda m: int(b"static" in m.modifiers),
           lambda c: sum(b"static" in m.modifiers for m in c.methods)),
    Metric("is_public", "role", "public", "1 if it is public.",
           lambda m: int(b"public" in m.modifiers), lambda c: int(b"public" in c.modifiers)),
    Metric("is_constructor", "role", "a constructor", "1 for a constructor.",
           lambda m: int(m.is_constructor)),
    Metric("is_accessor", "role", "an accessor", "1 for a method that `noam` counts.",
           lambda m: int(m.is_accessor)),
    Metric("is_abstract", "role", "abstract", "1 for an abstract class.",
           for_class=lambda c: int(b"abstract" in c.modifiers)),
    Metric("is_interface", "role", "an interface", "1 for an interface or annotation type.",
           for_class=lambda c: int(c.form in ("interface", "annotation"))),
    Metric("is_enum", "role", "an enum", "1 for an enum.",
           for_class=lambda c: int(c.form == "enum")),
)
# fmt: on

_METHOD_METRICS = [(metric.name, metric.for_method) for metric in METRICS if metric.for_method]
_CLASS_METRICS = [(metric.name, metric.for_class) for metric in METRICS if metric.for_class]


def measure_method(facts: MethodFacts) -> dict[str, float]:
    return {name: measure(facts) for name, measure in _METHOD_METRICS}


def measure_class(facts: TypeFacts) -> dict[str, float]:
    return {name: measure(facts) for name, measure in _CLASS_METRICS}
