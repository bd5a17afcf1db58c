"""Which commits changed which files, across renames."""

import hashlib
import marshal
from dataclasses import dataclass, field, fields
from itertools import starmap
from typing import Self

from creak.git.log import read_authors
from creak.git.raw import Change
from creak.git.repository import GitError, Repository
from creak.history.contents import ContentComparer, call_with_comparer
from creak.history.log import Commit, LogReader
from creak.history.metadata import list_metadata_blobs, read_metadata
from creak.history.subjects import has_issue_reference

_MAX_RESTORE_CANDIDATES = 5


@dataclass(slots=True)
class Timeline:
    """A repository's history up to one commit, in plain lists that load quickly from JSON."""

    head: str | None = None
    # One entry for each ordinary commit, oldest first.
    times: list[int] = field(default_factory=list)
    authors: list[int] = field(default_factory=list)
    fix_flags: list[int] = field(default_factory=list)  # 1 or 0
    issue_flags: list[int] = field(default_factory=list)  # 1 if the subject names an issue, or 0
    file_counts: list[int] = field(default_factory=list)  # Java files edited
    # An author is identified by one of their commits, so no name, email or hash of one is stored.
    author_commits: list[str] = field(default_factory=list)
    # One entry for each file that ever existed.
    creation_times: list[int] = field(default_factory=list)
    edits: list[list[int]] = field(default_factory=list)  # indexes of later ordinary commits
    creators: list[int] = field(default_factory=list)
    creation_indexes: list[int] = field(default_factory=list)  # count of earlier ordinary commits
    blobs: list[str] = field(default_factory=list)  # the id of its last known content
    # The files that have had each path, and those that left it by a rename; the latest is last.
    # Branches and subtrees can have different files at one path.
    paths: dict[str, list[int]] = field(default_factory=dict)
    former_paths: dict[str, list[int]] = field(default_factory=dict)
    head_files: dict[str, int] = field(default_factory=dict)  # file indexes at `head`, by path
    # True if a blob was unexpectedly missing. The result may improve, so it must not be reused.
    is_degraded: bool = False

    @classmethod
    def read(cls, repository: Repository, head: str) -> Self:
        """Read the history up to the commit id `head`."""
        timeline = cls()
        timeline.advance(repository, head)
        return timeline

    def advance(self, repository: Repository, head: str) -> None:
        """Add the commits up to `head`, of which `self.head` must be a first-parent ancestor."""
        metadata_blobs = list_metadata_blobs(repository, head)
        metadata = read_metadata(repository, metadata_blobs)
        if self.is_degraded or (
            self.head and list_metadata_blobs(repository, self.head) != metadata_blobs
        ):
            self._clear()

        def replay_commits(comparer: ContentComparer) -> None:
            try:
                reader = LogReader(repository, metadata, comparer)
                commits = reader.read(head, self.head, include_merges=True)
                authors = read_authors(repository, self.author_commits if commits else [])
                names = starmap(metadata.mailmap.resolve_author, authors)
                author_indexes = {name: index for index, name in enumerate(names)}
                for commit in commits:
                    if commit.author not in author_indexes:
                        author_indexes[commit.author] = len(self.author_commits)
                        self.author_commits.append(commit.id)
                    self._record_commit(commit, author_indexes[commit.author], comparer)
            except GitError:
                self._clear()  # a retry starts from the root commit
                raise

        _, self.is_degraded = call_with_comparer(repository, replay_commits)
        self.head = head
        # List the tree, because a merge can drop files that no commit deletes.
        self.head_files = {
            path: file
            for path, blob in repository.list_java_files(head, include_symlinks=True).items()
            if (file := self._find_file(path, blob)) is not None
        }

    def compute_digest(self) -> bytes:
        """Hash the inputs of the features. A commit that changes no Java file does not alter it."""
        commits = self.times, self.authors, self.fix_flags, self.issue_flags, self.file_counts
        files = self.creation_times, self.creation_indexes, self.edits, self.creators
        # Marshal versions above 2 encode shared objects differently from equal ones.
        data = marshal.dumps((commits, files, self.head_files), 2)
        return hashlib.sha256(data).hexdigest().encode()

    def _clear(self) -> None:
        empty = Timeline()
        for attribute in fields(self):
            setattr(self, attribute.name, getattr(empty, attribute.name))

    def _record_commit(self, commit: Commit, author: int, comparer: ContentComparer) -> None:
        is_ordinary = commit.is_ordinary
        for change in commit.changes:
            file = self._apply_change(change, comparer)
            if change.status == "D":
                if file is not None:  # its history is kept, in case the file is restored
                    self.blobs[file] = change.old_blob
            elif file is None:
                self.paths.setdefault(change.path, []).append(len(self.creation_times))
                self.creation_times.append(commit.time)
                self.creation_indexes.append(len(self.times))
                self.creators.append(author)
                self.edits.append([])
                self.blobs.append(change.blob)
            else:
                self.blobs[file] = change.blob
                if is_ordinary and change.edited:
                    self.edits[file].append(len(self.times))
        if is_ordinary:
            self.times.append(commit.time)
            self.authors.append(author)
            self.fix_flags.append(int(commit.is_fix))
            self.issue_flags.append(int(has_issue_reference(commit.subject)))
            self.file_counts.append(sum(change.edited for change in commit.changes))

    def _apply_change(self, change: Change, comparer: ContentComparer) -> int | None:
        """Update the path tables, and return the changed file's index, or None if it is new."""
        if change.status == "A":
            file = self._find_restored_file(change, comparer)
        else:
            file = self._find_file(change.old_path, change.old_blob)
        if file is not None and change.status == "R":
            _remove_file(self.paths, change.old_path, file)
            _append_file(self.former_paths, change.old_path, file)
        if file is not None and change.status in "AR":
            _append_file(self.paths, change.path, file)
        return file

    def _find_file(self, path: str, blob: str) -> int | None:
        """Return the file at `path` whose last content is `blob`, or else the latest one.

        A branch may still use a path that the file has left, and a merge may drop a rename.
        """
        files = self.former_paths.get(path, []) + self.paths.get(path, [])
        for file in reversed(files):
            if self.blobs[file] == blob:
                return file
        return files[-1] if files else None

    def _find_restored_file(self, addition: Change, comparer: ContentComparer) -> int | None:
        for file in reversed(self.paths.get(addition.path, [])[-_MAX_RESTORE_CANDIDATES:]):
            if comparer.are_related(self.blobs[file], addition.blob, [addition.path]):
                return file
        return None


def _remove_file(files_by_path: dict[str, list[int]], path: str, file: int) -> None:
    if file in files_by_path.get(path, ()):
        files_by_path[path].remove(file)
        if not files_by_path[path]:
            del files_by_path[path]


def _append_file(files_by_path: dict[str, list[int]], path: str, file: int) -> None:
    _remove_file(files_by_path, path, file)
    files_by_path.setdefault(path, []).append(file)
