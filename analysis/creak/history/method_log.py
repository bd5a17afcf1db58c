"""Follow one method from HEAD through merges and renames, and list the commits that changed it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from creak.core.file_history import YEAR_DAYS, HistoryUnavailable
from creak.core.method_history import MAX_LISTED_CHANGES, MethodChange, MethodHistory
from creak.core.source import decode_source
from creak.core.units import Unit
from creak.git.diff import diff_trees, diff_working_tree, find_blob
from creak.git.log import FileCommit, get_commit_time, read_file_log
from creak.git.repository import GitError, GitTimeoutError, Repository
from creak.history.clock import DAY
from creak.history.log import Commit
from creak.history.metadata import list_metadata_blobs, read_metadata
from creak.history.method_versions import MethodVersion, SourceVersion, find_renamed_file
from creak.java.syntax import Syntax
from creak.util.errors import SourceError

TIMEOUT_SECONDS = 10
_COMMITS_PER_PAGE = 500
_MAX_CACHED_HISTORIES = 1000
_MAX_CACHED_LOGS = 32
_MAX_CACHED_SOURCES = 8  # a parsed one takes about 1 MB per 1,000 lines
_EPOCH = date(1970, 1, 1)


class MethodLog:
    """Caches by commit and blob id, so no entry needs invalidation. Not thread-safe."""

    def __init__(self) -> None:
        self._histories: dict[tuple[object, ...], MethodHistory] = {}
        self._read_file_log = lru_cache(_MAX_CACHED_LOGS)(read_file_log)
        self._get_source = lru_cache(_MAX_CACHED_SOURCES)(SourceVersion)

    def read_history(
        self,
        path: Path,
        parsed: tuple[Syntax, Sequence[Unit]],
        index: int,
        encoding: str,
        check_cancelled: Callable[[], None] | None,
    ) -> MethodHistory | HistoryUnavailable | None:
        """Return None if `path` is in no repository, or in a shallow or empty one."""
        path = Path(os.path.realpath(path))
        if (found := Repository.find(path.parent)) is None:
            return None
        repository = Repository(found.root, deadline=time.monotonic() + TIMEOUT_SECONDS)
        text = parsed[0].masked.source.decode()
        source = SourceVersion(path.relative_to(found.root).as_posix(), text, parsed)
        try:
            if repository.is_shallow() or (head := repository.resolve_commit("HEAD")) is None:
                return None
            with repository.open_blob_reader() as read_blob:

                def read_text(blob: str) -> str:
                    if check_cancelled:
                        check_cancelled()
                    repository.check_deadline()
                    return decode_source(read_blob(blob), encoding)

                walk = _Walk(repository, head, read_text, self._get_source, self._read_file_log)
                return self._read_from_head(walk, source.get_method(index), found.root, encoding)
        except (GitError, SourceError) as error:
            return HistoryUnavailable(_describe_error(error, found))

    def _read_from_head(
        self, walk: "_Walk", method: MethodVersion, root: Path, encoding: str
    ) -> MethodHistory:
        if (start := walk.find_at_head(method)) is None:
            return MethodHistory(status="new", since=walk.since)
        committed = start.method
        key = root, encoding, walk.head, start.key, committed.get_index()
        if key not in self._histories:
            if len(self._histories) >= _MAX_CACHED_HISTORIES:
                self._histories.clear()
            self._histories[key] = walk.read_history(start)
        history = self._histories[key]
        return history._replace(status="edited") if method.differs_from(committed) else history


class _Cursor(NamedTuple):
    """The method in a commit whose ancestors have yet to be read."""

    commit: str
    blob: str
    method: MethodVersion
    max_time: int  # no commit that it leads to is newer

    @property
    def key(self) -> tuple[str, str]:
        return self.method.source.path, self.blob


class _Walk:
    def __init__(
        self,
        repository: Repository,
        head: str,
        read_text: Callable[[str], str],
        get_source: Callable[[str, str], SourceVersion],
        read_log: Callable[[Repository, tuple[str, ...], str, int], list[FileCommit]],
    ) -> None:
        self._repository, self.head = repository, head
        self._read_text, self._get_source, self._read_log = read_text, get_source, read_log
        self._head_time = get_commit_time(repository, head)
        self.since = _to_date(self._head_time) - timedelta(YEAR_DAYS)
        self._cursors: dict[tuple[str, str], _Cursor] = {}
        self._changes: dict[str, tuple[int, MethodChange]] = {}  # with its time, by commit id

    def find_at_head(self, method: MethodVersion) -> _Cursor | None:
        path = method.source.path
        if blob := find_blob(self._repository, self.head, path):
            return self._find_method(method, self.head, (path, blob), self._head_time)
        changes = diff_working_tree(self._repository, self.head)
        old_file = find_renamed_file(method.source, changes, self._read_text)
        return self._find_method(method, self.head, old_file, self._head_time)

    def read_history(self, start: _Cursor) -> MethodHistory:
        self._cursors[start.key] = start
        stop_reason = None
        try:
            self._follow_cursors()
        except (GitError, SourceError) as error:
            stop_reason = _describe_error(error, Repository(self._repository.root))
        changes = [change for _, change in self._sort_changes()]
        kinds = [item.kind for item in changes if item.date >= self.since and item.kind != "added"]
        return MethodHistory(
            status="committed",
            since=self.since,
            changes=tuple(changes[:MAX_LISTED_CHANGES]),
            change_count=len(kinds),
            fix_count=kinds.count("fix"),
            stop_reason=stop_reason,
            has_exact_counts=all(_to_date(c.max_time) < self.since for c in self._cursors.values()),
        )

    def _follow_cursors(self) -> None:
        repository = self._repository
        metadata = read_metadata(repository, list_metadata_blobs(repository, self.head))
        while cursors := [
            item for item in self._cursors.values() if self._is_needed(item.max_time)
        ]:
            repository.check_deadline()
            path = max(cursors, key=lambda cursor: cursor.max_time).key[0]
            heads = tuple(cursor.commit for cursor in cursors if cursor.key[0] == path)
            for commit in self._read_log(repository, heads, path, _COMMITS_PER_PAGE):
                key = path, commit.entry.changes[0].blob
                if cursor := self._cursors.get(key):
                    self._cursors[key] = cursor._replace(max_time=commit.commit_time)
                    parents = []
                    if self._is_needed(commit.commit_time):
                        parents = list(self._find_in_parents(cursor.method, commit))
                        if commit.entry.id not in metadata.ignored_revisions:
                            self._record_change(commit, cursor.method, parents)
                    del self._cursors[key]
                    # A parent that has the same method accounts for all of it, as in `git blame`.
                    if parents and not cursor.method.differs_from(parents[-1].method):
                        parents = parents[-1:]
                    self._cursors.update((parent.key, parent) for parent in parents)

    def _is_needed(self, commit_time: int) -> bool:
        """Whether a commit at `commit_time` may be counted or listed."""
        newer_count = sum(time >= commit_time for time, _ in self._changes.values())
        return _to_date(commit_time) >= self.since or newer_count < MAX_LISTED_CHANGES

    def _find_in_parents(self, method: MethodVersion, commit: FileCommit) -> Iterator[_Cursor]:
        """Yield the method in each parent that has it, up to the first in which it is the same."""
        # Parents that have the path come first, since rename detection is slow.
        for parent, blob in sorted(commit.parent_blobs.items(), key=lambda item: not item[1]):
            old_file = (method.source.path, blob) if blob else None
            if old_file is None:
                changes = diff_trees(self._repository, parent, commit.entry.id)
                old_file = find_renamed_file(method.source, changes, self._read_text)
            if cursor := self._find_method(method, parent, old_file, commit.commit_time):
                yield cursor
                if not method.differs_from(cursor.method):
                    return

    def _find_method(
        self, method: MethodVersion, commit: str, file: tuple[str, str] | None, max_time: int
    ) -> _Cursor | None:
        if file is None:
            return None
        path, blob = file
        old_method = method.find_in(self._get_source(path, self._read_text(blob)))
        return old_method and _Cursor(commit, blob, old_method, max_time)

    def _record_change(
        self, commit: FileCommit, method: MethodVersion, parents: Sequence[_Cursor]
    ) -> None:
        """A merge is recorded only if no parent has the method."""
        if parents and (len(commit.parent_blobs) > 1 or not method.differs_from(parents[0].method)):
            return
        entry = Commit(**asdict(commit.entry))
        change = MethodChange(
            commit=entry.id,
            date=_to_date(entry.time),
            subject=entry.subject,
            kind="added" if not parents else "fix" if entry.is_fix else "change",
        )
        self._changes[entry.id] = entry.time, change

    def _sort_changes(self) -> list[tuple[int, MethodChange]]:
        return sorted(self._changes.values(), key=lambda item: -item[0])


def _to_date(timestamp: int) -> date:
    return _EPOCH + timedelta(min(timestamp // DAY, (date.max - _EPOCH).days))


def _describe_error(error: GitError | SourceError, repository: Repository) -> str:
    if isinstance(error, GitTimeoutError):
        return f"timed out after {TIMEOUT_SECONDS} s"
    if isinstance(error, SourceError):
        return f"a committed version cannot be parsed: {error}"
    with suppress(GitError):
        if repository.get_partial_clone_filters():
            return "this partial clone lacks older versions"
    return str(error)
