"""Recognize the table rows of a `switch`: cases that are one simple statement."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from creak.java.grammar import get_kind_id, get_kind_ids

_LABEL = get_kind_id("switch_label")
_BLOCK = get_kind_id("block")
_BREAK = get_kind_id("break_statement")
_SIMPLE_STATEMENTS = get_kind_ids(
    "expression_statement", "return_statement", "throw_statement", "yield_statement"
)


class TableRow(NamedTuple):
    node: Node
    labels: list[Node]
    statement_count: int


def find_table_rows(switch_block: Node, text: bytes) -> Iterator[TableRow]:
    """Yield each case with at most one simple statement and a `break`, in braces or not."""
    for case in switch_block.named_children:
        children = case.named_children
        labels = [child for child in children if child.kind_id == _LABEL]
        statements = children[len(labels) :]
        if statements and statements[0].kind_id == _BLOCK:
            statements[:1] = statements[0].named_children
        actions = [statement for statement in statements if statement.kind_id != _BREAK]
        if labels and len(actions) <= 1 and all(_is_simple(action, text) for action in actions):
            yield TableRow(case, labels, len(statements))


def _is_simple(statement: Node, text: bytes) -> bool:
    # A brace could open a lambda's body, a class or another `switch`.
    return statement.kind_id in _SIMPLE_STATEMENTS and text.find(b"{", *statement.byte_range) < 0
