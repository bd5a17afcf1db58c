"""Disable a rule through a workspace edit, so the client owns the write and the undo history."""

import os
from pathlib import Path

from lsprotocol import types

from creak.api import CreakError, SourceError, read_bytes
from creak_server.lsp.uris import uri_to_path
from creak_server.lsp.workspace_edit import FileEdit, apply_edit
from creak_server.session import Session
from creak_server.text.edits import trim_edit
from creak_server.text.source_text import SourceText


async def disable_rule_for_document(session: Session, document_uri: str, rule: str) -> None:
    project, client = session.project, session.client
    if not (uri_to_path(document_uri) or project.folders):
        raise CreakError(f"cannot disable {rule}: save the file in a project first")
    path = project.get_settings_path(project.resolve_path(uri_to_path(document_uri)))
    workspace = project.get_workspace(path)
    buffer = session.settings_buffers.get(path)
    uri, version = (buffer.uri, buffer.version) if buffer else (path.as_uri(), None)
    text = buffer.text if buffer else SourceText(_read_saved_text(path), client.position_encoding)
    edited = workspace.disable_rule(path, text.source, rule)
    # Insert before the final newline: Neovim adds a blank line to an insertion after it.
    suffix = text.newline if text.source.endswith(text.newline) else ""
    start, end, length = trim_edit(0, text.source.removesuffix(suffix), edited.removesuffix(suffix))
    if edited != text.source:
        edit = types.TextEdit(text.to_range(start, end), edited[start : start + length])
        label = f"set enabled = false under [rules.{rule}] in {path}"
        create = not (buffer or os.path.lexists(path))
        file_edit = FileEdit(uri=uri, version=version, edits=[edit], create=create)
        await apply_edit(client, label, file_edit)
    if client.supports("window.show_document.support"):
        # With the focus on the Java file, undo would revert that file's last edit instead.
        cursor = text.to_range(start, start)
        params = types.ShowDocumentParams(uri, take_focus=True, selection=cursor)
        client.server.window_show_document(params)
    saved = _read_saved_text(path)
    if workspace.disable_rule(path, saved, rule) == saved:
        client.show_message(f"Creak: {rule} is now off in {path}")
        session.reconfigure()
    else:
        client.show_message(f"Creak: save {path} to turn {rule} off")


def _read_saved_text(path: Path) -> str:
    """Decode `path` as an editor does, without the BOM. A missing file is empty."""
    try:
        return read_bytes(path).decode("utf-8-sig", "replace") if os.path.lexists(path) else ""
    except SourceError as error:
        raise CreakError(f"{path}: {error}") from error
