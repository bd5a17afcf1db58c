"""Find the annotations and comments that suppress rules."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from creak.core.units import Suppression
from creak.java.facts import decode_name
from creak.java.syntax import Syntax

_IN_ANNOTATION = re.compile(rb"creak(?::(.*+))?")
_IN_COMMENT = re.compile(rb"(?://|/\*+)[ \t]*+creak:[ \t]*+ignore\b(?:[ \t]*+\[([^\]\n]*+)\])?")


def parse_annotation(
    syntax: Syntax, annotation: Node, evaluate_string: Callable[[Node], bytes | None]
) -> Iterator[Suppression]:
    """Yield the rules that a `@SuppressWarnings` names, by literals or constant expressions."""
    pending = annotation.named_children[1:]
    while pending:
        node = pending.pop()
        if node.type == "element_value_pair":
            pending.append(node.named_children[-1])
        elif node.type in ("annotation_argument_list", "element_value_array_initializer"):
            pending += node.named_children[::-1]
        elif match := _IN_ANNOTATION.fullmatch(evaluate_string(node) or b""):
            yield Suppression(
                decode_name(match[1] or b"").strip(), syntax.get_span(*node.byte_range)
            )


def parse_comments(
    syntax: Syntax, headers: Sequence[tuple[int, int]]
) -> Iterator[tuple[int | None, Suppression]]:
    """Yield each `// creak: ignore[...]`, with the index of its declaration, if any.

    `headers` holds, in source order, the masked offsets of each declaration's start and of its
    body's opening brace. A comment applies to the header on its line or directly below it.
    """
    masked = syntax.masked
    if b"creak:" not in masked.source:
        return
    starts = [start for start, _ in headers]
    non_whitespace = re.compile(rb"\S")
    for start, end in masked.comments:
        match = _IN_COMMENT.match(masked.source, start, end)
        if not match:
            continue
        span = syntax.get_source_span(start, match.end())
        offset = masked.mask_ends[bisect_right(masked.source_ends, end) - 1]
        follows_code = syntax.has_code_before(span.line, offset)
        if not follows_code and (following := non_whitespace.search(masked.text, offset)):
            offset = following.start()
        index = bisect_right(starts, offset) - 1
        line = span.line if follows_code else syntax.get_line(offset)
        is_attached = index >= 0 and (
            line <= syntax.get_line(headers[index][1])
            if follows_code
            else offset <= headers[index][1]
        )
        for rule in decode_name(match[1] or b"").split(","):
            yield index if is_attached else None, Suppression(rule.strip(), span)
