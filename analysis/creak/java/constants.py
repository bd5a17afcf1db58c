"""Evaluate constant string expressions whose operands are declared in the same file."""

from collections.abc import Iterator

from tree_sitter import Node

from creak.java.declarations import get_text
from creak.java.facts import TypeFacts, decode_name
from creak.java.type_index import TypeIndex

# These bound cyclic definitions, and constants that double in length with each definition.
_MAX_DEPTH = 50
_MAX_VALUE_BYTES = 200
_MAX_SUPERTYPES = 50


class ConstantEvaluator:
    """Resolves names by Java's scope rules."""

    def __init__(self, type_index: TypeIndex) -> None:
        self._masked = type_index.syntax.masked
        self._types, self._package = type_index.types, type_index.package
        self._imported_names: dict[str, TypeFacts] = {}
        self._wildcard_imports: list[TypeFacts] = []
        for path in dict.fromkeys(type_index.imports):
            qualifier, _, name = decode_name(path).rpartition(".")
            if owner := self._types.get(qualifier):
                if name == "*":
                    self._wildcard_imports.append(owner)
                else:
                    self._imported_names[name] = owner
        self._values: dict[int, bytes | None] = {}  # by the expression node's id

    def evaluate_string(self, node: Node, scope: TypeFacts, depth: int = 0) -> bytes | None:
        """Return the value of the expression `node` inside `scope`, or None if it is unknown."""
        if depth > _MAX_DEPTH:
            return None
        if node.id not in self._values:
            value = self._compute_value(node, scope, depth + 1)
            self._values[node.id] = value if len(value or b"") <= _MAX_VALUE_BYTES else None
        return self._values[node.id]

    def _compute_value(self, node: Node, scope: TypeFacts, depth: int) -> bytes | None:
        match node.type:
            case "string_literal" | "character_literal":
                start, end = map(self._masked.get_source_offset, node.byte_range)
                return self._masked.source[start + 1 : end - 1]
            case "parenthesized_expression" | "cast_expression" if not node.has_error:
                return self.evaluate_string(node.named_children[-1], scope, depth)
            case "binary_expression" if node.children[1].type == "+":
                left = self.evaluate_string(node.children[0], scope, depth)
                right = self.evaluate_string(node.children[-1], scope, depth)
                return None if left is None or right is None else left + right
            case "identifier" | "field_access":
                qualifier, _, name = b"".join(get_text(node).split()).rpartition(b".")
                for owner in self._iter_owners(decode_name(qualifier), decode_name(name), scope):
                    if name in owner.fields:
                        value = owner.final_values.get(name)
                        return self.evaluate_string(value, owner, depth) if value else None
        return None

    def _iter_owners(self, qualifier: str, name: str, scope: TypeFacts) -> Iterator[TypeFacts]:
        """Yield the types that may declare the field `name`, in lookup order."""
        if qualifier:
            candidates = [self._resolve_type(qualifier, scope)]
        else:
            imported = [self._imported_names.get(name), *self._wildcard_imports[:_MAX_SUPERTYPES]]
            candidates = [*_iter_scopes(scope), *imported]
        for candidate in filter(None, candidates):
            hierarchy = [candidate]
            for owner in hierarchy:
                yield owner
                for supertype in owner.supertypes[: _MAX_SUPERTYPES - len(hierarchy)]:
                    if resolved := self._resolve_type(decode_name(supertype), owner):
                        hierarchy.append(resolved)

    def _resolve_type(self, name: str, scope: TypeFacts) -> TypeFacts | None:
        prefixes = [*(outer.symbol for outer in _iter_scopes(scope)), self._package]
        if importer := self._imported_names.get(name.partition(".")[0]):
            prefixes.append(importer.symbol)
        symbols = [*(f"{prefix}.{name}" for prefix in prefixes), name]
        return next(filter(None, map(self._types.get, symbols)), None)


def _iter_scopes(scope: TypeFacts | None) -> Iterator[TypeFacts]:
    while scope:
        yield scope
        scope = scope.outer
