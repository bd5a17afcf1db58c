"""The qualified name of a unit."""

from typing import NamedTuple


class Symbol(NamedTuple):
    """Formats as, for example, `shop.Order.Line$1#run(int)`."""

    package: str  # empty for the unnamed package
    types: tuple[str, ...]  # outermost first; each inner name starts with its `.` or `$` separator
    member: str | None = None  # a method's name and erased parameter types

    def __str__(self) -> str:
        name = f"{self.package}.{self.type_name}" if self.package else self.type_name
        return name if self.member is None else f"{name}#{self.member}"

    @property
    def type_name(self) -> str:
        """The type's name without the package, such as `Order.Line`."""
        return "".join(self.types)

    @property
    def simple_type_name(self) -> str:
        """The innermost top-level or member type's name, with any local types inside it."""
        start = max((i for i, name in enumerate(self.types) if name.startswith(".")), default=0)
        return "".join(self.types[start:]).removeprefix(".")

    def add_type(self, name: str) -> "Symbol":
        return Symbol(self.package, (*self.types, name))

    def add_member(self, member: str) -> "Symbol":
        return Symbol(self.package, self.types, member)

    def list_enclosing_types(self) -> list["Symbol"]:
        """Return the types that contain this unit, innermost first."""
        depth = len(self.types) - (self.member is None)
        return [Symbol(self.package, self.types[:count]) for count in range(depth, 0, -1)]
