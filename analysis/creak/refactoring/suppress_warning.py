"""The edit that suppresses a rule on one declaration."""

from tree_sitter import Node

from creak.core.edits import TextEdit
from creak.core.units import Unit
from creak.java.declarations import parse_header
from creak.java.syntax import Syntax

_FIELDS = ("field_declaration", "constant_declaration", "enum_constant")


def create_suppression_edits(syntax: Syntax, unit: Unit, rule: str) -> list[TextEdit]:
    """Java allows one `@SuppressWarnings` on a declaration, so an existing one is extended."""
    start = unit.offsets[0]
    if unit.form == "initializer":  # takes no annotation
        indent = _get_indent(syntax, start)
        comment = f"// creak: ignore[{rule}]\n"
        # A comment that follows code on its line would apply to that code.
        text = "\n" + comment if indent is None else comment + indent
        return [TextEdit(syntax.get_span(start, start), text)]
    literal = f'"creak:{rule}"'
    declaration = syntax.root.descendant_for_byte_range(*unit.offsets) or syntax.root
    if unit.form == "lambda":
        declaration = _find_field(declaration)
        start = declaration.start_byte
    existing = dict(parse_header(declaration).annotations).get("SuppressWarnings")
    if existing:
        insertions = _extend_annotation(existing, literal)
    else:
        indent = _get_indent(syntax, start)
        separator = " " if indent is None else "\n" + indent
        insertions = [(start, f"@SuppressWarnings({literal}){separator}")]
    return [TextEdit(syntax.get_span(offset, offset), text) for offset, text in insertions]


def _extend_annotation(annotation: Node, literal: str) -> list[tuple[int, str]]:
    arguments = annotation.child_by_field_name("arguments")
    if arguments is None:
        return [(annotation.end_byte, f"({literal})")]
    if not arguments.named_children:
        return [(arguments.start_byte + 1, literal)]
    value = arguments.named_children[0]
    if value.type == "element_value_pair":
        value = value.named_children[-1]
    if value.type != "element_value_array_initializer":
        return [(value.start_byte, "{"), (value.end_byte, f", {literal}}}")]
    if not value.named_children:
        return [(value.start_byte + 1, literal)]
    return [(value.named_children[-1].end_byte, f", {literal}")]


def _find_field(node: Node) -> Node:
    """Return the field or enum constant that contains `node`."""
    while node.type not in _FIELDS and (parent := node.parent) and parent.type != "program":
        node = parent
    return node


def _get_indent(syntax: Syntax, offset: int) -> str | None:
    """Return the indentation of the masked `offset`, or None if text precedes it on its line."""
    source, start = syntax.masked.source, syntax.masked.get_source_offset(offset)
    line_prefix = source[source.rfind(b"\n", 0, start) + 1 : start]
    return None if line_prefix.strip() else line_prefix.decode()
