"""The Java files that differ between a base and the index, the working tree or a commit."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from creak.config.settings import SETTINGS_FILE
from creak.core.source import is_java_file_name
from creak.git import diff as git_diff
from creak.git.raw import Change
from creak.git.repository import Repository
from creak.util.errors import CreakError

_SETTINGS_PATHSPEC = f":(top,glob)**/{SETTINGS_FILE}"


class BaseDiff(NamedTuple):
    """Both sides of a change, by path from the repository's root. Renames are not yet paired."""

    base: str  # a commit, or the empty tree
    before: dict[str, bytes]
    after: dict[str, bytes | None]  # None: read it from the working tree


class ChangeSet(NamedTuple):
    repository: Repository
    diffs: list[BaseDiff]  # one per base; a merge has several
    head: str | None = None  # the commit on the new side; None for the index or the working tree


def read_settings_files(repository: Repository, commit: str) -> dict[Path, bytes | None]:
    """Return each `creak.toml` of `commit`, and None for one that only the checkout tracks."""
    empty_tree = git_diff.get_empty_tree(repository)
    entries = git_diff.diff_trees(repository, empty_tree, commit, _SETTINGS_PATHSPEC)
    tracked_paths = set(git_diff.list_tracked_files(repository, _SETTINGS_PATHSPEC))
    blobs = {entry.path: entry.blob for entry in entries if entry.is_file}
    contents: dict[str, bytes | None] = {
        **dict.fromkeys(tracked_paths - {entry.path for entry in entries}),
        **_require_blobs(repository, blobs),
    }
    return {repository.root / path: data for path, data in contents.items()}


def read_staged_changes(repository: Repository) -> ChangeSet:
    """Compare the index with each parent of the commit that it would become."""
    diffs = []
    parents = git_diff.list_pending_parents(repository)
    for base in parents or [git_diff.get_empty_tree(repository)]:
        entries = git_diff.diff_index(repository, base)
        for entry in entries:
            if entry.status == "U":
                raise CreakError(
                    f"--staged: {entry.path} has a conflict. Resolve it, then `git add` it."
                )
        diffs.append(_read_base_diff(repository, base, entries))
    return ChangeSet(repository=repository, diffs=diffs)


def read_working_tree_changes(repository: Repository, ref: str) -> ChangeSet:
    """Compare the working tree, untracked files included, with its merge base with `ref`."""
    parents = git_diff.list_pending_parents(repository)
    untracked_paths = [
        path
        for path in git_diff.list_untracked_files(repository)
        if is_java_file_name(basename(path)) and not (repository.root / path).is_symlink()
    ]
    diffs = []
    for base in require_merge_bases(repository, ref, "HEAD", parents):
        entries = git_diff.diff_working_tree(repository, base)
        base_diff = _read_base_diff(repository, base, entries)
        base_diff.after.update(dict.fromkeys(untracked_paths))
        diffs.append(base_diff)
    return ChangeSet(repository=repository, diffs=diffs)


def read_commit_changes(repository: Repository, bases: Sequence[str], head: str) -> ChangeSet:
    """Compare the commit `head` with each of `bases`. With no base, every file is new."""
    diffs = [
        _read_base_diff(repository, base, git_diff.diff_trees(repository, base, head))
        for base in bases or [git_diff.get_empty_tree(repository)]
    ]
    return ChangeSet(repository=repository, diffs=diffs, head=head)


def require_commit(repository: Repository, ref: str) -> str:
    commit = repository.resolve_commit(ref)
    if commit is None:
        raise CreakError(
            f"--diff: git knows no commit {ref!r}. Check its spelling, or fetch it "
            "(`git fetch origin`; in CI, clone with the full history)."
        )
    return commit


def require_merge_bases(
    repository: Repository, base_ref: str, head_ref: str, heads: Sequence[str]
) -> list[str]:
    """Return the merge bases of `base_ref` and `heads`, which errors name as `head_ref`."""
    bases = git_diff.find_merge_bases(repository, require_commit(repository, base_ref), heads)
    if not bases:
        remedy = (
            "The clone is shallow: run `git fetch --unshallow`, or clone with the full history."
            if repository.is_shallow()
            else "Name the branch that this one started from."
        )
        raise CreakError(f"--diff: {head_ref} and {base_ref!r} have no merge base. {remedy}")
    return bases


def _read_base_diff(repository: Repository, base: str, entries: Sequence[Change]) -> BaseDiff:
    entries = [entry for entry in entries if is_java_file_name(basename(entry.path))]
    old_blobs = {entry.path: entry.old_blob for entry in entries if entry.was_file}
    new_blobs = {entry.path: entry.blob for entry in entries if entry.is_file}
    # Reading unmodified files from the index also serves a sparse checkout, which may lack them.
    stored_blobs = {path: blob for path, blob in new_blobs.items() if blob.strip("0")}
    return BaseDiff(
        base=base,
        before=_require_blobs(repository, old_blobs),
        after=dict.fromkeys(new_blobs) | _require_blobs(repository, stored_blobs),
    )


def _require_blobs(repository: Repository, blobs: Mapping[str, str]) -> dict[str, bytes]:
    contents = git_diff.read_available_blobs(repository, blobs)
    if len(contents) < len(blobs):
        raise CreakError(
            "This clone lacks the earlier versions of the changed files, and Creak fetches "
            "nothing. Run the same `git diff` once, or clone without --filter."
        )
    return contents
