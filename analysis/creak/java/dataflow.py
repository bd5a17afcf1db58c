"""Data flow of local variables, and jumps, within one method."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from tree_sitter import Node

from creak.java.completion import TRY_STATEMENTS

_STATEMENT_LISTS = {"block", "constructor_body", "switch_block_statement_group"}
_LOOPS = {"for_statement", "enhanced_for_statement", "while_statement", "do_statement"}
_FUNCTIONS = {"lambda_expression", "method_declaration", "constructor_declaration"}
_SCOPES = {
    *_FUNCTIONS,
    *TRY_STATEMENTS,
    *("block", "constructor_body", "switch_block", "switch_rule", "class_body", "catch_clause"),
    *("for_statement", "enhanced_for_statement"),
}
# Nodes whose `name` field declares a variable, and nodes whose bare identifiers do.
_NAMED_DECLARATIONS = {
    "variable_declarator",
    "formal_parameter",
    "catch_formal_parameter",
    "enhanced_for_statement",
    "resource",
    "instanceof_expression",
}
_BARE_DECLARATIONS = {"inferred_parameters", "type_pattern", "record_pattern_component"}
_LABEL_PARENTS = {"labeled_statement", "break_statement", "continue_statement"}
# Statements that cannot move to another method.
_IMMOVABLE = {
    "explicit_constructor_invocation",
    "class_declaration",
    "record_declaration",
    "enum_declaration",
    "interface_declaration",
}
_METHOD = -1  # a jump target outside every statement of the method


@dataclass(eq=False, slots=True)
class Variable:
    name: str
    declared_at: int
    scope_end: int
    has_value_from: float  # the offset of its first assignment, on any path
    initialized_until: int  # its declaration guarantees a value before this offset
    needed_until: int = 0  # its last use, or the end of a loop that contains a use


class Use(NamedTuple):
    """A declaration, read or assignment."""

    offset: int
    variable: Variable
    sets: bool
    reads: bool


class Jump(NamedTuple):
    """Code that is valid only inside the statement that starts at `target`."""

    offset: int
    target: int
    returns: bool


class Statements(NamedTuple):
    """The statements of one block."""

    nodes: list[Node]
    try_start: int  # of the innermost enclosing `try`


@dataclass(slots=True)
class Flow:
    """Uses and jumps are in source order. Offsets are bytes of the masked text."""

    uses: list[Use] = field(default_factory=list)
    jumps: list[Jump] = field(default_factory=list)
    blocks: list[Statements] = field(default_factory=list)  # not those of classes inside
    break_targets: set[int] = field(default_factory=set)


class _Context(NamedTuple):
    """The constructs that enclose a node, as offsets."""

    scope_end: int
    group_end: int = 0  # of the `case` group that directly encloses it, if any
    function: int = _METHOD
    breakable: int = _METHOD
    loop: int = _METHOD
    switch: int = _METHOD
    try_start: int = _METHOD
    loops: tuple[tuple[int, int], ...] = ()  # the body's start and the loop's end, outermost first
    in_class: bool = False  # in a local or anonymous class


def trace_dataflow(method: Node) -> Flow:
    return _Tracer(method).trace_method()


class _Tracer:
    def __init__(self, method: Node) -> None:
        self._method = method
        self._flow = Flow()
        self._variables: dict[str, list[Variable]] = {}
        self._labels: dict[str, int] = {}
        self._local_types: dict[str, int] = {}

    def trace_method(self) -> Flow:
        method = self._method
        context = _Context(method.end_byte)
        if method.type == "block":  # an instance initializer
            self._visit_statement(method, context)
        pending = _list_children(method, context)
        while pending:
            node, parent, field_name, context = pending.pop()
            while node.type == "parenthesized_expression" and node.named_child_count:
                node = node.named_children[0]  # `(count)++` assigns to `count`
            if node.type in ("identifier", "type_identifier"):
                self._record_local_type_use(node)
            if node.type == "identifier":
                self._visit_identifier(node, parent, field_name, context)
            elif node.named_child_count or node.type.endswith("_statement"):
                self._visit_statement(node, context)
                pending += _list_children(node, _enter_node(node, context))
        return self._flow

    def _visit_statement(self, node: Node, context: _Context) -> None:
        kind, start = node.type, node.start_byte
        if kind in _STATEMENT_LISTS:
            nodes = [child for child in node.named_children if child.type != "switch_label"]
            if not context.in_class:
                self._flow.blocks.append(Statements(nodes, context.try_start))
        elif kind == "labeled_statement":
            self._labels[_decode_text(node.children[0])] = start
        elif (target := self._find_jump_target(node, context)) is not None:
            self._flow.jumps.append(Jump(start, target, kind == "return_statement"))
            if kind == "break_statement":
                self._flow.break_targets.add(target)
            elif kind in _IMMOVABLE and (name := node.child_by_field_name("name")):
                self._local_types[_decode_text(name)] = start

    def _record_local_type_use(self, node: Node) -> None:
        """A local class cannot be named from another method."""
        if self._local_types and (target := self._local_types.get(_decode_text(node))) is not None:
            self._flow.jumps.append(Jump(node.start_byte, target, returns=False))

    def _find_jump_target(self, node: Node, context: _Context) -> int | None:
        match node.type:
            case "break_statement" | "continue_statement" if node.named_child_count:
                return self._labels.get(_decode_text(node.named_children[0]), _METHOD)
            case "break_statement":
                return context.breakable
            case "continue_statement":
                return context.loop
            case "yield_statement":
                return context.switch
            case "return_statement":
                return context.function
            case "assignment_expression" if self._may_set_final_field(node):
                return context.function
        return context.function if node.type in _IMMOVABLE else None

    def _may_set_final_field(self, assignment: Node) -> bool:
        if self._method.type in ("method_declaration", "lambda_expression"):
            return False
        left = assignment.children[0]
        if left.type == "field_access":
            return left.children[0].type == "this"
        return left.type == "identifier" and self._resolve_variable(left) is None

    def _visit_identifier(
        self, node: Node, parent: Node, field_name: str | None, context: _Context
    ) -> None:
        kind, offset = parent.type, node.start_byte
        if (
            (field_name == "name" and kind in _NAMED_DECLARATIONS)
            or (field_name == "parameters" and kind == "lambda_expression")
            or kind in _BARE_DECLARATIONS
        ):
            self._declare_variable(node, parent, context)
        elif (
            field_name in ("name", "field", "key")
            or kind in _LABEL_PARENTS
            or (kind == "method_reference" and offset != parent.start_byte)
        ):
            return  # a member's or a label's name
        elif variable := self._resolve_variable(node):
            sets = kind == "update_expression" or (kind, field_name) == (
                "assignment_expression",
                "left",
            )
            reads = not sets or parent.children[1].type != "="
            self._flow.uses.append(Use(offset, variable, sets, reads))
            loop_ends = (end for start, end in context.loops if start > variable.declared_at)
            variable.needed_until = max(variable.needed_until, next(loop_ends, node.end_byte))
            variable.has_value_from = min(variable.has_value_from, offset)

    def _declare_variable(self, node: Node, parent: Node, context: _Context) -> None:
        offset = node.start_byte
        is_uninitialized = (
            parent.type == "variable_declarator"
            and parent.child_by_field_name("value") is None
            and (parent.parent or parent).type != "spread_parameter"
        )
        # A later `case` group is in the variable's scope, but skips its initializer.
        initialized_until = offset if is_uninitialized else context.group_end or context.scope_end
        variable = Variable(
            name=_decode_text(node),
            declared_at=offset,
            scope_end=context.scope_end,
            has_value_from=inf if is_uninitialized else offset,
            initialized_until=initialized_until,
        )
        self._variables.setdefault(variable.name, []).append(variable)
        self._flow.uses.append(Use(offset, variable, sets=True, reads=False))

    def _resolve_variable(self, node: Node) -> Variable | None:
        candidates = self._variables.get(_decode_text(node), [])
        while candidates and candidates[-1].scope_end <= node.start_byte:
            candidates.pop()
        return candidates[-1] if candidates else None


def _list_children(node: Node, context: _Context) -> list[tuple[Node, Node, str | None, _Context]]:
    """Return the children in reverse, so that a stack yields them in source order."""
    return [
        (child, node, node.field_name_for_named_child(index), context)
        for index, child in enumerate(node.named_children)
    ][::-1]


def _enter_node(node: Node, context: _Context) -> _Context:
    kind, start = node.type, node.start_byte
    if kind in _SCOPES:
        context = context._replace(scope_end=node.end_byte, group_end=0)
    if kind in ("class_body", "enum_body", "interface_body"):
        return context._replace(in_class=True)
    if kind == "switch_block_statement_group":
        return context._replace(group_end=node.end_byte)
    if kind in _LOOPS:
        body = node.child_by_field_name("body") or node
        loops = (*context.loops, (body.start_byte, node.end_byte))
        return context._replace(breakable=start, loop=start, loops=loops)
    if kind == "switch_expression":
        return context._replace(breakable=start, switch=start)
    if kind in TRY_STATEMENTS:
        return context._replace(try_start=start)
    if kind in _FUNCTIONS:
        return context._replace(function=start)
    return context


def _decode_text(node: Node) -> str:
    return (node.text or b"").decode()
