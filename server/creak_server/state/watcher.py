"""Invalidates the workspace's bundles and histories when their files change."""

import os
from contextlib import suppress
from pathlib import Path
from threading import Lock

from creak.api import DEFAULT_DIRECTORY, Bundle, GitError, Repository, Settings, Workspace
from creak_server.state.file_poller import FilePoller


class WorkspaceWatcher:
    """Histories are not thread-safe: call everything but `get_bundle` on the git thread."""

    def __init__(self) -> None:
        self.workspace = Workspace()
        self._bundle_lock = Lock()  # otherwise a bundle being opened would miss its invalidation
        self._bundle_poller = FilePoller()
        self._git_poller = FilePoller()
        self._heads: dict[Repository, str | None] = {}

    def get_bundle(self, settings: Settings) -> Bundle:
        directory = settings.model or DEFAULT_DIRECTORY
        self._bundle_poller.watch(directory)
        with suppress(OSError):
            self._bundle_poller.watch(*directory.iterdir())
        with self._bundle_lock:
            return self.workspace.get_bundle(settings)

    def watch_head(self, directory: Path) -> None:
        repository = Repository.find(Path(os.path.realpath(directory)))
        if repository and repository not in self._heads:
            with suppress(GitError):
                # Git creates a lock file in one of these directories whenever it moves HEAD.
                git_directory = repository.get_git_directory()
                self._git_poller.watch(git_directory, git_directory / "reftable")
            self._heads[repository] = _resolve_head(repository)

    def poll_changes(self) -> bool:
        """Return whether a bundle or a HEAD changed since the previous poll."""
        bundle_paths = self._bundle_poller.poll_changes()
        git_paths = self._git_poller.poll_changes()
        previous_heads = self._heads
        if git_paths:
            self._heads = {repository: _resolve_head(repository) for repository in self._heads}
        if bundle_paths or git_paths:
            with self._bundle_lock:
                self.workspace.invalidate_paths(bundle_paths)
        return bool(bundle_paths) or self._heads != previous_heads


def _resolve_head(repository: Repository) -> str | None:
    with suppress(GitError):
        return repository.resolve_commit("HEAD")
    return None
