"""The server's state, and its updates on client and file system events."""

import asyncio
import os
from collections.abc import Collection
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from creak.api import JAVA_SUFFIX, SETTINGS_FILE
from creak_server.lsp.client import LspClient
from creak_server.lsp.configuration import Configuration
from creak_server.lsp.folders import SECTION, Folder
from creak_server.lsp.uris import DocumentKey, get_document_key, is_within, uri_to_path
from creak_server.scan.workspace_scan import WorkspaceScan
from creak_server.scheduling.method_history import MethodHistoryLoader
from creak_server.scheduling.scheduler import DEBOUNCE_SECONDS, Scheduler
from creak_server.state.document import Document
from creak_server.state.project import Project
from creak_server.state.watcher import WorkspaceWatcher
from creak_server.text.source_text import SourceText

_POLL_INTERVAL_SECONDS = 1.0


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.client = LspClient(server)
        self.documents: dict[DocumentKey, Document] = {}
        self.settings_buffers: dict[DocumentKey, Document] = {}  # open `creak.toml` files
        self._watcher = WorkspaceWatcher()
        self.scheduler = Scheduler(self.client, self._watcher)
        self.method_histories = MethodHistoryLoader(self.client)
        self.scan = WorkspaceScan(self.client, self.documents, lambda: self.project)
        # Analysis waits for this event, because the configuration selects the bundle.
        self.configured = asyncio.Event()
        self.project = Project([], Folder(Path.cwd()), self._watcher)
        self._configuration = Configuration(self.client)
        self._configure_task: asyncio.Task[None] | None = None

    async def wait_for_document(self, uri: str) -> Document | None:
        """Wait until the current text is analyzed. Return None if there are no results."""
        document = self.documents.get(get_document_key(uri))
        while document and not document.analyzed.is_set():
            await document.analyzed.wait()
        return document if document and document.snapshot else None

    def initialize(self, params: types.InitializeParams) -> None:
        options = params.initialization_options
        if isinstance(options, dict):
            self._configuration.trusted = options.get("trusted") is not False
            self.client.status_enabled = options.get("status") is True
        workspace = self.client.server.workspace
        if workspace.root_uri and not workspace.folders:
            workspace.add_folder(types.WorkspaceFolder(workspace.root_uri, "root"))

    def start(self, _: types.InitializedParams) -> None:
        self._configuration.watch_files()
        self._configuration.watch_settings()
        self.reconfigure()
        self.client.spawn(self._poll_for_changes())

    def open_document(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        key, text = get_document_key(item.uri), SourceText(item.text, self.client.position_encoding)
        document = Document(item.uri, uri_to_path(item.uri), item.version, text)
        if document.path and document.path.name == SETTINGS_FILE:
            self.settings_buffers[key] = document
            return
        if item.language_id != "java" and not item.uri.endswith(JAVA_SUFFIX):
            return
        if key in self.documents:
            self.scheduler.stop(self.documents[key])
        self.documents[key] = document
        if self.configured.is_set():
            self.scheduler.start(document, self.project)

    def change_document(self, params: types.DidChangeTextDocumentParams) -> None:
        key = get_document_key(params.text_document.uri)
        if document := self.documents.get(key) or self.settings_buffers.get(key):
            for content_change in params.content_changes:
                document.apply_change(content_change)
            document.version, document.deleted = params.text_document.version, False
            if key in self.documents and self.configured.is_set():
                self.scheduler.schedule(document, self.project, DEBOUNCE_SECONDS)

    def handle_will_save(self, params: types.WillSaveTextDocumentParams) -> None:
        """On a manual save, publish the results of `creak check` despite syntax errors.

        Otherwise valid Java that the grammar rejects would keep its stale results.
        """
        document = self.documents.get(get_document_key(params.text_document.uri))
        if document and document.is_stale and params.reason == types.TextDocumentSaveReason.Manual:
            self.scheduler.schedule(document, self.project, 0, accept_errors=True)

    def close_document(self, params: types.DidCloseTextDocumentParams) -> None:
        key = get_document_key(params.text_document.uri)
        self.settings_buffers.pop(key, None)
        if document := self.documents.pop(key, None):
            self.scheduler.stop(document)
            self.client.publish_diagnostics(document.uri, [])
            if document.path:
                self.scan.restore_diagnostics(document.path)

    def update_settings(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict):
            self._configuration.pushed_section = params.settings.get(SECTION)
        self.reconfigure()

    def sync_files(self, uris: Collection[str]) -> None:
        """Read the state of `uris` from disk: a checkout may delete and recreate a file."""
        paths = {path for uri in uris if (path := uri_to_path(uri))}
        missing = {path for path in paths if not os.path.lexists(path)}
        for document in self.documents.values():
            deleted = document.path is not None and is_within(document.path, missing)
            if document.deleted != deleted and (deleted or document.path in paths):
                document.deleted = deleted
                self.scheduler.schedule(document, self.project, 0)
        if missing:
            self.scan.remove_files(lambda path: is_within(path, missing))
        if any(path.name == SETTINGS_FILE for path in paths):
            self.reconfigure()
        sources = {path for path in paths - missing if path.suffix == JAVA_SUFFIX}
        self.scan.update_files(sources.union(filter(os.path.isdir, paths)))

    def reconfigure(self) -> None:
        """Reload all settings, and reanalyze the open documents and scanned files."""
        if self._configure_task:
            self._configure_task.cancel()
        self.client.clear_problems()
        self._configure_task = self.client.spawn(self._reconfigure())

    async def _reconfigure(self) -> None:
        self.project = Project(*await self._configuration.fetch_folders(), self._watcher)
        self.configured.set()
        self.client.spawn(self.scheduler.prepare_folders(self.project))
        for document in self.documents.values():
            self.scheduler.start(document, self.project)
        self.scan.refresh()

    async def _poll_for_changes(self) -> None:
        while True:
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
            changed_settings = await asyncio.to_thread(self.project.settings_poller.poll_changes)
            if await self.scheduler.git.run(self._watcher.poll_changes) or changed_settings:
                self.reconfigure()
