"""Find and measure every class and method of a file, in one traversal of its tree."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

from tree_sitter import Node

from creak.core.symbol import Symbol
from creak.core.units import MAX_TRIVIAL_WORDS, MIN_ENVY_ACCESSES, Envy, Form, Responsibility, Span
from creak.java import cohesion, grammar, metrics
from creak.java.accessors import is_accessor
from creak.java.body import BodyWalker
from creak.java.comments import Comments, has_generated_header
from creak.java.declarations import (
    CONSTRUCTORS,
    ENUM_CONSTANT,
    FIELDS,
    METHODS,
    NO_HEADER,
    NO_TYPE,
    STATIC_INITIALIZER,
    TYPE_FORMS,
    Header,
    Signature,
    Type,
    get_body,
    get_text,
    parse_header,
    parse_signature,
)
from creak.java.facts import BodyFacts, Extent, MethodFacts, TypeFacts, Variable, decode_name
from creak.java.grammar import get_kind_id
from creak.java.ownership import ProjectTypes
from creak.java.repairs import CONSTRUCTOR_CALL_NAMES
from creak.java.type_index import TypeIndex

_BLOCK = get_kind_id("block")
_STATIC = frozenset({b"static"})


@dataclass(slots=True, eq=False)
class UnitDraft:
    """The mutable form of a `Unit`, used while its body is traversed."""

    node: Node
    form: Form
    name: str
    name_node: Node
    symbol: Symbol
    header: Header
    scope: TypeFacts  # the enclosing type
    fields: tuple[Node, ...]  # the fields and enum constants between it and `parent`
    parent: "UnitDraft | None"
    local: bool
    generated: bool
    span: Span
    extent: Extent
    metrics: Mapping[str, float] = field(default_factory=dict)
    supertypes: tuple[str, ...] = ()
    envy: Envy | None = None
    responsibilities: tuple[Responsibility, ...] = ()


class UnitExtractor:
    def __init__(self, type_index: TypeIndex, max_omitted_bytes: int) -> None:
        self.type_index = type_index
        self.syntax = syntax = type_index.syntax
        self.names = type_index.names
        self.project_types = ProjectTypes(type_index)
        self.text = syntax.parsed
        self.comments = Comments(syntax.masked)
        self.generated = has_generated_header(syntax.masked.source.decode())
        self.max_omitted_bytes = 0 if type_index.may_suppress else max_omitted_bytes
        self.omitted_method_count = 0
        self.drafts: list[UnitDraft] = []
        self.current: UnitDraft | None = None
        self.fields: tuple[Node, ...] = ()  # whose initializers are being visited, inside `current`
        self.local = False
        self.unnamed_counts = Counter[Symbol]()  # of initializers and lambdas, by base symbol
        self.local_type_counts = Counter[tuple[Symbol, bytes]]()

    def extract_units(self, file_stem: str) -> list[UnitDraft]:
        """Return the units in source order."""
        symbol = Symbol(self.type_index.package, (file_stem,))
        implicit_class = TypeFacts(file_stem.encode(errors="replace"), symbol, "class")
        members = self.type_index.declare_members(implicit_class, self.syntax.root, depth=0)
        self._visit_members(implicit_class, members, parse_signature(None))
        return sorted(self.drafts, key=attrgetter("span"))

    def _visit_type(self, node: Node) -> TypeFacts:
        facts, members = self.type_index.declared.pop(node.id)
        name = node.child_by_field_id(grammar.NAME)
        draft = self._open_unit(node, name, facts.form, facts.symbol, parse_header(node))
        facts.extent = draft.extent
        components = parse_signature(node.child_by_field_id(grammar.PARAMETERS))
        self._visit_members(facts, members, components)
        facts.field_users = cohesion.find_field_users(facts)
        facts.responsibilities = draft.responsibilities = cohesion.find_responsibilities(facts)
        draft.supertypes = tuple(map(decode_name, facts.supertypes))
        draft.metrics = metrics.measure_class(facts)
        self._close_unit(draft)
        if self.current:
            self.current.extent.nested_code_lines += draft.extent.code_lines
        return facts

    def _visit_inner_class(self, node: Node, created: Type | None) -> None:
        """Visit a local class, or an anonymous class's body. Both are numbered as by javac."""
        outer, depth = self.names.enclosing[-1], len(self.names.enclosing)
        name = b"" if created else get_text(node.child_by_field_id(grammar.NAME))
        self.local_type_counts[outer.symbol, name] += 1
        symbol = outer.symbol.add_type(
            f"${self.local_type_counts[outer.symbol, name]}{decode_name(name)}"
        )
        was_local, self.local = self.local, True
        outer_extent = self.current.extent if self.current else Extent()
        nested_logical_lines = outer_extent.nested_logical_lines
        if created:
            facts = TypeFacts(b"", symbol, "class", supertypes=(created.simple,), outer=outer)
            first, last = map(self.syntax.get_line, node.byte_range)
            nested_lines = outer_extent.nested_code_lines + self.syntax.count_code_lines(
                first + 1, last
            )
            members = self.type_index.declare_members(facts, node, depth)
            self._visit_members(facts, members, parse_signature(None))
            outer_extent.nested_code_lines = nested_lines  # already includes classes nested deeper
        else:
            self.type_index.declare_type(node, symbol, outer, depth)
            facts = self._visit_type(node)
        outer_extent.nested_logical_lines = nested_logical_lines + facts.total_logical_lines
        self.local = was_local

    def _visit_members(self, facts: TypeFacts, members: list[Node], components: Signature) -> None:
        names = self.names
        names.enclosing.append(facts)
        names.open_scope()
        for variable in facts.fields.values():
            names.declare(variable)
        facts.bodies.append(facts.initializers)
        for member in members:
            kind = member.kind_id
            if kind in METHODS or kind in CONSTRUCTORS:
                self._visit_method(facts, member, components)
            elif kind in FIELDS or kind == ENUM_CONSTANT:
                self._visit_field(facts, member)
            elif kind in TYPE_FORMS:
                self._visit_type(member)
            elif kind in (STATIC_INITIALIZER, _BLOCK):
                self._visit_initializer(facts, member)
        names.close_scope()
        names.enclosing.pop()
        facts.total_statements += sum(body.statements for body in facts.bodies)
        facts.total_cyclomatic += metrics.compute_wmc(facts)
        # `bodies` has an entry for the type itself, and one for each method.
        facts.total_logical_lines += len(facts.fields)
        facts.total_logical_lines += sum(1 + body.logical_lines for body in facts.bodies)
        if names.enclosing:
            outer = names.enclosing[-1]
            outer.nested.append(facts)
            outer.total_statements += facts.total_statements
            outer.total_cyclomatic += facts.total_cyclomatic
            outer.total_logical_lines += facts.total_logical_lines

    def _visit_field(self, owner: TypeFacts, node: Node) -> None:
        """Visit a field declaration or an enum constant."""
        outer_fields = self.fields
        self.fields = (*outer_fields, node)
        if node.kind_id == ENUM_CONSTANT:
            self._visit_field_value(owner, node, node.child_by_field_id(grammar.ARGUMENTS))
            if body := node.child_by_field_id(grammar.BODY):
                self._visit_inner_class(body, NO_TYPE._replace(simple=owner.name))
        for declarator in node.children_by_field_id(grammar.DECLARATOR):
            self._visit_field_value(owner, declarator, declarator.child_by_field_id(grammar.VALUE))
        self.fields = outer_fields

    def _visit_field_value(self, owner: TypeFacts, declarator: Node, value: Node | None) -> None:
        if value:
            visit_lambda = partial(self._visit_lambda, owner, declarator)
            BodyWalker(
                self.syntax, owner.initializers, self.names, self._visit_inner_class, visit_lambda
            ).walk(value)

    def _visit_lambda(self, owner: TypeFacts, declarator: Node, node: Node) -> None:
        """Visit an outermost lambda in the value of `declarator`."""
        name = self.syntax.get_name(declarator.child_by_field_id(grammar.NAME))
        is_static = (
            declarator.kind_id == ENUM_CONSTANT
            or owner.form in ("interface", "annotation")
            or b"static" in parse_header(self.fields[-1]).modifiers
        )
        self._visit_unnamed_unit(
            owner,
            node,
            form="lambda",
            name=f"lambda in {name}",
            name_node=node.children[1],
            base_symbol=owner.symbol.add_member(f"{name}-lambda"),
            is_static=is_static,
        )

    def _visit_initializer(self, owner: TypeFacts, node: Node) -> None:
        is_static = node.kind_id == STATIC_INITIALIZER
        if not is_static and self.syntax.errors and not self._starts_member(node):
            # The body of a declaration whose header did not parse.
            self._walk_body(owner.initializers, node, parse_signature(None))
            return
        prefix = "static" if is_static else "instance"
        self._visit_unnamed_unit(
            owner,
            node,
            form="initializer",
            name=f"{prefix} initializer",
            name_node=node.child(0) or node,
            base_symbol=owner.symbol.add_member(f"{prefix}-initializer"),
            is_static=is_static,
        )

    def _starts_member(self, node: Node) -> bool:
        offset = node.start_byte
        while offset and self.text[offset - 1 : offset].isspace():
            offset -= 1
        return self.text.endswith((b"{", b"}", b";"), 0, offset)

    def _visit_unnamed_unit(
        self,
        owner: TypeFacts,
        node: Node,
        *,
        form: Form,
        name: str,
        name_node: Node,
        base_symbol: Symbol,
        is_static: bool,
    ) -> None:
        """Visit an initializer or lambda. Its body counts toward `owner`, but not as a method."""
        self.unnamed_counts[base_symbol] += 1
        ordinal = self.unnamed_counts[base_symbol]
        symbol = base_symbol
        if ordinal > 1:
            symbol = base_symbol.add_member(f"{base_symbol.member}-{ordinal}")
        signature = parse_signature(node.child_by_field_id(grammar.PARAMETERS))
        code, body = get_body(node), BodyFacts()
        body.types.update(signature.referenced_types)
        owner.bodies.append(body)
        is_omitted = self._try_omit(node, own_brace_count=code.kind_id == _BLOCK)
        draft = (
            None if is_omitted else self._open_unit(node, name_node, form, symbol, NO_HEADER, name)
        )
        self._walk_body(body, code, signature)
        body.types.discard(owner.name)
        if draft:
            facts = MethodFacts(
                name=name.encode(),
                symbol=symbol,
                modifiers=_STATIC if is_static else frozenset(),
                is_constructor=False,
                overrides=False,
                parameters=len(signature.parameters),
                has_body=True,
                body=body,
                extent=draft.extent,
            )
            draft.metrics = metrics.measure_method(facts)
            self._close_unit(draft)
            if self.current:
                self.current.extent.nested_code_lines += draft.extent.nested_code_lines

    def _visit_method(self, owner: TypeFacts, node: Node, components: Signature) -> None:
        header = parse_header(node)
        name_node = node.child_by_field_id(grammar.NAME)
        name = get_text(name_node)
        parameter_list = node.child_by_field_id(grammar.PARAMETERS)
        is_constructor = node.kind_id in CONSTRUCTORS
        signature = (
            components if is_constructor and not parameter_list else parse_signature(parameter_list)
        )
        modifiers = header.modifiers
        if owner.form in ("interface", "annotation") and b"private" not in modifiers:
            modifiers |= {b"public"}
        block = node.child_by_field_id(grammar.BODY)
        body = BodyFacts()
        return_type = self.type_index.return_types.get(node.id, NO_TYPE)
        body.types.update(return_type.referenced_types, signature.referenced_types)
        symbol = owner.symbol.add_member(f"{self.syntax.get_name(name_node)}({signature.erased})")
        form: Form = "constructor" if is_constructor else "method"
        omitted_lines = self._try_omit(node) if block else 0
        draft = (
            self._open_unit(node, name_node, form, symbol, header)
            if block and not omitted_lines
            else None
        )
        facts = MethodFacts(
            name=name,
            symbol=symbol,
            modifiers=modifiers,
            is_constructor=is_constructor,
            overrides="Override" in header.annotation_names,
            parameters=len(signature.parameters),
            has_body=block is not None,
            body=body,
            extent=draft.extent if draft else Extent(code_lines=omitted_lines),
        )
        (owner.constructors if is_constructor else owner.methods).append(facts)
        owner.bodies.append(body)
        if block is None:
            return

        self._walk_body(body, block, signature)
        body.types.discard(owner.name)
        if is_constructor:
            body.called -= {(owner.name, call) for call in CONSTRUCTOR_CALL_NAMES}
        facts.is_accessor = is_accessor(facts, block, signature)
        if draft:
            draft.envy = self._create_envy(body) if body.foreign_uses else None
            draft.metrics = metrics.measure_method(facts)
            self._close_unit(draft)

    def _walk_body(self, body: BodyFacts, code: Node, signature: Signature) -> None:
        names = self.names
        names.open_scope()
        for parameter, declared_type in signature.parameters:
            names.declare(Variable(parameter, declared_type.simple))
        BodyWalker(self.syntax, body, names, self._visit_inner_class).walk(code)
        names.close_scope()

    def _try_omit(self, method: Node, own_brace_count: int = 1) -> int:
        """Return the lines of code of `method` if it is omitted from the units, else 0."""
        start, end = method.byte_range
        # With any other brace, it could contain a class.
        if (
            end - start > self.max_omitted_bytes
            or self.text.count(b"{", start, end) > own_brace_count
            or self.syntax.count_words(start, end) > MAX_TRIVIAL_WORDS
        ):
            return 0
        self.omitted_method_count += 1
        return self.syntax.count_code_lines(self.syntax.get_line(start), self.syntax.get_line(end))

    def _create_envy(self, body: BodyFacts) -> Envy:
        envied, uses = max(body.foreign_uses.items(), key=lambda entry: len(entry[1]))
        first, type_name = min(uses), decode_name(envied.type)
        use_node = self.syntax.root.descendant_for_byte_range(first, first + 1)
        return Envy(
            name=decode_name(envied.name or envied.type),
            type=type_name,
            accesses=len(uses),
            own_accesses=body.own_accesses,
            first_use=self.syntax.get_span(first, use_node.end_byte if use_node else first),
            is_editable=len(uses) >= MIN_ENVY_ACCESSES
            and self.project_types.contains_type(type_name, self.names.enclosing),
        )

    def _open_unit(
        self,
        node: Node,
        name_node: Node | None,
        form: Form,
        symbol: Symbol,
        header: Header,
        name: str | None = None,
    ) -> UnitDraft:
        syntax, comments, parent = self.syntax, self.comments, self.current
        get_source_offset = syntax.masked.get_source_offset
        start, end = get_source_offset(node.start_byte), get_source_offset(node.end_byte)
        span = first, _, last, _ = syntax.get_source_span(start, end)
        extent = Extent(
            lines=last - first + 1,
            code_lines=syntax.count_code_lines(first, last),
            comment_lines=comments.count_lines(start, end),
            documented=comments.has_doc_comment(start),
            words=syntax.count_words(*node.byte_range),
        )
        generated = parent.generated if parent else self.generated
        generated = generated or "Generated" in header.annotation_names
        for declaration in self.fields:
            generated = generated or "Generated" in parse_header(declaration).annotation_names
        name_node = name_node or node
        self.current = UnitDraft(
            node=node,
            form=form,
            name=name or self.syntax.get_name(name_node),
            name_node=name_node,
            symbol=symbol,
            header=header,
            scope=self.names.enclosing[-1],
            fields=self.fields,
            parent=parent,
            local=self.local,
            generated=generated,
            span=span,
            extent=extent,
        )
        self.fields = ()
        self.drafts.append(self.current)
        return self.current

    def _close_unit(self, draft: UnitDraft) -> None:
        self.current, self.fields = draft.parent, draft.fields
