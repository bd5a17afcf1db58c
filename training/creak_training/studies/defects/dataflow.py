"""The data-flow graph that GraphCodeBERT takes as input."""

from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

ByteRange = tuple[int, int]  # of one occurrence of a variable
Definitions = dict[bytes, frozenset[ByteRange]]  # the reaching definitions of each name

_LOOPS = {"for_statement", "enhanced_for_statement", "while_statement", "do_statement"}
_SCOPES = {"method_declaration", "constructor_declaration", "lambda_expression"}
_DECLARATIONS = {"variable_declarator", "formal_parameter", "catch_formal_parameter", "resource"}
_NO_VARIABLES = {"modifiers", "scoped_identifier", "break_statement", "continue_statement"}


class Variable(NamedTuple):
    """A graph node: an occurrence of a variable, and the occurrences that its value comes from."""

    byte_range: ByteRange
    sources: frozenset[ByteRange]


def build_data_flow(root: Node, end: int) -> list[Variable]:
    """Return the variable occurrences before byte `end` that have an edge, in source order."""
    visitor = _DataFlowVisitor(end)
    # The second pass propagates definitions along loop back edges.
    for _ in range(2):
        visitor.visit(root, {})
    ranges = sorted(set(visitor.sources).union(*visitor.sources.values()))
    return [Variable(byte_range, frozenset(visitor.sources[byte_range])) for byte_range in ranges]


def _merge_definitions(target: Definitions, other: Definitions) -> None:
    for name, ranges in other.items():
        target[name] = target.get(name, frozenset()) | ranges


class _DataFlowVisitor:
    def __init__(self, end: int) -> None:
        self.end = end
        self.sources: defaultdict[ByteRange, set[ByteRange]] = defaultdict(set)
        self.loop_exits: dict[int, Definitions] = {}

    def visit(self, start: Node | None, live: Definitions) -> list[ByteRange]:
        """Traverse `start` in execution order, update `live`, and return the variables read."""
        reads: list[ByteRange] = []
        stack = [start]  # iterative: a long `a + b + ...` would exceed the recursion limit
        while stack:
            node = stack.pop()
            if node is None or node.start_byte >= self.end or node.type in _NO_VARIABLES:
                continue
            get_field = node.child_by_field_name
            if node.type == "identifier":
                reads += self.record_read(node, live)
            elif node.type in _DECLARATIONS:
                self.record_write(get_field("name"), self.visit(get_field("value"), live), live)
            elif node.type == "assignment_expression":
                values = self.visit(get_field("right"), live)
                overwrites = node.children[1].type == "="
                reads += self.visit_assignment(node.named_children[0], values, overwrites, live)
            elif node.type == "update_expression":
                reads += self.visit_assignment(node.named_children[0], [], False, live)
            elif node.type == "if_statement":
                self.visit(get_field("condition"), live)
                else_live = dict(live)
                self.visit(get_field("consequence"), live)
                self.visit(get_field("alternative"), else_live)
                _merge_definitions(live, else_live)
            elif node.type in _LOOPS:
                self.visit_loop(node, live)
            elif node.type in _SCOPES:
                scope_live = dict(live)
                self.visit(get_field("parameters"), scope_live)
                self.visit(get_field("body"), scope_live)
            elif node.type in ("switch_block_statement_group", "switch_rule", "catch_clause"):
                entry_live = dict(live)
                for child in node.named_children:
                    self.visit(child, live)
                _merge_definitions(live, entry_live)
            else:
                name = get_field("name")  # of a type or a called method
                stack += (child for child in reversed(node.named_children) if child != name)
        return reads

    def visit_loop(self, node: Node, live: Definitions) -> None:
        get_fields = node.children_by_field_name
        for initializer in get_fields("init"):
            self.visit(initializer, live)
        for name in get_fields("name"):
            self.record_write(name, self.visit(node.child_by_field_name("value"), live), live)
        _merge_definitions(live, self.loop_exits.get(node.id, {}))
        entry_live = dict(live)
        steps = get_fields("condition") + get_fields("body") + get_fields("update")
        for step in reversed(steps) if node.type == "do_statement" else steps:
            self.visit(step, live)
        self.loop_exits[node.id] = dict(live)
        if node.type != "do_statement":
            _merge_definitions(live, entry_live)

    def visit_assignment(
        self, target: Node, values: list[ByteRange], overwrites: bool, live: Definitions
    ) -> list[ByteRange]:
        variable: Node | None = target
        if target.type == "field_access":
            self.visit(target.child_by_field_name("object"), live)
            variable = target.child_by_field_name("field")
        while variable is not None and variable.type == "array_access":
            self.visit(variable.child_by_field_name("index"), live)
            variable, overwrites = variable.child_by_field_name("array"), False
        if not overwrites:
            self.visit(variable, live)
        return self.record_write(variable, values, live)

    def record_read(self, name: Node, live: Definitions) -> list[ByteRange]:
        if name.end_byte > self.end:
            return []
        # An inherited field has no declaration here, so its first use acts as the definition.
        writes = live.setdefault(name.text or b"", frozenset([name.byte_range]))
        self.add_edges(name.byte_range, set(writes))
        return [name.byte_range]

    def record_write(
        self, name: Node | None, values: list[ByteRange], live: Definitions
    ) -> list[ByteRange]:
        if name is None or name.type != "identifier" or name.end_byte > self.end:
            return []
        live[name.text or b""] = frozenset([name.byte_range])
        self.add_edges(name.byte_range, set(values))
        return [name.byte_range]

    def add_edges(self, byte_range: ByteRange, sources: set[ByteRange]) -> None:
        if sources := sources - {byte_range}:
            self.sources[byte_range] |= sources
