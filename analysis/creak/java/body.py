"""Traverse the statements and expressions of one body, and count its constructs.

An explicit stack avoids Python's recursion limit. A handler records its node, pushes the children
in reverse order, and may return the next node to visit. Markers close scopes and nesting levels.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tree_sitter import Node

from creak.java import facts as slots
from creak.java import grammar
from creak.java.declarations import (
    TYPE_FORMS,
    Type,
    find_pattern_types,
    get_declared_type,
    get_text,
    parse_parameters,
    parse_type,
)
from creak.java.facts import BodyFacts, Variable
from creak.java.grammar import IDENTIFIER, get_field_id, get_kind_id, get_kind_ids
from creak.java.names import FIELD, STATIC, THIS, UNKNOWN, Link, NameResolver
from creak.java.repairs import find_blanked_patterns
from creak.java.switch_tables import find_table_rows
from creak.java.syntax import Syntax


class _Marker(NamedTuple):
    kind_id: int


_CLOSE_SCOPE, _NEST, _UNNEST = map(_Marker, range(grammar.ERROR - 3, grammar.ERROR))
_ANONYMOUS_CLASS = grammar.ERROR - 4


class _AnonymousClass(NamedTuple):
    body: Node
    created: Type
    kind_id: int = _ANONYMOUS_CLASS


_CALL = get_kind_id("method_invocation")
_FIELD_ACCESS = get_kind_id("field_access")
_BINARY = get_kind_id("binary_expression")
_UNARY = get_kind_id("unary_expression")
_CAST = get_kind_id("cast_expression")
_PARENTHESES = get_kind_id("parenthesized_expression")
_CREATION = get_kind_id("object_creation_expression")
_CLASS_BODY = get_kind_id("class_body")
_IF = get_kind_id("if_statement")
_PATTERN = get_kind_id("pattern")
_THIS_OR_SUPER = get_kind_ids("this", "super")
_SHORT_CIRCUITS = {get_kind_id("&&", named=False), get_kind_id("||", named=False)}
_OBJECT, _MEMBER = get_field_id("object"), get_field_id("field")
_CONDITION, _CONSEQUENCE = get_field_id("condition"), get_field_id("consequence")
_ALTERNATIVE = get_field_id("alternative")


@dataclass(slots=True, eq=False)
class BodyWalker:
    """Accumulates counts in `facts`, and calls `visit_class` for each class declared inside.

    With `visit_lambda`, a lambda is counted and passed to it, and its body is not walked.
    """

    syntax: Syntax
    facts: BodyFacts
    names: NameResolver
    visit_class: Callable[[Node, Type | None], None]
    visit_lambda: Callable[[Node], None] | None = None
    stack: list[Any] = field(default_factory=list)  # nodes, markers, and None for an absent child
    depth: int = 0

    def walk(self, root: Node | None) -> None:
        stack, facts, record_use = self.stack, self.facts, self.names.record_use
        text = self.syntax.parsed  # slicing is twice as fast as `Node.text`
        counts = facts.counts
        stack.append(root)
        while stack:
            node = stack.pop()
            while node is not None:
                kind = node.kind_id
                if kind == IDENTIFIER:
                    record_use(text[node.start_byte : node.end_byte], facts)
                    break
                slot, handler = _ACTIONS[kind]
                counts[slot] += 1
                node = handler and handler(self, node)

    # Structure

    def visit_children(self, node: Node) -> None:
        self.stack += node.named_children[::-1]

    def visit_only_child(self, node: Node) -> Node | None:
        return node.named_child(0) if node.named_child_count else None

    def visit_scope(self, node: Node) -> None:
        self.names.open_scope()
        self.stack.append(_CLOSE_SCOPE)
        self.stack += node.named_children[::-1]

    def close_scope(self, _: Node) -> None:
        self.names.close_scope()

    def enter_nesting(self, _: Node) -> None:
        self.depth += 1
        if self.depth > self.facts.nesting:
            self.facts.nesting = self.depth

    def exit_nesting(self, _: Node) -> None:
        self.depth -= 1

    def visit_local_class(self, node: Node) -> None:
        self.visit_class(node, None)

    # Control flow

    def _count_branch(self) -> None:
        self.facts.branches += 1
        self.facts.cognitive += 1 + self.depth

    def visit_conditional(self, node: Node) -> None:
        """Visit an `if` with its whole `else if` chain, or a ternary."""
        self._count_branch()
        facts, children = self.facts, list[Any]()
        is_statement = node.kind_id == _IF
        while True:
            get_child = node.child_by_field_id
            children += (get_child(_CONDITION), _NEST, get_child(_CONSEQUENCE), _UNNEST)
            alternative = get_child(_ALTERNATIVE)
            if alternative is None:
                break
            facts.cognitive += is_statement
            if alternative.kind_id != _IF:
                children += (_NEST, alternative, _UNNEST)
                break
            facts.branches += 1
            facts.counts[slots.IFS] += 1
            node = alternative
        self.stack += children[::-1]

    def visit_loop(self, node: Node) -> None:
        """Visit a `for`, `while` or `do`, or a `catch`, which branches and nests likewise."""
        self._count_branch()
        self.names.open_scope()
        body = node.child_by_field_id(grammar.BODY)
        self.stack += (_CLOSE_SCOPE, _UNNEST, body, _NEST)
        self.stack += [child for child in node.named_children[::-1] if child != body]

    def visit_for_each(self, node: Node) -> None:
        self._count_branch()
        self.names.open_scope()
        self._declare_local(node, get_declared_type(node))
        get_child = node.child_by_field_id
        self.stack += (
            _CLOSE_SCOPE,
            _UNNEST,
            get_child(grammar.BODY),
            _NEST,
            get_child(grammar.VALUE),
        )

    def visit_switch(self, node: Node) -> None:
        self.facts.cognitive += 1 + self.depth
        get_child = node.child_by_field_id
        facts, block = self.facts, get_child(grammar.BODY)
        self.stack += (_UNNEST, block, _NEST, get_child(_CONDITION))
        rows = list(find_table_rows(block, self.syntax.parsed)) if block else []
        # All rows of a table together count as one branch.
        values = (self._parse_case(label) for row in rows for label in row.labels)
        facts.table_branches += max(sum(len(nodes) + len(texts) for nodes, texts in values) - 1, 0)
        for row in rows:
            facts.table_statements += row.statement_count
            facts.table_words += self.syntax.count_words(*row.node.byte_range)

    def visit_case(self, node: Node) -> None:
        children, blanked_patterns = self._parse_case(node)
        self.facts.branches += len(children) + len(blanked_patterns)
        for pattern in blanked_patterns:
            # As in `visit_record_pattern`, only the components of a record pattern name types.
            self.facts.types |= find_pattern_types(pattern)
        # A bare name here is an enum constant, not a variable.
        self.stack += [child for child in children[::-1] if child.kind_id != IDENTIFIER]

    def _parse_case(self, label: Node) -> tuple[list[Node], list[bytes]]:
        """Return the values and guard of `label`, and the patterns that a repair blanked."""
        children = [child for child in label.named_children if child.text != b"default"]
        if not children or children[0].kind_id != _PATTERN:
            return children, []
        masked, repaired = self.syntax.masked.text, self.syntax.parsed
        return children, list(find_blanked_patterns(masked, repaired, children[0].end_byte))

    def visit_jump(self, node: Node) -> None:
        self.facts.cognitive += node.named_child_count  # to a label

    def visit_labeled(self, node: Node) -> None:
        self.stack += node.named_children[:0:-1]

    def visit_binary(self, node: Node) -> Node:
        children = node.children
        left, operator = children[0], children[1]
        if operator.kind_id in _SHORT_CIRCUITS:
            self.facts.branches += 1
            # Runs are operators minus equal adjacent pairs. Each pair is seen at its upper node.
            adjacent = _find_edge_operator(left, -1), _find_edge_operator(children[-1], 0)
            self.facts.cognitive += 1 - adjacent.count(operator.kind_id)
        self.stack.append(children[-1])
        return left

    # Declarations

    def _declare_local(self, declarator: Node, declared: Type) -> Variable:
        variable = Variable(get_text(declarator.child_by_field_id(grammar.NAME)), declared.simple)
        self.names.declare(variable)
        self.facts.locals += 1
        self.facts.types |= declared.referenced_types
        return variable

    def visit_variable(self, node: Node, declared: Type | None = None) -> None:
        """Visit a declarator, or a resource of a `try`, which may only name a variable."""
        value = node.child_by_field_id(grammar.VALUE)
        if declared is None and value is None:
            self.visit_children(node)
            return
        variable = self._declare_local(node, declared or get_declared_type(node))
        if value is None or variable.type:
            self.stack.append(value)
        elif value.kind_id in (_CALL, _FIELD_ACCESS):  # `var`
            variable.type = self._record_chain(value).type
        else:
            variable.type = (
                get_declared_type(value).simple if value.kind_id in (_CREATION, _CAST) else b""
            )
            self.stack.append(value)

    def visit_variables(self, node: Node) -> None:
        declared = get_declared_type(node)
        for declarator in node.children_by_field_id(grammar.DECLARATOR):
            self.visit_variable(declarator, declared)

    def visit_binding(self, node: Node) -> None:
        """Visit a pattern or a catch parameter, whose last two children are a type and a name."""
        children = node.named_children
        if len(children) > 1 and children[-1].kind_id == IDENTIFIER:
            declared = parse_type(get_text(children[-2]))
            self.names.declare(Variable(get_text(children[-1]), declared.simple))
            self.facts.types |= declared.referenced_types

    def visit_instanceof(self, node: Node) -> None:
        children = node.named_children
        if len(children) > 2:
            self.visit_binding(node)
        self.stack += children[1::-1]

    def visit_record_pattern(self, node: Node) -> None:
        self.stack.append(node.named_children[-1])

    def visit_lambda_expression(self, node: Node) -> None:
        if self.visit_lambda:
            self.visit_lambda(node)
            return
        self.names.open_scope()
        for name, declared in parse_parameters(node.child_by_field_id(grammar.PARAMETERS)):
            self.names.declare(Variable(name, declared.simple))
        self.stack += (_CLOSE_SCOPE, _UNNEST, node.child_by_field_id(grammar.BODY), _NEST)

    # Expressions

    def visit_type(self, node: Node) -> None:
        self.facts.types |= parse_type(node.text).referenced_types

    def visit_creation(self, node: Node) -> None:
        created = get_declared_type(node)
        self.facts.types |= created.referenced_types
        last = node.child(node.child_count - 1)
        if last and last.kind_id == _CLASS_BODY:
            self.stack.append(_AnonymousClass(last, created))
        self.stack.append(node.child_by_field_id(grammar.ARGUMENTS))

    def visit_anonymous_class(self, marker: _AnonymousClass) -> None:
        self.visit_class(marker.body, marker.created)

    def visit_cast(self, node: Node) -> None:
        value = node.child_by_field_id(grammar.VALUE)
        target = node.child_by_field_id(grammar.TYPE)
        if target and target.kind_id not in grammar.PRIMITIVE_TYPES and _is_signed(value):
            # Java allows no such cast: the grammar has misparsed `(a.b) + c`.
            self.facts.counts[slots.CASTS] -= 1
            first, *rest = b"".join(get_text(target).split()).split(b".")
            links = [(name, FIELD) for name in rest]
            receiver = self.names.record_use(first, self.facts)
            self.names.record_chain(receiver, links, target.start_byte, self.facts)
            target = None
        self.stack += (value, target)

    def visit_method_reference(self, node: Node) -> None:
        self.stack.append(node.child(0))

    def visit_constructor_call(self, node: Node) -> None:
        self.facts.calls += 1
        self.facts.own_accesses += 1
        self.stack.append(node.child_by_field_id(grammar.ARGUMENTS))

    def visit_chain(self, outermost: Node) -> None:
        self._record_chain(outermost)

    def _record_chain(self, outermost: Node) -> Variable:
        """Record a whole chain of calls and field accesses, such as `a.b().c`."""
        facts, stack, text = self.facts, self.stack, self.syntax.parsed
        links: list[Link] = []
        node: Any = outermost
        kind = node.kind_id
        while True:
            if kind == _CALL:
                facts.calls += 1
                name = node.child_by_field_id(grammar.NAME)
                arguments = node.child_by_field_id(grammar.ARGUMENTS)
                argument_count = arguments.named_child_count
                if argument_count:
                    stack += arguments.named_children[::-1]
            elif kind == _FIELD_ACCESS:
                name, argument_count = node.child_by_field_id(_MEMBER), FIELD
            else:
                break
            links.append((text[name.start_byte : name.end_byte], argument_count))
            node = node.child_by_field_id(_OBJECT)
            if node is None:
                break
            kind = node.kind_id
        links.reverse()
        receiver = THIS if node is None else self._resolve_receiver(node, kind)
        return self.names.record_chain(receiver, links, (node or outermost).start_byte, facts)

    def _resolve_receiver(self, node: Node, kind: int) -> Variable:
        if kind == IDENTIFIER:
            name = self.syntax.parsed[node.start_byte : node.end_byte]
            receiver = self.names.record_use(name, self.facts)
            if receiver is STATIC and name[:1].isupper() and not name.isupper():
                self.facts.types.add(name)
            return receiver
        if kind in _THIS_OR_SUPER:
            return THIS
        self.stack.append(node)
        inner = node.named_child(0) if kind == _PARENTHESES else node
        if inner and inner.kind_id in (_CAST, _CREATION):
            return Variable(b"", get_declared_type(inner).simple)
        return UNKNOWN


def _find_edge_operator(operand: Node, side: int) -> int | None:
    """Return the kind of the first (`side` 0) or last (-1) `&&` or `||` of a logical expression."""
    operator = None
    while True:
        kind = operand.kind_id
        if kind == _PARENTHESES and operand.named_child_count:
            operand = operand.named_children[0]
        elif kind == _BINARY and (children := operand.children)[1].kind_id in _SHORT_CIRCUITS:
            operator, operand = children[1].kind_id, children[side]
        else:
            return operator


def _is_signed(value: Node | None) -> bool:
    return bool(value and value.kind_id == _UNARY and get_text(value.child(0)) in b"+-")


_Handler = Callable[[BodyWalker, Any], Node | None]
_W = BodyWalker
_HANDLERS: list[tuple[str, int, _Handler | None]] = [
    ("block constructor_body switch_block switch_rule", slots.UNCOUNTED, _W.visit_scope),
    ("expression_statement yield_statement", slots.PLAIN_STATEMENTS, _W.visit_only_child),
    ("assert_statement synchronized_statement", slots.PLAIN_STATEMENTS, _W.visit_children),
    ("try_statement try_with_resources_statement", slots.PLAIN_STATEMENTS, _W.visit_scope),
    ("local_variable_declaration", slots.PLAIN_STATEMENTS, _W.visit_variables),
    ("explicit_constructor_invocation", slots.PLAIN_STATEMENTS, _W.visit_constructor_call),
    ("break_statement continue_statement", slots.PLAIN_STATEMENTS, _W.visit_jump),
    ("switch_expression", slots.PLAIN_STATEMENTS, _W.visit_switch),
    ("switch_label", slots.UNCOUNTED, _W.visit_case),
    ("labeled_statement", slots.UNCOUNTED, _W.visit_labeled),
    ("if_statement", slots.IFS, _W.visit_conditional),
    ("ternary_expression", slots.UNCOUNTED, _W.visit_conditional),
    ("for_statement while_statement do_statement", slots.LOOPS, _W.visit_loop),
    ("enhanced_for_statement", slots.LOOPS, _W.visit_for_each),
    ("catch_clause", slots.CATCHES, _W.visit_loop),
    ("return_statement", slots.RETURNS, _W.visit_only_child),
    ("throw_statement", slots.THROWS, _W.visit_only_child),
    ("resource", slots.UNCOUNTED, _W.visit_variable),
    ("catch_formal_parameter", slots.UNCOUNTED, _W.visit_binding),
    ("type_pattern record_pattern_component", slots.UNCOUNTED, _W.visit_binding),
    ("record_pattern", slots.UNCOUNTED, _W.visit_record_pattern),
    ("instanceof_expression", slots.CASTS, _W.visit_instanceof),
    ("cast_expression", slots.CASTS, _W.visit_cast),
    ("parenthesized_expression unary_expression", slots.UNCOUNTED, _W.visit_only_child),
    ("binary_expression", slots.UNCOUNTED, _W.visit_binary),
    ("assignment_expression", slots.ASSIGNMENTS, _W.visit_children),
    ("update_expression", slots.ASSIGNMENTS, _W.visit_only_child),
    ("method_invocation field_access", slots.UNCOUNTED, _W.visit_chain),
    ("object_creation_expression", slots.CREATIONS, _W.visit_creation),
    ("lambda_expression", slots.LAMBDAS, _W.visit_lambda_expression),
    ("method_reference", slots.LAMBDAS, _W.visit_method_reference),
    ("type_identifier scoped_type_identifier", slots.UNCOUNTED, _W.visit_type),
    ("generic_type array_type", slots.UNCOUNTED, _W.visit_type),
    ("null_literal", slots.NULLS, None),
    ("string_literal", slots.STRINGS, None),
    (
        "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal "
        "decimal_floating_point_literal hex_floating_point_literal character_literal",
        slots.NUMBERS,
        None,
    ),
    ("this true false integral_type modifiers annotation marker_annotation", slots.UNCOUNTED, None),
]

_ACTIONS: list[tuple[int, _Handler | None]]
_ACTIONS = [(slots.UNCOUNTED, _W.visit_children)] * (grammar.ERROR + 1)
for _kinds, _slot, _handler in _HANDLERS:
    for _kind in get_kind_ids(*_kinds.split()):
        _ACTIONS[_kind] = (_slot, _handler)
for _kind in TYPE_FORMS:
    _ACTIONS[_kind] = (slots.UNCOUNTED, _W.visit_local_class)
_ACTIONS[_CLOSE_SCOPE.kind_id] = (slots.UNCOUNTED, _W.close_scope)
_ACTIONS[_NEST.kind_id] = (slots.UNCOUNTED, _W.enter_nesting)
_ACTIONS[_UNNEST.kind_id] = (slots.UNCOUNTED, _W.exit_nesting)
_ACTIONS[_ANONYMOUS_CLASS] = (slots.UNCOUNTED, _W.visit_anonymous_class)
