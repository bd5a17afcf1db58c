"""Git commands that compare commits, the index and the working tree. Paths start at the root."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from creak.git.raw import Change, parse_change
from creak.git.repository import JAVA_PATHSPEC, SUBMODULE_MODE, GitError, Repository

_RAW_DIFF_OPTIONS = ("--raw", "-z", "--no-renames", "--ignore-submodules")


def diff_index(repository: Repository, base: str) -> list[Change]:
    # `git commit -a` and `git commit FILE` give their hooks a temporary index.
    index_file = os.environ.get("GIT_INDEX_FILE")
    environment = {"GIT_INDEX_FILE": index_file} if index_file else {}
    arguments = ("diff-index", *_RAW_DIFF_OPTIONS, "--cached", base, "--", JAVA_PATHSPEC)
    return _parse_raw_diff(repository.run(*arguments, environment=environment))


def diff_working_tree(repository: Repository, base: str) -> list[Change]:
    arguments = ("diff-index", *_RAW_DIFF_OPTIONS, base, "--", JAVA_PATHSPEC)
    environment = _build_filterless_environment(repository)
    return _parse_raw_diff(repository.run(*arguments, environment=environment))


def diff_trees(
    repository: Repository, base: str, head: str, pathspec: str = JAVA_PATHSPEC
) -> list[Change]:
    output = repository.run("diff-tree", "-r", *_RAW_DIFF_OPTIONS, base, head, "--", pathspec)
    return _parse_raw_diff(output)


def list_untracked_files(repository: Repository) -> list[str]:
    return _list_files(repository, "--others", "--exclude-standard", "--", JAVA_PATHSPEC)


def list_tracked_files(repository: Repository, pathspec: str) -> list[str]:
    return _list_files(repository, "--", pathspec)


def list_tracked_sources(repository: Repository) -> list[str]:
    """Return the paths of the Java files and submodules in the index."""
    return [
        entry.partition("\t")[2]
        for entry in _list_files(repository, "--stage")
        if entry.endswith(".java") or entry.startswith(SUBMODULE_MODE)
    ]


def is_submodule(repository: Repository, path: str) -> bool:
    lines = _list_files(repository, "--stage", "--", f":(top,literal){path}")
    return any(line.startswith(SUBMODULE_MODE) and line.split("\t", 1)[1] == path for line in lines)


def list_pending_parents(repository: Repository) -> list[str]:
    """Return the next commit's parents: HEAD, if it exists, and those of a merge in progress."""
    head = repository.resolve_commit("HEAD")
    path = Path(os.fsdecode(repository.run("rev-parse", "--git-path", "MERGE_HEAD").rstrip()))
    try:
        merge_heads = (repository.root / path).read_text("ascii").split()
    except FileNotFoundError:
        merge_heads = []
    return [head, *filter(None, map(repository.resolve_commit, merge_heads))] if head else []


def get_empty_tree(repository: Repository) -> str:
    return repository.run_for_words("hash-object", "-t", "tree", "--stdin")[0]


def find_merge_bases(repository: Repository, commit: str, heads: Sequence[str]) -> list[str]:
    """Return the best common ancestors of `commit` and a merge of `heads`."""
    try:
        return repository.run_for_words("merge-base", "--all", commit, *heads)
    except GitError:  # exit status 1 means that there is none
        return []


def find_published_bases(repository: Repository, head: str, published: Sequence[str]) -> list[str]:
    """Return the latest ancestors of `head` on a remote-tracking branch or in `published`."""
    arguments = ("rev-list", "--boundary", head, "--not", "--remotes", *published, "--")
    commits = repository.run_for_words(*arguments)
    if not commits:
        return [head]
    boundary = [commit[1:] for commit in commits if commit.startswith("-")]
    return repository.run_for_words("merge-base", "--independent", *boundary) if boundary else []


def find_blob(repository: Repository, commit: str, path: str) -> str | None:
    """Return the object id of `path` in `commit`, even if a partial clone lacks the object."""
    return next(iter(repository.list_tree(commit, "--", f":(literal){path}").values()), None)


def read_available_blobs(repository: Repository, blobs: Mapping[str, str]) -> dict[str, bytes]:
    """Map each path to its blob's contents. The result is incomplete if the clone lacks any."""
    try:
        contents = repository.read_blobs(list(blobs.values()))
    except GitError:  # some git versions fail on a blob that a partial clone lacks
        return {}
    return {path: data for path, data in zip(blobs, contents, strict=True) if data is not None}


def _list_files(repository: Repository, *arguments: str) -> list[str]:
    return os.fsdecode(repository.run("ls-files", "-z", *arguments)).split("\0")[:-1]


def _build_filterless_environment(repository: Repository) -> dict[str, str]:
    """Return variables that disable every clean filter, which git runs on a just-saved file."""
    keys = map(os.fsdecode, repository.run("config", "-z", "--name-only", "--list").split(b"\0"))
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {}
    for key in keys:
        if key.startswith("filter."):
            environment[f"GIT_CONFIG_KEY_{count}"] = key
            environment[f"GIT_CONFIG_VALUE_{count}"] = ""
            count += 1
    return {**environment, "GIT_CONFIG_COUNT": str(count)}


def _parse_raw_diff(output: bytes) -> list[Change]:
    fields = iter(output.split(b"\0")[:-1])
    return [parse_change(header, fields) for header in fields]
