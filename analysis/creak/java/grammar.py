"""The tree-sitter grammar, and its node kinds and fields as integer ids, which compare fastest."""

import tree_sitter_java
from tree_sitter import Language

JAVA = Language(tree_sitter_java.language())


def get_kind_id(name: str, *, named: bool = True) -> int:
    numeric_id = JAVA.id_for_node_kind(name, named)
    assert numeric_id, f"the grammar has no node kind {name}"
    return numeric_id


def get_kind_ids(*names: str) -> frozenset[int]:
    return frozenset(map(get_kind_id, names))


def get_field_id(name: str) -> int:
    numeric_id = JAVA.field_id_for_name(name)
    assert numeric_id, f"the grammar has no field {name}"
    return numeric_id


ERROR = 0xFFFF
IDENTIFIER = get_kind_id("identifier")
PRIMITIVE_TYPES = get_kind_ids("integral_type", "floating_point_type", "boolean_type", "void_type")

ARGUMENTS = get_field_id("arguments")
BODY = get_field_id("body")
DECLARATOR = get_field_id("declarator")
DIMENSIONS = get_field_id("dimensions")
NAME = get_field_id("name")
PARAMETERS = get_field_id("parameters")
TYPE = get_field_id("type")
VALUE = get_field_id("value")
