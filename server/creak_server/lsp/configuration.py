"""Fetches each workspace folder's client settings, and registers for change notifications."""

import asyncio
import logging
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from creak.api import SETTINGS_FILE, CreakError
from creak_server.lsp.client import LspClient
from creak_server.lsp.folders import SECTION, Folder
from creak_server.lsp.uris import uri_to_path

_TIMEOUT_SECONDS = 5


class Configuration:
    def __init__(self, client: LspClient) -> None:
        self.trusted = True
        self.pushed_section: Any = None  # for clients without workspace/configuration
        self._client = client

    async def fetch_folders(self) -> tuple[list[Folder], Folder]:
        """Return the workspace folders, and a fallback for files outside them."""
        workspace = self._client.server.workspace
        uris = [folder.uri for folder in workspace.folders.values()]
        roots = {uri: root for uri in uris if (root := uri_to_path(uri))}
        sections = await self._fetch_sections([*roots, None])
        *folders, fallback = map(self._build_folder, [*roots.values(), Path.cwd()], sections)
        return folders, fallback

    def watch_files(self) -> None:
        if not self._client.supports("workspace.did_change_watched_files.dynamic_registration"):
            return
        watchers = [
            types.FileSystemWatcher("**/*.java"),
            types.FileSystemWatcher(f"**/{SETTINGS_FILE}"),
            # A deleted directory is reported as one event, without its files.
            types.FileSystemWatcher("**", types.WatchKind.Delete),
        ]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        self._register("creak-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)

    def watch_settings(self) -> None:
        if self._client.supports("workspace.did_change_configuration.dynamic_registration"):
            options = {"section": SECTION}
            self._register("creak-settings", types.WORKSPACE_DID_CHANGE_CONFIGURATION, options)

    def _register(self, registration_id: str, method: str, options: Any) -> None:
        params = types.RegistrationParams([types.Registration(registration_id, method, options)])
        self._client.server.client_register_capability(params)

    async def _fetch_sections(self, scopes: list[str | None]) -> list[Any]:
        if self._client.supports("workspace.configuration"):
            items = [types.ConfigurationItem(scope, SECTION) for scope in scopes]
            params = types.ConfigurationParams(items)
            request = self._client.server.workspace_configuration_async(params)
            try:
                sections = await asyncio.wait_for(request, _TIMEOUT_SECONDS)
                if sections and len(sections) == len(scopes):
                    return list(sections)
            except (JsonRpcException, TimeoutError) as error:
                logging.warning("workspace/configuration failed: %r", error)
        return [self.pushed_section] * len(scopes)

    def _build_folder(self, root: Path, section: Any) -> Folder:
        folder = Folder(root, self.trusted)
        try:
            return folder.apply_section(section)
        except CreakError as error:
            self._client.report_error(error)
            return folder
