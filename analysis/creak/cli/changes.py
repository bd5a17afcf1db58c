"""Resolve `--staged` and `--diff` to a change set, and review it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from creak.cli import pre_commit
from creak.cli.console import show_progress
from creak.cli.runs import validate_settings
from creak.diff.change_set import (
    read_commit_changes,
    read_staged_changes,
    read_working_tree_changes,
    require_commit,
    require_merge_bases,
)
from creak.git import diff as git_diff
from creak.git.repository import Repository
from creak.util.errors import CreakError
from creak.workspace.review import ChangeReview
from creak.workspace.workspace import Workspace

_ALL_REMOTES = "@{remotes}"  # as a range's base; git itself has no such revision
_RANGE = re.compile(r"(.*?)\.{2,3}(.*)", re.DOTALL)


class _CommitRange(NamedTuple):
    bases: list[str]
    head: str


def review_changes(workspace: Workspace, paths: Sequence[Path], ref: str | None) -> ChangeReview:
    """Review what `--diff` names in `ref`, or else the index. No `paths` means every file."""
    option = "--staged" if ref is None else "--diff"
    real_paths = [Path(os.path.realpath(path)) for path in paths]
    repository = _find_repository(option, paths, real_paths)
    root = repository.root
    commit_range = _resolve_hook_range(repository) if ref is None else _parse_range(repository, ref)

    # The hook has `always_run`, because pre-commit omits pushed files that are not checked out.
    is_hook = ref is None and pre_commit.is_running()
    selects_all = not paths and not (is_hook and pre_commit.passes_file_names(root))
    if commit_range:
        change_set = read_commit_changes(repository, *commit_range)
    elif ref is not None:
        change_set = read_working_tree_changes(repository, ref)
    elif paths or selects_all:
        change_set = read_staged_changes(repository)
    else:
        validate_settings(workspace, root)
        return ChangeReview()

    changed_paths = [path for diff in change_set.diffs for path in (*diff.before, *diff.after)]
    for given_path, path in zip(paths, real_paths, strict=True):
        if not _path_exists(repository, path, changed_paths, commit_range):
            raise CreakError(f"{given_path}: no such file or directory")
    if is_hook and commit_range:
        real_paths += [root / path for path in pre_commit.select_files(root, changed_paths)]
    return workspace.review_change(change_set, None if selects_all else real_paths, show_progress)


def _find_repository(option: str, paths: Sequence[Path], real_paths: Sequence[Path]) -> Repository:
    """Return the one repository that contains `real_paths`, or else the working directory."""
    start = real_paths[0] if real_paths else Path.cwd()
    repository = Repository.find(start)
    if repository is None:
        raise CreakError(f"{option} needs a git repository, and {start} is not in one")
    outer = Repository.find(Path.cwd())
    if outer and _is_submodule(outer, repository.root):
        repository = outer  # revisions and the index would be ambiguous
    for given_path, path in zip(paths, real_paths, strict=True):
        if not path.is_relative_to(repository.root):
            raise CreakError(
                f"{option} checks one repository, and {given_path} is outside {repository.root}"
            )
        if Repository.find(path) != repository or _is_submodule(repository, path):
            raise CreakError(
                f"{option} checks one repository, and {given_path} belongs to a submodule or "
                f"nested repository of {repository.root}. Run Creak from inside that one."
            )
    return repository


def _is_submodule(repository: Repository, path: Path) -> bool:
    return (
        repository.root in path.parents
        and os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)
        and git_diff.is_submodule(repository, path.relative_to(repository.root).as_posix())
    )


def _path_exists(
    repository: Repository,
    path: Path,
    changed_paths: Sequence[str],
    commit_range: _CommitRange | None,
) -> bool:
    root = repository.root
    if os.path.lexists(path) or any((root / name).is_relative_to(path) for name in changed_paths):
        return True
    name = path.relative_to(root).as_posix()
    return bool(commit_range and git_diff.find_blob(repository, commit_range.head, name))


def _parse_range(repository: Repository, ref: str) -> _CommitRange | None:
    match = _RANGE.fullmatch(ref)
    return _resolve_range(repository, match[1] or "HEAD", match[2] or "HEAD") if match else None


def _resolve_range(repository: Repository, base_ref: str, head_ref: str) -> _CommitRange:
    if base_ref == _ALL_REMOTES:
        return _resolve_push(repository, None, head_ref)
    head = require_commit(repository, head_ref)
    return _CommitRange(require_merge_bases(repository, base_ref, head_ref, [head]), head)


def _resolve_push(repository: Repository, remote_ref: str | None, head_ref: str) -> _CommitRange:
    head = require_commit(repository, head_ref)
    published = [require_commit(repository, remote_ref)] if remote_ref else []
    return _CommitRange(git_diff.find_published_bases(repository, head, published), head)


def _resolve_hook_range(repository: Repository) -> _CommitRange | None:
    hook_range = pre_commit.get_hook_range()
    if hook_range is None:
        return None
    if hook_range.from_ref and not hook_range.is_push:
        return _resolve_range(repository, hook_range.from_ref, hook_range.to_ref)
    return _resolve_push(repository, hook_range.from_ref, hook_range.to_ref)
