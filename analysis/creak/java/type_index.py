"""Index the types and members of a file, which its code can use before their declarations."""

from tree_sitter import Node

from creak.core.limits import CLASS_NESTING_ERROR, MAX_CLASS_NESTING
from creak.core.symbol import Symbol
from creak.core.units import Form
from creak.java import grammar
from creak.java.declarations import (
    ENUM_CONSTANT,
    FIELDS,
    METHODS,
    TYPE_FORMS,
    Type,
    get_declared_type,
    get_text,
    iter_members,
    parse_header,
    parse_parameters,
    parse_supertypes,
)
from creak.java.facts import TypeFacts, Variable, decode_name
from creak.java.grammar import get_kind_id
from creak.java.names import NameResolver
from creak.java.syntax import Syntax
from creak.util.errors import SourceError

_PACKAGE = get_kind_id("package_declaration")
_IMPORT = get_kind_id("import_declaration")
_CONSTANT = frozenset({b"static", b"final"})
_COMPONENT = frozenset({b"private", b"final"})


class TypeIndex:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.package, self.imports = _parse_imports(syntax.root)
        self.names = NameResolver(self.imports)
        self.may_suppress = b"creak" in syntax.masked.source
        self.types: dict[str, TypeFacts] = {}  # by symbol
        self.declared: dict[int, tuple[TypeFacts, list[Node]]] = {}  # by node id
        self.return_types: dict[int, Type] = {}  # by node id

    def declare_type(self, node: Node, symbol: Symbol, outer: TypeFacts, depth: int) -> None:
        name = get_text(node.child_by_field_id(grammar.NAME))
        supertypes = parse_supertypes(node)
        facts = TypeFacts(
            name=name,
            symbol=symbol,
            form=self._get_type_form(node),
            modifiers=parse_header(node).modifiers,
            supertypes=tuple(supertype.simple for supertype in supertypes),
            file_imports=len(self.imports),
            outer=outer,
        )
        self.types[str(symbol)] = facts
        facts.initializers.types.update(*(supertype.referenced_types for supertype in supertypes))
        for component in parse_parameters(node.child_by_field_id(grammar.PARAMETERS)):
            self._declare_field(facts, component.name, component.type, _COMPONENT)
        self.names.declared_types.setdefault(name, facts)
        body = node.child_by_field_id(grammar.BODY)
        members = self.declare_members(facts, body, depth) if body else []
        self.declared[node.id] = (facts, members)

    def _get_type_form(self, node: Node) -> Form:
        form = TYPE_FORMS[node.kind_id]
        if form == "interface":  # or an annotation type that was repaired to an interface
            keyword = next(child for child in node.children if child.type == "interface")
            if self.syntax.masked.text.startswith(b"@", keyword.start_byte):
                return "annotation"
        return form

    def declare_members(self, facts: TypeFacts, body: Node, depth: int) -> list[Node]:
        if depth > MAX_CLASS_NESTING:
            raise SourceError(CLASS_NESTING_ERROR)
        members = list(iter_members(body))
        for member in members:
            kind = member.kind_id
            if kind in METHODS:
                name = get_text(member.child_by_field_id(grammar.NAME))
                return_type = self.return_types[member.id] = get_declared_type(member)
                facts.return_types.setdefault(name, return_type.simple)
            elif kind in FIELDS:
                is_interface = facts.form in ("interface", "annotation")
                modifiers = _CONSTANT if is_interface else parse_header(member).modifiers
                for declarator in member.children_by_field_id(grammar.DECLARATOR):
                    name = get_text(declarator.child_by_field_id(grammar.NAME))
                    self._declare_field(facts, name, get_declared_type(member), modifiers)
                    is_needed = self.may_suppress and b"final" in modifiers
                    if is_needed and (value := declarator.child_by_field_id(grammar.VALUE)):
                        facts.final_values[name] = value
            elif kind == ENUM_CONSTANT:
                name = get_text(member.child_by_field_id(grammar.NAME))
                facts.fields[name] = Variable(name, facts.name, is_field=True, constant=True)
            elif kind in TYPE_FORMS:
                type_name = self.syntax.get_name(member.child_by_field_id(grammar.NAME))
                symbol = facts.symbol.add_type(f".{type_name}")
                if depth == 0:  # at the top level, where `facts` is the unnamed class
                    symbol = Symbol(self.package, (type_name,))
                self.declare_type(member, symbol, facts, depth + 1)
        return members

    @staticmethod
    def _declare_field(
        facts: TypeFacts, name: bytes, declared: Type, modifiers: frozenset[bytes]
    ) -> None:
        constant = modifiers >= _CONSTANT
        facts.fields[name] = Variable(name, declared.simple, is_field=True, constant=constant)
        facts.initializers.types |= declared.referenced_types
        if not constant:
            facts.field_modifiers.append(modifiers)


def _parse_imports(root: Node) -> tuple[str, list[bytes]]:
    """Return the package name and the imported names."""
    package, imports = "", []
    for node in iter_members(root):
        if node.kind_id == _IMPORT:
            words = get_text(node).removeprefix(b"import").removesuffix(b";").split()
            imports.append(b"".join(word for word in words if word != b"static"))
        elif node.kind_id == _PACKAGE:
            package = decode_name(b"".join(get_text(node.named_children[-1]).split()))
        elif node.kind_id in TYPE_FORMS or node.kind_id in METHODS:
            break
    return package, imports
