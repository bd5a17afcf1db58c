"""Read the commits that change Java files, oldest first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import asdict, replace

from creak.git.log import LogEntry, read_log
from creak.git.raw import Change
from creak.git.repository import Repository
from creak.history.contents import ContentComparer, call_with_comparer
from creak.history.metadata import Metadata, is_bot, list_metadata_blobs, read_metadata
from creak.history.subjects import is_fix_subject
from creak.util.runtime import get_core_count

# A commit that edits more Java files than this is a reformat, an import or a license change.
MAX_EDITED_FILES = 50
_COMMITS_PER_PROCESS = 1000
_MAX_PROCESSES = 8  # each may fill git's 96 MB delta base cache
# Below this percentage, git's similarity may come from a license header and imports alone.
_MIN_TRUSTED_SIMILARITY = 80


class Commit(LogEntry, frozen=True):
    """A log entry whose `author` is the canonical name."""

    @property
    def is_ordinary(self) -> bool:
        """Whether it edits at least one Java file and is not a bulk commit."""
        return 0 < sum(change.edited for change in self.changes) <= MAX_EDITED_FILES

    @property
    def is_fix(self) -> bool:
        return is_fix_subject(self.subject)


def read_commits(repository: Repository, head: str) -> list[Commit]:
    """Return the non-merge commits up to the commit id `head`."""
    metadata = read_metadata(repository, list_metadata_blobs(repository, head))

    def read_non_merges(comparer: ContentComparer) -> list[Commit]:
        return LogReader(repository, metadata, comparer).read(head, None, include_merges=False)

    return call_with_comparer(repository, read_non_merges)[0]


class LogReader:
    """Reads commits with canonical authors, verified renames and no formatting-only edits."""

    def __init__(
        self, repository: Repository, metadata: Metadata, comparer: ContentComparer
    ) -> None:
        self._repository = repository
        self._metadata = metadata
        self._comparer = comparer
        self._rename_option = "-M" if comparer.has_contents else "-M100%"

    def read(self, head: str, since: str | None, *, include_merges: bool) -> list[Commit]:
        """Return `since..head` in topological order. A merge's changes are marked unedited."""
        parents = self._repository.list_parents(head, *([f"^{since}"] if since else []))
        commit_ids = list(_sort_topologically(parents, head))
        non_merge_ids = [commit_id for commit_id in commit_ids if len(parents[commit_id]) < 2]
        commits = {
            commit.id: self._normalize_commit(commit)
            for commit in self._diff_commits(non_merge_ids, self._rename_option)
        }
        if include_merges:
            merges = self._read_merges({key: ids for key, ids in parents.items() if len(ids) > 1})
            commits.update((merge.id, merge) for merge in merges)
        return [commits[commit_id] for commit_id in commit_ids if commit_id in commits]

    def _diff_commits(self, requests: Sequence[str], option: str) -> Iterator[Commit]:
        """Git compares trees on one core, so batches run in parallel processes."""
        from concurrent.futures import ThreadPoolExecutor  # a cached run never needs it

        def diff_batch(start: int) -> list[LogEntry]:
            batch = requests[start : start + _COMMITS_PER_PROCESS]
            return list(read_log(self._repository, batch, option))  # parses in the worker thread

        with ThreadPoolExecutor(min(get_core_count(), _MAX_PROCESSES)) as pool:
            starts = range(0, len(requests), _COMMITS_PER_PROCESS)
            for entry in chain.from_iterable(pool.map(diff_batch, starts)):
                author = self._metadata.mailmap.resolve_author(entry.author, entry.email)
                yield replace(Commit(**asdict(entry)), author=author)

    def _read_merges(self, parents: Mapping[str, Sequence[str]]) -> Iterator[Commit]:
        """Rename detection is slow, so it runs only for merges with a path that no parent has."""
        merges = list(self._diff_commits(list(parents), "-c"))
        requests = [
            f"{merge.id} {parent}"
            for merge in merges
            if any(change.status == "A" for change in merge.changes)
            for parent in parents[merge.id]
        ]
        parent_diffs = defaultdict(list)
        for diff in self._diff_commits(requests, self._rename_option):
            parent_diffs[diff.id].append(diff.changes)
        for merge in merges:
            added = {change.path: change for change in merge.changes if change.status == "A"}
            renames = self._find_merge_renames(added, parent_diffs[merge.id])
            changes = [renames.get(change.path, change) for change in merge.changes]
            yield replace(merge, changes=[replace(change, edited=False) for change in changes])

    def _find_merge_renames(
        self, added: Mapping[str, Change], parent_diffs: Sequence[Sequence[Change]]
    ) -> dict[str, Change]:
        """Map `added` paths to their renames. An exact rename takes precedence."""
        renames: dict[str, Change] = {}
        for diff in parent_diffs:
            candidates = [change for change in diff if change.path in added or change.status == "D"]
            for change in self._resolve_renames(candidates):
                if change.status == "R" and (change.path not in renames or not change.edited):
                    renames[change.path] = change
            # A subtree's file looks modified, not renamed, if the other parent has its old path.
            old_paths = {change.old_blob: change.path for change in diff if change.status == "M"}
            for path, change in added.items():
                blob = change.blob
                if blob in old_paths and (path not in renames or renames[path].edited):
                    rename = replace(change, status="R", old_path=old_paths[blob], old_blob=blob)
                    renames[path] = replace(rename, edited=False)
        return renames

    def _normalize_commit(self, commit: Commit) -> Commit:
        commit = replace(commit, changes=self._resolve_renames(commit.changes))
        if commit.id in self._metadata.ignored_revisions:
            changes = [replace(change, edited=False) for change in commit.changes]
        elif is_bot(commit.author, commit.email) and commit.is_ordinary:
            changes = list(map(self._ignore_formatting, commit.changes))
        else:
            return commit
        return replace(commit, changes=changes)

    def _ignore_formatting(self, change: Change) -> Change:
        if not change.edited or change.status == "A":
            return change
        is_edited = self._comparer.have_different_tokens(change.old_blob, change.blob)
        return replace(change, edited=is_edited)

    def _resolve_renames(self, changes: Sequence[Change]) -> list[Change]:
        """Split renames between unrelated files, and pair related files of one name as a move."""
        changes_by_name: dict[str, list[Change]] = defaultdict(list)
        resolved = []
        for change in changes:
            if change.status in "AD":
                changes_by_name[change.path.rpartition("/")[2]].append(change)
            elif change.similarity >= _MIN_TRUSTED_SIMILARITY or self._is_related(change):
                resolved.append(change)
            else:
                old_path, null_id = change.old_path, "0" * len(change.blob)
                deleted = replace(change, status="D", path=old_path, blob=null_id, edited=False)
                added = replace(change, status="A", old_path=change.path, old_blob=null_id)
                resolved += deleted, added
        for same_name in changes_by_name.values():
            if sorted(change.status for change in same_name) == ["A", "D"]:
                added, deleted = sorted(same_name, key=lambda change: change.status)
                move = replace(added, status="R", old_path=deleted.path, old_blob=deleted.old_blob)
                if not self._comparer.has_contents or self._is_related(move):
                    resolved.append(move)
                    continue
            resolved += same_name
        return resolved

    def _is_related(self, rename: Change) -> bool:
        paths = rename.old_path, rename.path
        return self._comparer.are_related(rename.old_blob, rename.blob, paths)


def _sort_topologically(parents: Mapping[str, Sequence[str]], head: str) -> Iterator[str]:
    """Yield parents before children, and a first parent's history before the branch merged into it.

    Git's orders depend on dates, so they may insert a new commit among those already cached.
    """
    unvisited = dict(parents)
    stack = [(head, False)]
    while stack:
        commit, is_expanded = stack.pop()
        if is_expanded:
            yield commit
        elif (commit_parents := unvisited.pop(commit, None)) is not None:
            stack.append((commit, True))
            stack.extend((parent, False) for parent in reversed(commit_parents))
