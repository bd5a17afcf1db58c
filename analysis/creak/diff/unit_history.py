"""Earlier versions of a unit, read from git only if the regression check needs them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Literal, NamedTuple

from creak.core.source import decode_source
from creak.core.units import Unit
from creak.git import diff as git_diff
from creak.git.log import get_commit_time, list_file_commits
from creak.git.repository import GitError, Repository
from creak.history.clock import DAY
from creak.java.parsed_file import parse_file
from creak.matching.renames import find_renames
from creak.matching.units import match_unit
from creak.util.errors import SourceError

StopReason = Literal["period_start", "first_version", "incomplete_clone"]


class BaseUnit(NamedTuple):
    """A unit as it is in a change's base commit."""

    commit: str
    path: str  # from the repository's root
    encoding: str
    file_units: Sequence[Unit]
    unit_index: int

    @property
    def unit(self) -> Unit:
        return self.file_units[self.unit_index]


class PastUnit(NamedTuple):
    unit: Unit
    commit: str
    stop_reason: StopReason  # why no older version was read


class _FileEdit(NamedTuple):
    commit: str
    parent: str | None
    old_blob: str | None  # None if the commit added the file
    old_path: str


class UnitHistory:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._units_by_blob: dict[str, Sequence[Unit] | None] = {}
        self._edits: dict[tuple[str, str, int], list[_FileEdit]] = {}

    def find_past_unit(self, base: BaseUnit, days: int) -> PastUnit:
        """Return the unit as it was `days` before its base commit, or else its oldest version."""
        current = base
        try:
            for edit in self._list_edits(base.commit, base.path, days):
                if edit.parent is None and self._repository.is_shallow():
                    return PastUnit(current.unit, edit.commit, "incomplete_clone")
                if edit.parent is None or edit.old_blob is None:
                    return PastUnit(current.unit, edit.commit, "first_version")
                old_units = self._parse_blob(edit.old_blob, edit.old_path, base.encoding)
                if old_units is None:
                    continue
                index = match_unit(old_units, current.file_units, current.unit_index)
                if index is None:
                    return PastUnit(current.unit, edit.commit, "first_version")
                current = BaseUnit(edit.parent, edit.old_path, base.encoding, old_units, index)
        except GitError:
            return PastUnit(current.unit, current.commit, "incomplete_clone")
        return PastUnit(current.unit, current.commit, "period_start")

    def find_common_ancestor(self, bases: Sequence[BaseUnit]) -> Unit | None:
        """Return the unit as it was in the merge base of the commits of `bases`."""
        first, *others = bases
        heads = [base.commit for base in others]
        with suppress(GitError):
            for commit in git_diff.find_merge_bases(self._repository, first.commit, heads):
                for base in bases:
                    blob = git_diff.find_blob(self._repository, commit, base.path)
                    units = self._parse_blob(blob, base.path, base.encoding) if blob else None
                    index = match_unit(units, base.file_units, base.unit_index) if units else None
                    if units and index is not None:
                        return units[index]
        return None

    def _list_edits(self, head: str, path: str, days: int) -> list[_FileEdit]:
        if (head, path, days) not in self._edits:
            head_time = get_commit_time(self._repository, head)
            edits = self._read_edits(head, path, head_time - days * DAY)
            self._edits[head, path, days] = list(edits)
        return self._edits[head, path, days]

    def _read_edits(self, head: str, path: str, after_time: int) -> Iterator[_FileEdit]:
        """Yield the file's edits after `after_time`, newest first, following its renames."""
        repository = self._repository
        commits = list_file_commits(repository, head, path, after_time)
        parents = repository.resolve_objects(f"{commit}^" for commit in commits)
        for commit, parent in zip(commits, parents, strict=True):
            if parent and (old_blob := git_diff.find_blob(repository, parent, path)):
                yield _FileEdit(commit, parent, old_blob, path)
                continue
            if parent and (old_path := self._find_old_path(parent, commit, path)):
                old_blob = git_diff.find_blob(repository, parent, old_path)
                yield _FileEdit(commit, parent, old_blob, old_path)
                yield from self._read_edits(parent, old_path, after_time)
            else:
                yield _FileEdit(commit, parent, None, path)
            return

    def _find_old_path(self, parent: str, commit: str, path: str) -> str | None:
        entries = git_diff.diff_trees(self._repository, parent, commit)
        changes = [entry for entry in entries if entry.was_file != entry.is_file]
        deleted = {change.path: change.old_blob for change in changes if change.was_file}
        added = {change.path: change.blob for change in changes if change.is_file and deleted}
        return find_renames(
            git_diff.read_available_blobs(self._repository, deleted),
            git_diff.read_available_blobs(self._repository, added),
        ).get(path)

    def _parse_blob(self, blob: str, path: str, encoding: str) -> Sequence[Unit] | None:
        """Return None for invalid Java, whose units may be truncated."""
        if blob not in self._units_by_blob:
            (data,) = self._repository.read_blobs([blob])
            if data is None:
                raise GitError(f"blob {blob} of {path} is not in this clone")
            self._units_by_blob[blob] = None
            with suppress(SourceError):
                java = parse_file(decode_source(data, encoding), PurePath(path).stem)
                if not java.syntax.errors:
                    self._units_by_blob[blob] = java.units
        return self._units_by_blob[blob]
