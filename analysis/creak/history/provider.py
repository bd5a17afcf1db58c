"""The git history of files on disk."""

import os
from contextlib import suppress
from pathlib import Path

from creak.core.file_history import FileHistory, HistoryUnavailable
from creak.git.repository import GitError, Repository
from creak.history.cache import TimelineCache
from creak.history.features import HistoryFeatureExtractor
from creak.history.timeline import Timeline
from creak.util.paths import GIT_ENTRY, AncestorFinder

# With fewer ordinary commits, newly imported code would appear never to have needed a fix.
MIN_COMMITS = 30

_Extractor = HistoryFeatureExtractor | HistoryUnavailable


class HistoryProvider:
    """Reads each repository up to `revision`, once, when one of its files is first requested."""

    def __init__(self, cache_directory: Path | None = None, revision: str = "HEAD") -> None:
        self._revision = revision
        self._cache = TimelineCache(cache_directory / "history") if cache_directory else None
        self._last_read: dict[Repository, tuple[str, _Extractor]] = {}  # with the head's id
        self.refresh()

    def refresh(self) -> None:
        """Resolve the revision again. A repository is read again only if that has changed."""
        self._locations: dict[str, tuple[Repository | None, str]] = {}
        self._find_root = AncestorFinder(GIT_ENTRY)
        self._extractors: dict[Repository, _Extractor] = {}

    def get_history(self, path: Path) -> FileHistory | HistoryUnavailable:
        entry = self._find_file(path)
        if isinstance(entry, HistoryUnavailable):
            return entry
        return HistoryFeatureExtractor.measure_file(*entry, path.name)

    def get_digest(self, path: Path) -> bytes | HistoryUnavailable:
        """Return a value that changes whenever `get_history` does, and is faster to compute."""
        entry = self._find_file(path)
        if isinstance(entry, HistoryUnavailable):
            return entry
        return HistoryFeatureExtractor.get_digest(*entry)

    def read_committed(self, path: Path) -> bytes | None:
        """Return the contents of `path` at HEAD, if it exists there."""
        repository, repository_path = self._locate_path(path)
        with suppress(GitError):
            return repository.read_blobs([f"HEAD:{repository_path}"])[0] if repository else None
        return None

    def _find_file(self, path: Path) -> tuple[HistoryFeatureExtractor, int] | HistoryUnavailable:
        repository, repository_path = self._locate_path(path)
        if repository is None:
            return HistoryUnavailable("not in a git repository")
        extractor = self._extractors.get(repository)
        if extractor is None:
            try:
                extractor = self._read_repository(repository)
            except GitError as error:
                extractor = HistoryUnavailable(str(error))
            self._extractors[repository] = extractor
        if isinstance(extractor, HistoryUnavailable):
            return extractor
        index = extractor.get_file_index(repository_path)
        return HistoryUnavailable("not committed yet") if index is None else (extractor, index)

    def _locate_path(self, path: Path) -> tuple[Repository | None, str]:
        """Return the repository of `path`, and the path from its root."""
        directory, _, name = str(path).rpartition(os.sep)
        if (location := self._locations.get(directory)) is None:
            real_path = Path(os.path.realpath(path.parent))
            root = self._find_root(real_path)
            parts = real_path.parts[len(root.parts) :] if root else ()
            location = Repository(root) if root else None, "".join(f"{part}/" for part in parts)
            self._locations[directory] = location
        return location[0], location[1] + name

    def _read_repository(self, repository: Repository) -> _Extractor:
        if repository.is_shallow():
            return HistoryUnavailable("the clone is shallow; run `git fetch --unshallow`")
        head = repository.resolve_commit(self._revision)
        if head is None:
            return HistoryUnavailable("the repository has no commits")
        if repository not in self._last_read or self._last_read[repository][0] != head:
            get_timeline = self._cache.get_timeline if self._cache else Timeline.read
            timeline = get_timeline(repository, head)
            if len(timeline.times) < MIN_COMMITS:
                reason = f"the repository has fewer than {MIN_COMMITS} commits to Java files"
                self._last_read[repository] = head, HistoryUnavailable(reason)
            else:
                self._last_read[repository] = head, HistoryFeatureExtractor(timeline)
        return self._last_read[repository][1]
