"""Handlers for hovers and code lenses."""

from typing import NamedTuple

from lsprotocol import types

from creak.api import Explanation, FileAnalysis, describe_model, explain_unit, list_lens_titles
from creak_server.lsp.ranking import get_name_start
from creak_server.lsp.rule_links import get_rule_links
from creak_server.session import Session
from creak_server.state.document import Document

EXPLAIN = "creak.explain"
_STALE_NOTE = " These results are from before the syntax error."
_REFINING_NOTE = " These scores are from the metrics: the encoder is still reading the code."


class UnitHover(NamedTuple):
    explanation: Explanation
    note: str
    name_range: types.Range

    def to_plain_text(self) -> str:
        return "\n".join([*self.explanation.to_lines(), self.note])


async def get_hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    unit_hover = await explain_position(session, params.text_document.uri, params.position)
    if unit_hover is None:
        return None
    formats = session.client.supports("text_document.hover.content_format")
    if formats and types.MarkupKind.Markdown not in formats:
        content = types.MarkupContent(types.MarkupKind.PlainText, unit_hover.to_plain_text())
    else:
        markdown = unit_hover.explanation.to_markdown(unit_hover.note, get_rule_links())
        content = types.MarkupContent(types.MarkupKind.Markdown, markdown)
    return types.Hover(content, unit_hover.name_range)


async def explain_position(
    session: Session, uri: str, position: types.Position
) -> UnitHover | None:
    """Explain the unit whose name contains `position`."""
    document = await session.wait_for_document(uri)
    if document is None or (analysis := await session.scheduler.get_analysis(document)) is None:
        return None
    if not (document.snapshot and (match := _find_unit_name(document, analysis, position))):
        return None
    index, name_range = match
    note = describe_model(analysis, document.snapshot.context.history)
    note += _STALE_NOTE * document.is_stale + _REFINING_NOTE * (not document.snapshot.is_final)
    history = None
    if document.path:
        history = await session.method_histories.get_history(document.snapshot, analysis, index)
    baseline = await session.scheduler.get_baseline(document)
    explanation = await session.scheduler.foreground.run(
        explain_unit, analysis, index, baseline, history
    )
    return UnitHover(explanation=explanation, note=note, name_range=name_range)


async def get_code_lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = await session.wait_for_document(params.text_document.uri)
    project = session.project
    if document is None or not project.get_folder(project.resolve_path(document.path)).code_lens:
        return []
    baseline = await session.scheduler.get_baseline(document)
    if document.snapshot is None:
        return []
    lenses = []
    for unit, title in list_lens_titles(document.snapshot.result, baseline):
        if name_range := document.locate_span(get_name_start(unit)):
            command = types.Command(title, EXPLAIN, arguments=[document.uri, name_range.start])
            lenses.append(types.CodeLens(name_range, command))
    return lenses


def _find_unit_name(
    document: Document, analysis: FileAnalysis, position: types.Position
) -> tuple[int, types.Range] | None:
    for index in analysis.list_checked_indices():
        span = analysis.units[index].unit.name_span
        if document.is_stale or span.line == position.line + 1:
            name_range = document.locate_span(span)
            if name_range and name_range.start <= position <= name_range.end:
                return index, name_range
    return None
