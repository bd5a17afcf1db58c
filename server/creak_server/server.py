"""Handler registration, and the only adapter to pygls internals."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from creak_server.handlers import commands, explanation
from creak_server.handlers.code_actions import get_code_actions
from creak_server.session import Session

# pygls would keep a second copy of each document, and cannot cancel a command.
_OVERRIDDEN_METHODS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_EXECUTE_COMMAND,
)


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        """Enforce the LSP lifecycle: reject requests and drop notifications outside it."""
        error = self._get_lifecycle_error(getattr(message, "method", None))
        if error is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=error.to_response_error())

    def _get_lifecycle_error(self, method: str | None) -> JsonRpcException | None:
        if method in (None, types.EXIT):  # responses have no method
            return None
        if self._shutdown:
            return JsonRpcInvalidRequest(f"received {method} after shutdown")
        if self._workspace is None and method != types.INITIALIZE:
            return JsonRpcServerNotInitialized(f"received {method} before initialize")
        if self._workspace is not None and method == types.INITIALIZE:
            return JsonRpcInvalidRequest("received initialize twice")
        return None

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Send an error response for a malformed request; pygls only logs it."""
        if "jsonrpc" in data and "method" in data:
            data.setdefault("params", None)  # optional in JSON-RPC, but required by pygls
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise


def run_server(server: LanguageServer) -> int:
    """Serve on stdio, and return the exit status that LSP specifies, which pygls discards."""
    statuses: list[int] = []
    server.feature(types.EXIT)(lambda _: statuses.append(0 if server.protocol._shutdown else 1))
    server.start_io()
    return max(statuses, default=0)


def create_server(version: str) -> LanguageServer:
    server = LanguageServer("creak", version, protocol_cls=_Protocol)
    session = Session(server)
    for method in _OVERRIDDEN_METHODS:
        del server.protocol.fm.builtin_features[method]

    def register(method: str, handler: Callable[[Any], Any], options: Any = None) -> None:
        server.feature(method, options)(partial(handler))  # pygls sets attributes on it

    def sync_uris(items: Iterable[Any]) -> None:
        session.sync_files([item.uri for item in items])

    def sync_renames(params: types.RenameFilesParams) -> None:
        session.sync_files([uri for file in params.files for uri in (file.old_uri, file.new_uri)])

    register(types.INITIALIZE, session.initialize)
    register(types.INITIALIZED, session.start)
    register(types.SHUTDOWN, lambda _: session.client.stop())
    register(types.TEXT_DOCUMENT_DID_OPEN, session.open_document)
    register(types.TEXT_DOCUMENT_DID_CHANGE, session.change_document)
    register(types.TEXT_DOCUMENT_DID_CLOSE, session.close_document)
    register(types.TEXT_DOCUMENT_WILL_SAVE, session.handle_will_save)
    register(types.TEXT_DOCUMENT_DID_SAVE, lambda params: sync_uris([params.text_document]))
    register(types.WORKSPACE_DID_CHANGE_CONFIGURATION, session.update_settings)
    register(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, lambda _: session.reconfigure())
    register(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda params: sync_uris(params.changes))
    all_files = types.FileOperationRegistrationOptions(
        [types.FileOperationFilter(types.FileOperationPattern("**"), "file")]
    )
    register(types.WORKSPACE_DID_DELETE_FILES, lambda params: sync_uris(params.files), all_files)
    register(types.WORKSPACE_DID_RENAME_FILES, sync_renames, all_files)
    register(types.TEXT_DOCUMENT_HOVER, partial(explanation.get_hover, session))
    register(types.TEXT_DOCUMENT_CODE_LENS, partial(explanation.get_code_lenses, session))
    options = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    register(types.TEXT_DOCUMENT_CODE_ACTION, partial(get_code_actions, session), options)
    register(types.WORKSPACE_EXECUTE_COMMAND, partial(commands.execute_command, session))
    for name in commands.COMMANDS:
        server.command(name)(partial(commands.execute_command, session))  # advertises the name
    return server
