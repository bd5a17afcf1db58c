"""Parse a file into its measured units."""

from dataclasses import dataclass
from functools import partial
from operator import itemgetter

from tree_sitter import Node

from creak.core.units import METHOD_FORMS, Suppression, Unit
from creak.java import grammar, suppressions
from creak.java.constants import ConstantEvaluator
from creak.java.declarations import ENUM_CONSTANT, get_body, parse_header
from creak.java.extractor import UnitDraft, UnitExtractor
from creak.java.facts import decode_name
from creak.java.syntax import Syntax, parse_syntax
from creak.java.type_index import TypeIndex


@dataclass(frozen=True, slots=True)
class ParsedFile:
    syntax: Syntax
    package: str
    imports: tuple[str, ...]
    units: tuple[Unit, ...]  # in source order
    stray_suppressions: tuple[Suppression, ...]  # comments not attached to a declaration
    omitted_method_count: int


def parse_file(
    source: str | Syntax, file_stem: str = "Main", max_omitted_bytes: int = 0
) -> ParsedFile:
    """Measure the units of `source`. A compact source file's implicit class is named `file_stem`.

    A trivial method of at most `max_omitted_bytes` counts toward its class, but may have no unit.
    """
    syntax = parse_syntax(source) if isinstance(source, str) else source
    type_index = TypeIndex(syntax)
    extractor = UnitExtractor(type_index, max_omitted_bytes)
    drafts = extractor.extract_units(file_stem)
    draft_indices = {draft: index for index, draft in enumerate(drafts)}
    suppressed = _find_suppressions(type_index, drafts) if type_index.may_suppress else {}
    units = []
    for index, draft in enumerate(drafts):
        offsets = start, end = draft.node.byte_range
        unit = Unit(
            kind="method" if draft.form in METHOD_FORMS else "class",
            form=draft.form,
            name=draft.name,
            symbol=draft.symbol,
            parent=draft_indices[draft.parent] if draft.parent else None,
            local=draft.local,
            span=draft.span,
            name_span=syntax.get_span(*draft.name_node.byte_range),
            offsets=offsets,
            masked=syntax.masked.text[start:end],
            metrics=draft.metrics,
            annotations=draft.header.annotation_names,
            supertypes=draft.supertypes,
            suppressions=tuple(suppressed.get(index, ())),
            generated=draft.generated,
            envy=draft.envy,
            responsibilities=draft.responsibilities,
        )
        units.append(unit)
    return ParsedFile(
        syntax=syntax,
        package=type_index.package,
        imports=tuple(map(decode_name, type_index.imports)),
        units=tuple(units),
        stray_suppressions=tuple(suppressed.get(None, ())),
        omitted_method_count=extractor.omitted_method_count,
    )


def _find_suppressions(
    type_index: TypeIndex, drafts: list[UnitDraft]
) -> dict[int | None, list[Suppression]]:
    """Return suppressions by index in `drafts`, and unattached comments under the key None."""
    # A field is not a unit, so its suppressions apply to the outermost units in its value.
    targets: dict[Node, list[int]] = {}
    for index, draft in enumerate(drafts):
        for node in (*draft.fields, draft.node):
            targets.setdefault(node, []).append(index)
    declarations = sorted(
        ((_get_header_offsets(node), node) for node in targets), key=itemgetter(0)
    )
    suppressed: dict[int | None, list[Suppression]] = {}
    header_offsets = [offsets for offsets, _ in declarations]
    for position, suppression in suppressions.parse_comments(type_index.syntax, header_offsets):
        for target in (None,) if position is None else targets[declarations[position][1]]:
            suppressed.setdefault(target, []).append(suppression)
    constants = ConstantEvaluator(type_index)
    for node, indices in targets.items():
        for name, annotation in parse_header(node).annotations:
            if name == "SuppressWarnings":
                evaluate = partial(constants.evaluate_string, scope=drafts[indices[0]].scope)
                annotated = list(
                    suppressions.parse_annotation(type_index.syntax, annotation, evaluate)
                )
                for index in indices:
                    suppressed.setdefault(index, []).extend(annotated)
    return suppressed


def _get_header_offsets(declaration: Node) -> tuple[int, int]:
    """Return the start offsets of `declaration` and of its body, or of its name for a field."""
    if declaration.kind_id == ENUM_CONSTANT:
        end = declaration.child_by_field_id(grammar.NAME)
    else:
        end = declaration.child_by_field_id(grammar.DECLARATOR)
    return declaration.start_byte, (end or get_body(declaration)).start_byte
