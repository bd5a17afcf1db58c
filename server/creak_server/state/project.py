"""The workspace folders, and the settings and git state of each file."""

from collections.abc import Sequence
from pathlib import Path

from creak.api import SETTINGS_FILE, HistoryUnavailable, Settings, Workspace
from creak_server.lsp.folders import Folder, find_folder
from creak_server.state.file_poller import FilePoller
from creak_server.state.snapshot import HistoryState, ScoringContext
from creak_server.state.watcher import WorkspaceWatcher

PENDING_HISTORY = HistoryUnavailable("its history is still being read")


class Project:
    """Thread-safe unless noted. A change of settings replaces the whole instance."""

    def __init__(
        self, folders: Sequence[Folder], fallback: Folder, watcher: WorkspaceWatcher
    ) -> None:
        self.folders = folders
        self.settings_poller = FilePoller()
        self._fallback = fallback  # for files in no workspace folder
        self._watcher = watcher
        self._workspaces = {
            folder: watcher.workspace.with_root(folder.root, folder.get_overrides())
            for folder in (*folders, fallback)
        }

    def resolve_path(self, path: Path | None) -> Path:
        """An untitled document is treated as a file in the first folder's root."""
        return path or (*self.folders, self._fallback)[0].root / "Untitled.java"

    def get_folder(self, path: Path) -> Folder:
        return find_folder(self.folders, path) or self._fallback

    def get_workspace(self, path: Path) -> Workspace:
        return self._workspaces[self.get_folder(path)]

    def get_settings(self, path: Path) -> Settings:
        self.settings_poller.watch(*(directory / SETTINGS_FILE for directory in path.parents))
        return self.get_workspace(path).get_settings(path)

    def get_settings_path(self, path: Path) -> Path:
        """Return the `creak.toml` that applies to `path`, or the path at which to create it."""
        settings = self.get_settings(path)
        root = settings.project_root
        directory = root if root and path.is_relative_to(root) else path.parent
        return settings.source or directory / SETTINGS_FILE

    def create_context(self, path: Path, history: HistoryState) -> ScoringContext | None:
        """Return None if the settings exclude `path`."""
        settings = self.get_settings(path)
        if settings.is_excluded(path):
            return None
        return ScoringContext(
            workspace=self.get_workspace(path),
            path=path,
            history=history,
            settings=settings,
            bundle=self._watcher.get_bundle(settings),
        )

    def preload_models(self, path: Path) -> None:
        if context := self.create_context(path, PENDING_HISTORY):
            context.analyze_text("")

    def read_git_state(self, path: Path | None) -> tuple[HistoryState, str | None]:
        """Return the history of `path` and its text at HEAD. Git thread only."""
        if path is None:
            return HistoryUnavailable("not saved yet"), None
        if not self.get_settings(path).history:
            return HistoryUnavailable("history is turned off"), None
        self._watcher.watch_head(path.parent)
        workspace = self.get_workspace(path)
        return workspace.get_history(path), workspace.read_committed_text(path)
