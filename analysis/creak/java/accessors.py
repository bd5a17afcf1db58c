"""Recognize getters and setters by the structure of their bodies."""

from tree_sitter import Node

from creak.java import facts as slots
from creak.java import grammar
from creak.java.declarations import Signature, get_text
from creak.java.facts import MethodFacts

_WRAPPERS = ("return_statement", "expression_statement", "parenthesized_expression")


def is_accessor(method: MethodFacts, block: Node, signature: Signature) -> bool:
    """Whether `block` only returns a field, or assigns the only parameter to one.

    A setter may end with `return this`.
    """
    body = method.body
    if method.is_constructor or body.calls or body.branches or len(body.own_fields) != 1:
        return False
    returns, assignments = body.counts[slots.RETURNS], body.counts[slots.ASSIGNMENTS]
    if method.parameters != assignments or not 0 < body.statements == returns + assignments <= 2:
        return False
    values = [_unwrap_expression(node) for node in block.named_children]
    if not method.parameters:
        return len(values) == 1 and _is_variable(values[0])
    assignment, *results = values
    return (
        assignment.type == "assignment_expression"
        and assignment.children[1].type == "="
        and _is_variable(assignment.children[0])
        and get_text(_unwrap_expression(assignment.children[-1])) == signature.parameters[0].name
        and all(get_text(result) in (b"this", b"return;") for result in results)
    )


def _unwrap_expression(node: Node) -> Node:
    """Strip the statement, parentheses and reference casts, none of which changes a value."""
    while node.named_child_count:
        if node.type == "cast_expression":
            if node.named_children[0].kind_id in grammar.PRIMITIVE_TYPES:
                break
        elif node.type not in _WRAPPERS:
            break
        node = node.named_children[-1]
    return node


def _is_variable(node: Node) -> bool:
    """Whether `node` is a simple name, or a field of `this`, `Outer.this` or `super`."""
    if node.type == "field_access":
        return get_text(node.children[0]).rpartition(b".")[2].strip() in (b"this", b"super")
    return node.kind_id == grammar.IDENTIFIER
