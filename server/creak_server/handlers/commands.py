"""Handlers for `workspace/executeCommand`."""

from collections.abc import Awaitable, Callable
from heapq import nlargest
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from creak.api import RULES, CreakError
from creak_server.handlers.code_actions import DISABLE_RULE, SUPPRESS_FINDING, suppress_finding
from creak_server.handlers.disable_rule import disable_rule_for_document
from creak_server.handlers.explanation import EXPLAIN, explain_position
from creak_server.lsp.ranking import list_risky_classes
from creak_server.scan.scanner import get_converter
from creak_server.session import Session

_MAX_RISKIEST_CLASSES = 50


async def execute_command(session: Session, params: types.ExecuteCommandParams) -> Any:
    if params.command not in COMMANDS:
        raise JsonRpcInvalidParams(f"unknown command {params.command!r}")
    await session.configured.wait()
    try:
        return await COMMANDS[params.command](session, params)
    except CreakError as error:
        session.client.show_message(f"Creak: {error}", types.MessageType.Error)
        return None


async def _scan_workspace(session: Session, params: types.ExecuteCommandParams) -> None:
    await session.scan.scan_all(params.work_done_token)


async def _list_riskiest(session: Session, _: types.ExecuteCommandParams) -> Any:
    documents, scanned = session.documents, session.scan.files
    classes = [unit for path in scanned if path not in documents for unit in scanned[path].classes]
    for document in documents.values():
        if snapshot := document.snapshot:
            classes += list_risky_classes(document.uri, snapshot.result, document.locate_span)
    riskiest = nlargest(_MAX_RISKIEST_CLASSES, classes, lambda unit: unit.multiple)
    return get_converter().unstructure(riskiest)


async def _show_explanation(session: Session, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [str(uri), {"line": int(line), "character": int(character)}]:
            if hover := await explain_position(session, uri, types.Position(line, character)):
                session.client.show_message(hover.to_plain_text())
        case _:
            raise JsonRpcInvalidParams(f"{EXPLAIN} expects [uri, position]")


async def _disable_rule(session: Session, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [str(uri), str(rule)] if rule in RULES:
            await disable_rule_for_document(session, uri, rule)
        case _:
            raise JsonRpcInvalidParams(f"{DISABLE_RULE} expects [uri, rule] with a known rule")


async def _suppress_finding(session: Session, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [str(uri), str(rule), {"line": int(line), "character": int(character)}]:
            await suppress_finding(session, uri, rule, types.Position(line, character))
        case _:
            raise JsonRpcInvalidParams(f"{SUPPRESS_FINDING} expects [uri, rule, position]")


COMMANDS: dict[str, Callable[[Session, types.ExecuteCommandParams], Awaitable[Any]]] = {
    "creak.scanWorkspace": _scan_workspace,
    "creak.listRiskiest": _list_riskiest,
    EXPLAIN: _show_explanation,
    DISABLE_RULE: _disable_rule,
    SUPPRESS_FINDING: _suppress_finding,
}
