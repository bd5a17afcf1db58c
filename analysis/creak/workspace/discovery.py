"""Find the Java files to analyze under the paths that a user names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from creak.config.loader import SettingsLoader
from creak.core.results import FileResult, Problem
from creak.core.source import JAVA_SUFFIX, is_java_file_name
from creak.git.diff import list_tracked_sources
from creak.git.repository import GitError, Repository
from creak.util.paths import get_display_path, make_absolute
from creak.workspace.gitignore import (
    EXCLUDE_FILE,
    IGNORE_FILE,
    format_directory_prefix,
    is_ignored,
    read_ignores,
    read_inherited_ignores,
)
from creak.workspace.source_file import SourceFile

_VCS_DIRECTORIES = {".git", ".hg", ".svn"}
_IGNORED_REASON = "untracked and ignored by git"


class Discovery(NamedTuple):
    files: list[SourceFile]  # distinct, sorted by display path
    unchecked: list[FileResult]  # for each skipped or unreadable path


def discover_files(paths: Sequence[Path], loader: SettingsLoader) -> Discovery:
    """Find the Java files at or below `paths`.

    A directory search omits untracked paths that match `.gitignore`, and does not follow links to
    directories. The `exclude` setting also applies to a file that is named.
    """
    search = _Search(loader)
    for path in map(make_absolute, paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            search.add_directory(path)
        elif path.suffix == JAVA_SUFFIX:
            search.add_files(path.parent, [path.name])
        else:
            exists = os.path.lexists(path)
            reason = f"not a {JAVA_SUFFIX} file" if exists else "no such file or directory"
            search.add_result(FileResult.from_error(get_display_path(path), reason))
    files, results = search.files, search.results
    return Discovery(
        files=[files[name] for name in sorted(files)],
        unchecked=[result for name, result in results.items() if name not in files],
    )


class _Search:
    def __init__(self, loader: SettingsLoader) -> None:
        self.files: dict[str, SourceFile] = {}
        self.results: dict[str, FileResult] = {}
        self._loader = loader
        self._tracked_paths: dict[Repository, set[str]] = {}

    def add_result(self, result: FileResult) -> None:
        self.results[result.path] = result

    def add_files(self, directory: Path, names: Sequence[str]) -> None:
        settings = self._loader.get_directory_settings(directory)
        prefix = get_display_path(directory)
        for name in names:
            display_path = name if prefix == "." else f"{prefix}/{name}"
            file = SourceFile(path=directory / name, display_path=display_path, settings=settings)
            if not is_java_file_name(name):
                self._skip_path(display_path, "editor lock or macOS metadata file")
            elif settings.is_excluded(file.path):
                self._skip_path(display_path, "matches the exclude setting")
            else:
                self.files[display_path] = file

    def add_directory(self, root: Path) -> None:
        # The flag marks an ignored directory, which is entered only for its tracked files.
        pending = [(root, Repository.find(root), read_inherited_ignores(root), False)]
        while pending:
            directory, repository, ignores, is_directory_ignored = pending.pop()
            entries = self._list_entries(directory)
            if ".git" in entries:  # a nested repository
                repository, ignores = Repository(directory), read_ignores(directory, EXCLUDE_FILE)
                is_directory_ignored = False
            if IGNORE_FILE in entries:
                ignores = [*ignores, *read_ignores(directory, IGNORE_FILE)]
            prefix, java_names = format_directory_prefix(directory), []
            for name, entry in entries.items():
                is_directory = entry.is_dir(follow_symlinks=False)
                if not (is_directory or name.endswith(JAVA_SUFFIX)):
                    if entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
                        self._skip_path(get_display_path(directory / name), "link to a directory")
                    continue
                if name in _VCS_DIRECTORIES:
                    continue
                ignored = is_directory_ignored or is_ignored(prefix + name, is_directory, ignores)
                if ignored and not (repository and prefix + name in self._get_tracked(repository)):
                    self._skip_path(get_display_path(directory / name), _IGNORED_REASON)
                elif is_directory:
                    pending.append((directory / name, repository, ignores, ignored))
                else:
                    java_names.append(name)
            if java_names:
                self.add_files(directory, java_names)

    def _skip_path(self, display_path: str, reason: str) -> None:
        self.add_result(FileResult(path=display_path, skip_reason=reason))

    def _list_entries(self, directory: Path) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(directory) as entries:
                return {entry.name: entry for entry in entries}
        except OSError as error:
            reason = f"cannot be read: {error.strerror}"
            self.add_result(FileResult.from_error(get_display_path(directory), reason))
            return {}

    def _get_tracked(self, repository: Repository) -> set[str]:
        """Return the absolute paths of the tracked Java files, submodules and their directories."""
        if repository not in self._tracked_paths:
            paths = self._tracked_paths[repository] = set()
            prefix = format_directory_prefix(repository.root)
            try:
                for path in list_tracked_sources(repository):
                    while path and prefix + path not in paths:
                        paths.add(prefix + path)
                        path = path.rpartition("/")[0]
            except GitError as error:
                name = get_display_path(repository.root)
                message = f"tracked files that match .gitignore are skipped: {error}"
                problem = Problem(path=name, message=message)
                self.add_result(FileResult(path=name, problems=(problem,)))
        return self._tracked_paths[repository]
