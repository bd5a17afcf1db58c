"""Conservative forms of Java's rules on definite assignment and normal completion."""

from tree_sitter import Node

_MAX_DEPTH = 50  # of statements; beyond it nothing is proved
_JUMPS = {f"{keyword}_statement" for keyword in ("return", "throw", "break", "continue", "yield")}
_SEQUENCES = {
    *("block", "switch_block_statement_group", "switch_rule"),
    *("synchronized_statement", "catch_clause", "finally_clause"),
}
TRY_STATEMENTS = {"try_statement", "try_with_resources_statement"}


def assigns_definitely(node: Node, name: bytes, depth: int = 0) -> bool:
    """Whether the local `name` is provably assigned whenever `node` completes normally."""
    if depth > _MAX_DEPTH:
        return False
    if node.type == "expression_statement":
        expression = node.children[0]
        return expression.type == "assignment_expression" and expression.children[0].text == name
    if node.type in _SEQUENCES:
        return any(assigns_definitely(child, name, depth + 1) for child in node.named_children)
    branches = _get_branches(node)
    if branches:
        return all(assigns_definitely(branch, name, depth + 1) for branch in branches)
    return node.type in _JUMPS


def completes_normally(node: Node, break_targets: set[int], depth: int = 0) -> bool:
    """Whether a statement after `node` is provably reachable.

    `break_targets` holds the start offsets of the statements that a `break` exits.
    """
    if node.start_byte in break_targets:
        return True
    if depth > _MAX_DEPTH or node.type in _JUMPS:
        return False
    if node.type in ("while_statement", "do_statement", "for_statement"):
        condition = node.child_by_field_name("condition")
        return bool(condition and (condition.text or b"").strip(b"() \t\n") != b"true")
    has_finally = node.type in TRY_STATEMENTS and node.children[-1].type == "finally_clause"
    if has_finally and not completes_normally(node.children[-1], break_targets, depth + 1):
        return False
    if node.type in _SEQUENCES or node.type == "labeled_statement":
        exits = node.named_children[-1:]
    elif node.type == "switch_expression":
        arms = node.children[-1].named_children
        exits = arms if arms and arms[0].type == "switch_rule" else arms[-1:]
    else:
        exits = _get_branches(node)
    return not exits or any(completes_normally(last, break_targets, depth + 1) for last in exits)


def _get_branches(node: Node) -> list[Node]:
    """Return the alternatives of an `if` with an `else`, or of a `try`."""
    if node.type == "if_statement" and node.child_by_field_name("alternative"):
        return node.named_children[1:]
    if node.type in TRY_STATEMENTS:
        return [child for child in node.named_children if child.type in ("block", "catch_clause")]
    return []
