"""Read the headers of declarations: modifiers, annotations, types and parameters."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from creak.core.units import Form
from creak.java import grammar
from creak.java.facts import decode_name
from creak.java.grammar import get_kind_id, get_kind_ids

TYPE_FORMS: dict[int, Form] = {
    get_kind_id("class_declaration"): "class",
    get_kind_id("interface_declaration"): "interface",
    get_kind_id("enum_declaration"): "enum",
    get_kind_id("record_declaration"): "record",
    get_kind_id("annotation_type_declaration"): "annotation",
}
METHODS = get_kind_ids("method_declaration", "annotation_type_element_declaration")
CONSTRUCTORS = get_kind_ids("constructor_declaration", "compact_constructor_declaration")
# At the top level of a compact source file, the grammar parses a field as a local variable.
FIELDS = get_kind_ids("field_declaration", "constant_declaration", "local_variable_declaration")
ENUM_CONSTANT = get_kind_id("enum_constant")
STATIC_INITIALIZER = get_kind_id("static_initializer")

_MODIFIERS = get_kind_id("modifiers")
_ANNOTATIONS = get_kind_ids("annotation", "marker_annotation")
_SUPERTYPES = get_kind_ids("superclass", "super_interfaces", "extends_interfaces")
_TYPE_LIST = get_kind_id("type_list")
_FORMAL_PARAMETER = get_kind_id("formal_parameter")
_SPREAD_PARAMETER = get_kind_id("spread_parameter")
_MEMBER_GROUPS = {get_kind_id("enum_body_declarations"), grammar.ERROR}
_TYPE_PARTS = re.compile(rb"@[\w.]++(?:\([^()]*+\))?|[<>]|[^\s<>@]++")
_TYPE_NAMES = re.compile(rb"(?<![@\w$])[A-Z][\w$]++(?!\.)")
_RECORD_PATTERN_HEAD = re.compile(rb"(?<![^(),])[^(),]*+\(")


class Header(NamedTuple):
    modifiers: frozenset[bytes]
    annotations: tuple[tuple[str, Node], ...]  # by simple name
    annotation_names: tuple[str, ...] = ()


class Type(NamedTuple):
    erased: bytes  # as written, without type arguments: `java.util.List[]`
    simple: bytes  # `List[]`
    referenced_types: frozenset[bytes]  # every class that it names, type arguments too


class Parameter(NamedTuple):
    name: bytes
    type: Type


class Signature(NamedTuple):
    parameters: list[Parameter]
    erased: str  # `int,List`
    referenced_types: frozenset[bytes]


_MAX_CACHE_ENTRIES = 1 << 12
_signatures: dict[bytes, Signature] = {}
NO_HEADER = Header(frozenset(), ())
NO_TYPE = Type(b"", b"", frozenset())


def get_text(node: Node | None) -> bytes:
    return b"" if node is None else node.text or b""


@lru_cache(maxsize=256)
def _parse_keyword_modifiers(keywords: bytes) -> Header:
    return Header(frozenset(keywords.split()), ())


def parse_header(declaration: Node) -> Header:
    modifiers = declaration.child(0)
    if modifiers is None or modifiers.kind_id != _MODIFIERS:
        return NO_HEADER
    if not modifiers.named_child_count:
        return _parse_keyword_modifiers(modifiers.text)
    keywords, annotations = [], []
    for child in modifiers.children:
        if child.kind_id in _ANNOTATIONS:
            name = get_text(child.child_by_field_id(grammar.NAME)).rpartition(b".")[2]
            annotations.append((decode_name(name.strip()), child))
        else:
            keywords.append(get_text(child))
    return Header(frozenset(keywords), tuple(annotations), tuple([name for name, _ in annotations]))


@lru_cache(maxsize=_MAX_CACHE_ENTRIES)
def parse_type(source_text: bytes) -> Type:
    depth, erased_parts = 0, []
    for part in _TYPE_PARTS.findall(source_text):
        if part in b"<>":
            depth += 1 if part == b"<" else -1
        elif not depth and not part.startswith(b"@"):
            erased_parts.append(part)
    erased = b"".join(erased_parts)
    simple = erased.replace(b"...", b"[]").rpartition(b".")[2]
    # By convention, a single capital letter is a type variable.
    referenced_types = frozenset(_TYPE_NAMES.findall(source_text))
    return Type(erased, b"" if simple == b"var" else simple, referenced_types)


def find_pattern_types(pattern: bytes) -> frozenset[bytes]:
    """Return the classes that the type patterns in the text `pattern` name."""
    return parse_type(_RECORD_PATTERN_HEAD.sub(b" ", pattern)).referenced_types


def get_declared_type(declaration: Node) -> Type:
    node = declaration.child_by_field_id(grammar.TYPE)
    return parse_type(node.text) if node else NO_TYPE


def parse_signature(parameters: Node | None) -> Signature:
    """Memoized by source text, since parameter lists repeat often."""
    if parameters is None or parameters.has_error:  # error recovery depends on the context
        return _create_signature(parse_parameters(parameters))
    source_text = get_text(parameters)
    signature = _signatures.get(source_text)
    if signature is None:
        if len(_signatures) >= _MAX_CACHE_ENTRIES:
            _signatures.clear()
        signature = _signatures[source_text] = _create_signature(parse_parameters(parameters))
    return signature


def _create_signature(parameters: list[Parameter]) -> Signature:
    erased = decode_name(b",".join([parameter.type.erased for parameter in parameters]))
    referenced_types = frozenset[bytes]().union(
        *[parameter.type.referenced_types for parameter in parameters]
    )
    return Signature(parameters, erased, referenced_types)


def parse_parameters(parameters: Node | None) -> list[Parameter]:
    if parameters and parameters.kind_id == grammar.IDENTIFIER:  # a lambda's, with no parentheses
        return [Parameter(get_text(parameters), NO_TYPE)]
    declared = []
    for node in parameters.named_children if parameters else ():
        kind = node.kind_id
        if kind == _FORMAL_PARAMETER:
            source_text = get_text(node.child_by_field_id(grammar.TYPE))
            source_text += get_text(node.child_by_field_id(grammar.DIMENSIONS))
            name = get_text(node.child_by_field_id(grammar.NAME))
            if name != b"this":
                declared.append(Parameter(name, parse_type(source_text)))
        elif kind == _SPREAD_PARAMETER:
            parts = [part for part in node.named_children if part.kind_id != _MODIFIERS]
            declared.append(Parameter(get_text(parts[-1]), parse_type(get_text(parts[0]) + b"...")))
        elif kind == grammar.IDENTIFIER:  # a lambda's, with no type
            declared.append(Parameter(get_text(node), NO_TYPE))
    return declared


def parse_supertypes(declaration: Node) -> list[Type]:
    supertypes = []
    for clause in declaration.named_children:
        if clause.kind_id in _SUPERTYPES:
            for child in clause.named_children:
                nodes = child.named_children if child.kind_id == _TYPE_LIST else [child]
                supertypes += [parse_type(get_text(node)) for node in nodes]
    return supertypes


def iter_members(body: Node) -> Iterator[Node]:
    """Yield the declarations in `body`, including those recovered inside an error node."""
    pending = body.named_children[::-1]
    while pending:
        node = pending.pop()
        if node.kind_id in _MEMBER_GROUPS:
            pending += node.named_children[::-1]
        else:
            yield node


def get_body(declaration: Node) -> Node:
    if declaration.kind_id == STATIC_INITIALIZER:
        return declaration.children[-1]
    return declaration.child_by_field_id(grammar.BODY) or declaration
