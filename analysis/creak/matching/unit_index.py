"""The units on one side of a change, indexed by name and by content."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property

from creak.core.units import Unit, UnitId

_WHITESPACE = string.whitespace.encode()
_TOKEN = re.compile(r"\w+|\S")

Shingle = tuple[str, str, str]  # three consecutive tokens


class UnitIndex:
    """Every lookup table is built on first use."""

    def __init__(self, files: Mapping[str, Sequence[Unit]]) -> None:
        self._files = files
        self._shingles: dict[UnitId, Counter[Shingle]] = {}
        self._content_keys_by_size: dict[int, set[Hashable]] = {}

    def __getitem__(self, unit_id: UnitId) -> Unit:
        return self._files[unit_id.path][unit_id.unit_index]

    def __iter__(self) -> Iterator[UnitId]:
        for path, units in self._files.items():
            yield from (UnitId(path, index) for index in range(len(units)))

    def find_same_name(self, unit_id: UnitId, other: "UnitIndex") -> UnitId | None:
        """Return the unit of `other` that has the file, owner and signature of `unit_id`."""
        name = self._get_name(unit_id)
        return other._ids_by_name.get(name) if name and name in self._ids_by_name else None

    def list_overloads(self, path: str, simple_name: str) -> list[UnitId]:
        return self._ids_by_simple_name.get((path, simple_name), [])

    def list_enclosing(self, unit_id: UnitId) -> list[UnitId]:
        """Return the units of the same kind that contain `unit_id`."""
        enclosing_ids, kind = [], self[unit_id].kind
        while (parent := self[unit_id].parent) is not None:
            unit_id = UnitId(unit_id.path, parent)
            if self[unit_id].kind == kind:
                enclosing_ids.append(unit_id)
        return enclosing_ids

    def contains_identical(self, unit: Unit) -> bool:
        size = _count_code_bytes(unit)
        if size not in self._ids_by_size:
            return False
        if size not in self._content_keys_by_size:
            keys = {get_content_key(self[unit_id]) for unit_id in self._ids_by_size[size]}
            self._content_keys_by_size[size] = keys
        return get_content_key(unit) in self._content_keys_by_size[size]

    def get_shingles(self, unit_id: UnitId) -> Counter[Shingle]:
        if unit_id not in self._shingles:
            tokens = _TOKEN.findall(self[unit_id].code)
            self._shingles[unit_id] = Counter(zip(tokens, tokens[1:], tokens[2:], strict=False))
        return self._shingles[unit_id]

    def _get_name(self, unit_id: UnitId) -> tuple[str, str, str | None] | None:
        """Return what identifies a unit within its file, whatever the package."""
        unit = self[unit_id]
        if unit.local:
            return None  # anonymous classes are numbered, so inserting one renames the rest
        return unit_id.path, unit.symbol.simple_type_name, unit.symbol.member

    @cached_property
    def _ids_by_name(self) -> dict[tuple[str, str, str | None], UnitId]:
        names = [(name, unit_id) for unit_id in self if (name := self._get_name(unit_id))]
        counts = Counter(name for name, _ in names)
        return {name: unit_id for name, unit_id in names if counts[name] == 1}

    @cached_property
    def _ids_by_simple_name(self) -> dict[tuple[str, str], list[UnitId]]:
        unit_ids = defaultdict(list)
        for unit_id in self:
            unit_ids[unit_id.path, self[unit_id].name].append(unit_id)
        return unit_ids

    @cached_property
    def _ids_by_size(self) -> dict[int, list[UnitId]]:
        unit_ids = defaultdict(list)
        for unit_id in self:
            unit_ids[_count_code_bytes(self[unit_id])].append(unit_id)
        return unit_ids


def get_content_key(unit: Unit) -> Hashable:
    """Return a key that is equal for units with the same tokens, in any layout and order."""
    return unit.kind, " ".join(sorted(_TOKEN.findall(unit.code)))


def are_identical(old: Unit, new: Unit) -> bool:
    return old.masked == new.masked or (
        _count_code_bytes(old) == _count_code_bytes(new)
        and get_content_key(old) == get_content_key(new)
    )


def _count_code_bytes(unit: Unit) -> int:
    return len(unit.masked.translate(None, _WHITESPACE))
