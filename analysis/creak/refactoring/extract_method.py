"""Find the best range of statements to extract from a long method."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from creak.core.units import Unit
from creak.java.completion import assigns_definitely, completes_normally
from creak.java.dataflow import Jump, Statements, Use, Variable, trace_dataflow
from creak.java.syntax import Syntax

MIN_LINES = 5
MAX_LINES = 40  # any more would make another long method
MAX_INPUTS = 4
_COST_PER_VALUE = 0.15
_PARAGRAPH_BONUS = 0.25  # for each boundary at a blank line or a comment
_LINE_OF_CODE = re.compile(rb"\S[^\n]*")
_GET_OFFSET = itemgetter(0)
_Event = TypeVar("_Event", Use, Jump)
_MAX_CACHED_SUGGESTIONS = 500
_suggestions: dict[bytes, "Extraction | None"] = {}


class Extraction(NamedTuple):
    """Whole statements that could be a method. Offsets are bytes from the method's start."""

    start: int
    end: int
    lines: int
    inputs: tuple[str, ...]
    output: str | None
    returns_result: bool  # it ends by returning a value, so its call would be returned
    returns_void: bool  # it ends with `return;`, which has to follow its call too


class _Statement(NamedTuple):
    start: int
    end: int
    used: frozenset[Variable]
    read: frozenset[Variable]
    overwritten: frozenset[Variable]  # by `=` or a declaration
    set: frozenset[Variable]
    assigned: frozenset[Variable]  # definitely, by an assignment
    returns: bool  # may return from the code around it
    is_return: bool
    completes_normally: bool
    returns_result: bool
    gap_before: bool
    gap_after: bool


def suggest_extraction(syntax: Syntax, unit: Unit) -> Extraction | None:
    """Return `find_best_extraction` for `unit`. Memoized by text: an edit changes one method."""
    if len(_suggestions) > _MAX_CACHED_SUGGESTIONS:
        _suggestions.clear()
    try:
        return _suggestions[unit.masked]
    except KeyError:
        method = syntax.root.descendant_for_byte_range(*unit.offsets)
        suggestion = _suggestions[unit.masked] = find_best_extraction(method) if method else None
        return suggestion


def find_best_extraction(method: Node) -> Extraction | None:
    """Return the range that removes the most lines for the fewest inputs and outputs."""
    search = _ExtractionSearch(method)
    candidates = chain.from_iterable(map(search.iter_candidates, search.flow.blocks))
    return max(candidates, key=itemgetter(0), default=(0, None))[1]


class _ExtractionSearch:
    def __init__(self, method: Node) -> None:
        self.flow = trace_dataflow(method)
        self._method_start = method.start_byte
        self._text = method.text or b""
        self._line_ends = [
            self._method_start + line.end() for line in _LINE_OF_CODE.finditer(self._text)
        ]

    def iter_candidates(self, block: Statements) -> Iterator[tuple[float, Extraction]]:
        statements = [
            self._summarize_statement(block.nodes, index) for index in range(len(block.nodes))
        ]
        for index in range(len(statements)):
            yield from self._iter_ranges(statements[index : index + MAX_LINES], block.try_start)

    def _iter_ranges(
        self, statements: list[_Statement | None], try_start: int
    ) -> Iterator[tuple[float, Extraction]]:
        """Yield the score and extraction of each valid range that starts at `statements[0]`."""
        first = statements[0]
        inputs: set[Variable] = set()
        live: set[Variable] = set()
        overwritten: set[Variable] = set()
        assigned: set[Variable] = set()
        returns = False
        for last in statements:
            if first is None or last is None:
                return
            lines = self._count_lines(first.start, last.end)
            overwritten |= last.overwritten
            for variable in last.used - inputs:
                if variable.has_value_from >= first.start:
                    continue
                is_read = variable in last.read and variable not in assigned
                # Java allows a read before any assignment in the range only if there is a value.
                if variable.initialized_until > first.start or (
                    is_read and variable not in overwritten
                ):
                    inputs.add(variable)
                elif is_read:
                    return  # it may be unassigned at the start, or its value may be needed
            assigned |= last.assigned
            if lines > MAX_LINES or len(inputs) > MAX_INPUTS:
                return
            live = {v for v in live | last.set if v.needed_until > last.end}
            returns |= last.returns
            if lines < MIN_LINES or len(live) > 1:
                continue
            # A call always completes normally, unless a `return` goes with it.
            if not last.is_return and (returns or not last.completes_normally):
                continue
            output = next(iter(live), None)
            # An exception would lose the assignment, and a `catch` or `finally` may rely on it.
            if output and (output.declared_at < try_start or returns):
                continue
            if output and not (
                output.initialized_until >= last.end or output in inputs or output in assigned
            ):
                continue
            remaining = len(self._line_ends) - lines
            if remaining < MIN_LINES:
                return
            bonus = _PARAGRAPH_BONUS * (first.gap_before + last.gap_after)
            cost = _COST_PER_VALUE * (len(inputs) + len(live))
            extraction = Extraction(
                start=first.start - self._method_start,
                end=last.end - self._method_start,
                lines=lines,
                inputs=tuple(v.name for v in sorted(inputs, key=lambda v: v.declared_at)),
                output=output.name if output else None,
                returns_result=last.returns_result,
                returns_void=last.is_return and not last.returns_result,
            )
            yield min(lines, remaining) * (1 + bonus) / (1 + cost), extraction

    def _summarize_statement(self, nodes: list[Node], index: int) -> _Statement | None:
        """Return None if `nodes[index]` cannot be moved."""
        node = nodes[index]
        start, end = node.start_byte, node.end_byte
        if self._count_lines(start, end) > MAX_LINES or node.has_error:
            return None
        outgoing_jumps = [
            jump for jump in _slice_events(self.flow.jumps, start, end) if jump.target < start
        ]
        if not all(jump.returns for jump in outgoing_jumps):
            return None
        uses = _slice_events(self.flow.uses, start, end)
        overwritten = frozenset(use.variable for use in uses if not use.reads)
        return _Statement(
            start=start,
            end=end,
            used=frozenset(use.variable for use in uses),
            read=frozenset(use.variable for use in uses if use.reads),
            overwritten=overwritten,
            set=frozenset(use.variable for use in uses if use.sets),
            assigned=frozenset(
                variable
                for variable in overwritten
                if variable.declared_at < start and assigns_definitely(node, variable.name.encode())
            ),
            returns=bool(outgoing_jumps),
            is_return=node.type == "return_statement",
            completes_normally=index < len(nodes) - 1
            or completes_normally(node, self.flow.break_targets),
            returns_result=node.type == "return_statement" and node.named_child_count > 0,
            gap_before=index == 0 or self._has_gap(nodes[index - 1], node),
            gap_after=index == len(nodes) - 1 or self._has_gap(node, nodes[index + 1]),
        )

    def _count_lines(self, start: int, end: int) -> int:
        return bisect_left(self._line_ends, end) - bisect_left(self._line_ends, start) + 1

    def _has_gap(self, before: Node, after: Node) -> bool:
        start, end = before.end_byte - self._method_start, after.start_byte - self._method_start
        return self._text.count(b"\n", start, end) > 1


def _slice_events(events: list[_Event], start: int, end: int) -> list[_Event]:
    return events[
        bisect_left(events, start, key=_GET_OFFSET) : bisect_left(events, end, key=_GET_OFFSET)
    ]
