"""Quick fixes for a finding: suppress it, or disable its rule."""

from lsprotocol import types

from creak.api import CreakError, FileAnalysis, Finding, create_suppression_edits
from creak_server.lsp.workspace_edit import FileEdit, apply_edit, build_edit
from creak_server.session import Session
from creak_server.state.document import Document

DISABLE_RULE = "creak.disableRule"
SUPPRESS_FINDING = "creak.suppressFinding"
_KIND = types.CodeActionKind.QuickFix


async def get_code_actions(
    session: Session, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command]:
    document = await session.wait_for_document(params.text_document.uri)
    only = params.context.only
    if document is None or (only and _KIND not in only):
        return []
    lines = range(params.range.start.line, params.range.end.line + 1)
    selected = [pair for pair in document.get_diagnostics() if pair[1].range.start.line in lines]
    if not selected or (analysis := await session.scheduler.get_analysis(document)) is None:
        return []
    client, uri = session.client, document.uri
    has_literals = client.supports("text_document.code_action.code_action_literal_support")
    suppress_actions: list[types.CodeAction | types.Command] = []
    disable_actions: dict[str, types.CodeAction | types.Command] = {}
    for finding, diagnostic in selected:
        rule, start = finding.rule, diagnostic.range.start
        title = f"Turn {rule} off for this project"
        command = types.Command(title, DISABLE_RULE, arguments=[uri, rule])
        action = types.CodeAction(title, _KIND, [diagnostic], command=command)
        disable_actions[rule] = action if has_literals else command
        if document.is_stale:  # the declaration may have changed since it was parsed
            continue
        title = f"Suppress {rule} on {analysis.units[finding.unit_index].unit.name}"
        if has_literals:
            edit = build_edit(client, _build_suppression(document, analysis, finding))
            suppress_actions.append(types.CodeAction(title, _KIND, [diagnostic], edit=edit))
        else:
            command = types.Command(title, SUPPRESS_FINDING, arguments=[uri, rule, start])
            suppress_actions.append(command)
    return [*suppress_actions, *disable_actions.values()]


async def suppress_finding(session: Session, uri: str, rule: str, start: types.Position) -> None:
    """Suppress the finding of `rule` whose diagnostic begins at `start`."""
    document = await session.wait_for_document(uri)
    if document and (analysis := await session.scheduler.get_analysis(document)):
        for finding, diagnostic in document.get_diagnostics():
            if (finding.rule, diagnostic.range.start) == (rule, start) and not document.is_stale:
                edit = _build_suppression(document, analysis, finding)
                label = f'add @SuppressWarnings("creak:{rule}")'
                await apply_edit(session.client, label, edit)
                return
    raise CreakError(f"cannot suppress {rule}: no current finding on line {start.line + 1}")


def _build_suppression(document: Document, analysis: FileAnalysis, finding: Finding) -> FileEdit:
    assert analysis.syntax
    text, unit = document.text, analysis.units[finding.unit_index].unit
    edits = [
        types.TextEdit(text.locate_span(span), inserted.replace("\n", text.newline))
        for span, inserted in create_suppression_edits(analysis.syntax, unit, finding.rule)
    ]
    return FileEdit(uri=document.uri, version=document.version, edits=edits)
