"""Resolve names by scope, and classify data accesses as own or foreign."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache

from creak.java.facts import BodyFacts, TypeFacts, Variable

# A step of `a.b.c(x)`: the member's name, and its number of arguments, or FIELD.
Link = tuple[bytes, int]
FIELD = -1

_ACCESSOR = re.compile(rb"(get|is|set)([A-Z_].*)")
_PACKAGE_ROOTS = frozenset(b"java javax jakarta jdk sun com org net".split())
# Code cannot move into a platform class, so access to its data is not feature envy.
# These types need no import, or are often imported by wildcard.
_PLATFORM_TYPES = frozenset(
    b"""Object Class String StringBuilder StringBuffer Thread Throwable Exception Error Enum
    RuntimeException ClassLoader Integer Long Double Boolean List ArrayList Map HashMap Entry Set
    Optional Date Calendar Locale Properties File Path URL URI ByteBuffer ResultSet Statement
    PreparedStatement Connection Method Field Constructor""".split()
)

# Receivers that are not foreign objects.
THIS = Variable(b"this", b"")
STATIC = Variable(b"", b"")
UNKNOWN = Variable(b"", b"")


@lru_cache(maxsize=1 << 12)
def _get_accessed_attribute(name: bytes, argument_count: int) -> bytes | None:
    """Return the attribute that a call reads or writes, by the JavaBeans convention."""
    match = _ACCESSOR.fullmatch(name)
    if not match or name == b"getClass" or argument_count != (match[1] == b"set"):
        return None
    return match[2].lower()


class NameResolver:
    """The names in scope at the current node of a file's traversal."""

    def __init__(self, imports: Sequence[bytes]) -> None:
        platform_imports, other_imports = set[bytes](), set[bytes]()
        for path in imports:
            is_platform = path.startswith((b"java.", b"javax."))
            (platform_imports if is_platform else other_imports).add(path.rpartition(b".")[2])
        self.visible: dict[bytes, Variable] = {}
        self.enclosing: list[TypeFacts] = []
        self.declared_types: dict[bytes, TypeFacts] = {}
        self._platform_types = (_PLATFORM_TYPES | platform_imports) - other_imports
        self._shadowed: list[tuple[bytes, Variable | None]] = []
        self._scope_starts: list[int] = []
        self._undeclared: dict[tuple[bytes, bytes], Variable] = {}

    def open_scope(self) -> None:
        self._scope_starts.append(len(self._shadowed))

    def close_scope(self) -> None:
        start, shadowed = self._scope_starts.pop(), self._shadowed
        while len(shadowed) > start:
            name, variable = shadowed.pop()
            if variable:
                self.visible[name] = variable
            else:
                del self.visible[name]

    def declare(self, variable: Variable) -> None:
        self._shadowed.append((variable.name, self.visible.get(variable.name)))
        self.visible[variable.name] = variable

    def record_use(self, name: bytes, facts: BodyFacts) -> Variable:
        """Record a use of the simple name `name`, and return its variable."""
        variable = self.visible.get(name)
        if variable is None:
            if name[:1].isupper() or name in _PACKAGE_ROOTS:
                return STATIC
            variable = self._intern_variable(name, b"")  # declared nowhere in this file: inherited
        elif not variable.is_field or variable.constant:
            return variable
        facts.own_accesses += 1
        facts.own_fields.add(name)
        return variable

    def record_chain(
        self, receiver: Variable, links: Sequence[Link], offset: int, facts: BodyFacts
    ) -> Variable:
        """Record each member access in `links`, and return the variable of the last."""
        foreign_steps = 0
        for name, argument_count in links:
            if receiver is THIS:
                receiver = self._record_own_member(name, argument_count, facts)
            elif name == b"this":
                receiver = THIS
            elif receiver is STATIC and argument_count == FIELD:
                if name[:1].isupper() and not name.isupper():
                    facts.types.add(name)
            else:
                foreign_steps += receiver is not STATIC
                receiver = self._record_other_member(receiver, name, argument_count, offset, facts)
        if foreign_steps > facts.longest_chain:
            facts.longest_chain = foreign_steps
        return receiver

    def _record_own_member(self, name: bytes, argument_count: int, facts: BodyFacts) -> Variable:
        facts.own_accesses += 1
        own_type = self.enclosing[-1]
        if argument_count == FIELD:
            facts.own_fields.add(name)
            return own_type.fields.get(name) or self._intern_variable(name, b"")
        facts.called.add((own_type.name, name))
        return self._intern_variable(name + b"()", own_type.return_types.get(name, b""))

    def _record_other_member(
        self, receiver: Variable, name: bytes, argument_count: int, offset: int, facts: BodyFacts
    ) -> Variable:
        declared = self.declared_types.get(receiver.type)
        provider: Hashable = receiver.type or receiver
        attribute: bytes | None
        if argument_count == FIELD:
            attribute = None if name == b"length" or name.isupper() else name.lower()
            member = declared.fields.get(name) if declared else None
            result = self._intern_variable(name, member.type if member else b"")
        else:
            facts.called.add((provider, name))
            facts.foreign_calls += receiver is not STATIC
            attribute = _get_accessed_attribute(name, argument_count)
            return_type = declared.return_types.get(name, b"") if declared else b""
            if declared and not argument_count and name in declared.fields:  # a record accessor
                attribute, return_type = name.lower(), declared.fields[name].type
            result = self._intern_variable(name + b"()", return_type)
        if attribute is None or receiver is STATIC:
            return result
        if declared in self.enclosing or receiver.type in self.enclosing[-1].supertypes:
            facts.own_accesses += 1
        elif declared or receiver.type not in self._platform_types:
            facts.foreign_attributes.add((provider, attribute))
            if receiver is not UNKNOWN:
                facts.foreign_uses.setdefault(receiver, []).append(offset)
        return result

    def _intern_variable(self, name: bytes, type_name: bytes) -> Variable:
        """Return the canonical variable of an undeclared object, such as `getOwner()`."""
        variable = self._undeclared.get((name, type_name))
        if variable is None:
            variable = self._undeclared[name, type_name] = Variable(name, type_name)
        return variable
