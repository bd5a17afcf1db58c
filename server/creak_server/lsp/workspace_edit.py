"""Build and apply workspace edits in the form that the client supports."""

from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from creak.api import CreakError
from creak_server.lsp.client import LspClient


class FileEdit(NamedTuple):
    uri: str
    version: int | None  # None for a file that is not open
    edits: list[types.TextEdit]
    create: bool = False


def build_edit(client: LspClient, file_edit: FileEdit) -> types.WorkspaceEdit:
    uri, version, edits, create = file_edit
    if not (create or client.supports("workspace.workspace_edit.document_changes")):
        return types.WorkspaceEdit(changes={uri: edits})
    document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
    change = types.TextDocumentEdit(document, edits)
    # Without `ignore_if_exists`, Neovim truncates a file that was created in the meantime.
    creation = types.CreateFile(uri, options=types.CreateFileOptions(ignore_if_exists=True))
    return types.WorkspaceEdit(document_changes=[creation, change] if create else [change])


async def apply_edit(client: LspClient, label: str, file_edit: FileEdit) -> None:
    """Raise `CreakError` unless the client applies `file_edit`. `label` is an imperative."""
    operations = client.supports("workspace.workspace_edit.resource_operations") or ()
    if not client.supports("workspace.apply_edit"):
        raise CreakError(f"the editor does not support workspace/applyEdit; {label} manually")
    if file_edit.create and types.ResourceOperationKind.Create not in operations:
        raise CreakError(f"the editor does not support creating files; {label} manually")
    params = types.ApplyWorkspaceEditParams(build_edit(client, file_edit), label)
    try:
        result = await client.server.workspace_apply_edit_async(params)
    except JsonRpcException as error:
        result = types.ApplyWorkspaceEditResult(applied=False, failure_reason=error.message)
    if not result.applied:
        reason = f" ({result.failure_reason})" if result.failure_reason else ""
        raise CreakError(f"the editor rejected the edit{reason}; retry, or {label} manually")
