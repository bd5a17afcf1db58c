"""A test editor: pytest-lsp's client, connected to the real `creak-server` over stdio."""

import asyncio
import json
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

from tests.java import build_branching_method

SERVER_PATH = Path(sysconfig.get_path("scripts")) / "creak-server"
TIMEOUT_SECONDS = 60
LONG_METHOD_CLASS = f"class Sample {{\n{build_branching_method('compute')}}}\n"
_SEVERITIES = {2: "warning", 3: "info", 4: "hint"}


async def wait_until(condition):
    """Poll `condition` until it is truthy, and return its value."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


def run_creak_check(directory, *arguments):
    """Return the findings of `creak check` by file, in the format of `to_findings`."""
    command = [sys.executable, "-m", "creak", "check", "--format", "json", *map(str, arguments)]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert process.returncode < 2, process.stderr
    keys = ("rule", "severity", "line", "column", "end_line", "end_column", "message")
    by_file = {}
    for finding in json.loads(process.stdout)["findings"]:
        by_file.setdefault(finding["path"], []).append(tuple(finding[key] for key in keys))
    return {path: sorted(findings) for path, findings in by_file.items()}


def to_findings(diagnostics):
    return sorted(
        (
            item.code,
            _SEVERITIES[item.severity],
            *(item.range.start.line + 1, item.range.start.character + 1),
            *(item.range.end.line + 1, item.range.end.character + 1),
            item.message,
        )
        for item in diagnostics
    )


def offset_to_position(text, offset):
    """Count columns in code points: UTF-32, or any encoding for ASCII text."""
    lines = re.split(r"\r\n?|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1]))


def apply_text_edits(text, edits):
    """Apply `edits`, whose positions are in UTF-32."""
    line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    for edit in reversed(edits):
        start, end = (
            line_starts[position.line] + position.character
            for position in (edit.range.start, edit.range.end)
        )
        text = text[:start] + edit.new_text + text[end:]
    return text


class FakeEditor:
    def __init__(self):
        self.client = client = make_test_lsp_client()
        self.published = []
        self.statuses = []
        self.registered = []
        self.workspace_edits = []
        self.apply_edit_result = types.ApplyWorkspaceEditResult(applied=True)
        # lsprotocol would deserialize a code action that has a command as a bare command.
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda item, _: converter.structure(
                item, types.CodeAction if "kind" in item else types.Command
            ),
        )
        features = client.protocol.fm.features
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.published.append
        features[types.CLIENT_REGISTER_CAPABILITY] = self.registered.append
        features[types.WORKSPACE_CODE_LENS_REFRESH] = lambda _: None
        features["creak/status"] = self.statuses.append
        features[types.WORKSPACE_APPLY_EDIT] = self._record_edit

    def _record_edit(self, params):
        self.workspace_edits.append(params.edit)
        if isinstance(self.apply_edit_result, Exception):
            raise self.apply_edit_result
        return self.apply_edit_result

    async def start(self, *folders, encoding="utf-32", options=None, capabilities=None):
        if capabilities is None:
            capabilities = client_capabilities("visual-studio-code")
            capabilities.general.position_encodings = [encoding]
        await self.client.start_io(str(SERVER_PATH), "--stdio")
        result = await self.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities,
                workspace_folders=[
                    types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders
                ],
                initialization_options=options,
            )
        )
        self.capabilities = result.capabilities
        return self

    async def stop(self):
        # A failed client sends no `exit`, so waiting for the server needs a timeout.
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await self.client.shutdown_session()
            await self.client.stop()

    @property
    def messages(self):
        return [item.message for item in self.client.messages]

    def get_diagnostics(self, target):
        """Return the latest diagnostics for a path or URI, or None."""
        uri = target.as_uri() if isinstance(target, Path) else target
        return next(
            (list(params.diagnostics) for params in reversed(self.published) if params.uri == uri),
            None,
        )

    def get_rules(self, target):
        return {item.code for item in self.get_diagnostics(target) or ()}

    async def open(self, target, text=None):
        uri = target.as_uri() if isinstance(target, Path) else target
        buffer = Buffer(self, uri, target.read_text() if text is None else text)
        item = types.TextDocumentItem(uri, "java", buffer.version, buffer.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await buffer.wait_for_diagnostics()
        return buffer

    def open_settings(self, path, text):
        buffer = Buffer(self, path.as_uri(), text)
        item = types.TextDocumentItem(buffer.uri, "toml", buffer.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return buffer

    async def execute_command(self, name, *arguments, token=None):
        params = types.ExecuteCommandParams(name, list(arguments), token)
        return await self.client.workspace_execute_command_async(params)

    def notify_file_change(self, path, change):
        event = types.FileEvent(path.as_uri(), change)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))


class Buffer:
    def __init__(self, editor, uri, text):
        self.editor, self.client, self.uri, self.text = editor, editor.client, uri, text
        self.version = 1
        self.id = types.TextDocumentIdentifier(uri)

    def splice(self, start, end, inserted):
        change_range = types.Range(
            offset_to_position(self.text, start), offset_to_position(self.text, end)
        )
        self.text = self.text[:start] + inserted + self.text[end:]
        self.send_change(types.TextDocumentContentChangePartial(change_range, inserted))

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice(start, start + len(old), new)

    def set_text(self, text):
        self.text = text
        self.send_change(types.TextDocumentContentChangeWholeDocument(text))

    def send_change(self, change):
        self.version += 1
        version = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def get_publications(self):
        """Return every diagnostics list published for the current version."""
        current = (self.uri, self.version)
        return [
            list(params.diagnostics)
            for params in self.editor.published
            if (params.uri, params.version) == current
        ]

    async def wait_for_diagnostics(self):
        return (await wait_until(self.get_publications))[-1]

    def find_position(self, word):
        return offset_to_position(self.text, self.text.index(word))

    async def get_hover(self, word):
        params = types.HoverParams(self.id, self.find_position(word))
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def get_lenses(self):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))

    async def get_code_actions(self, word):
        cursor = types.Range(self.find_position(word), self.find_position(word))
        params = types.CodeActionParams(self.id, cursor, types.CodeActionContext([]))
        return {
            action.title: action
            for action in await self.client.text_document_code_action_async(params)
        }
