"""Replay a history, and label the lines of snapshots and the commits by the fixes that follow."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import pandas as pd

from creak.api import Commit, Repository, read_patches
from creak_training.mining.line_tracker import FileEdit, LineTracker
from creak_training.mining.mainline import Mainline
from creak_training.mining.periods import Period

# Increment this when a label changes its meaning, or `is_test_path` its result.
LABELS_VERSION = 1
# `position` is a line number of `snapshot`, plus 0.5 for code that was inserted after that line.
EDIT_COLUMNS = ["snapshot", "path", "position", "is_fix"]
COMMIT_COLUMNS = [
    "commit",
    "time",
    "merge_index",  # index of the first-parent commit that merged it
    "is_fix",
    "added_lines",  # of production code
    "removed_lines",
    "label",  # whether a later fix rewrote or deleted one of its lines
    "fix",  # the id of the first such fix, or ""
    "fix_time",  # NaN without a fix
    "fixed_lines",  # the lines that `fix` rewrote, by path, both as in `commit`
]
_COMMITS_PER_BATCH = 500

_CommitEdits = tuple[Commit, dict[str, FileEdit]]  # by the file's path before the commit


class Labels(NamedTuple):
    edits: pd.DataFrame  # `EDIT_COLUMNS`: the code that each period's ordinary commits edited
    commits: pd.DataFrame  # `COMMIT_COLUMNS`: those that edit a production file, in merge order


def mine_labels(
    repository: Repository,
    mainline: Mainline,
    start_index: int,
    periods: Sequence[Period],
    fixes: Collection[str],
    is_production: Callable[[str], bool],
) -> Labels:
    """Replay the commits merged after the step `start_index`, which precedes all `periods`."""
    with repository.open_blob_reader() as read_blob:
        tracker = LineTracker(read_blob)
        history = list(_replay_commits(repository, mainline, start_index, tracker, is_production))
        tables = []
        for period in periods:
            files = repository.list_java_files(period.snapshot)
            blobs = {path: blob for path, blob in files.items() if is_production(path)}
            start, end = (mainline.merge_indices[step] for step in (period.snapshot, period.end))
            window = [item for item in history if start < mainline.merge_indices[item[0].id] <= end]
            edits = _locate_edits(tracker, blobs, window, fixes)
            tables.append(edits.assign(snapshot=period.snapshot)[EDIT_COLUMNS])
    edits = pd.concat(tables) if tables else pd.DataFrame(columns=EDIT_COLUMNS)
    return Labels(edits, _label_commits(tracker, mainline, history, fixes))


def _replay_commits(
    repository: Repository,
    mainline: Mainline,
    start_index: int,
    tracker: LineTracker,
    is_production: Callable[[str], bool],
) -> Iterator[_CommitEdits]:
    commits = {
        commit.id: commit
        for commit in mainline.commits
        if any(is_production(change.path) for change in commit.changes)
    }
    commit_ids = [
        commit_id
        for commit_id, index in mainline.merge_indices.items()
        if index > start_index and (commit_id in commits or len(mainline.parents[commit_id]) > 1)
    ]
    for start in range(0, len(commit_ids), _COMMITS_PER_BATCH):
        batch = commit_ids[start : start + _COMMITS_PER_BATCH]
        patches = read_patches(repository, [key for key in batch if key in commits])
        merges = [key for key in batch if key not in commits]
        patches |= read_patches(repository, merges, are_merges=True)
        for commit_id in batch:
            by_blob = patches.get(commit_id, {})
            if (commit := commits.get(commit_id)) is None:
                for blob, merge_patch in by_blob.items():
                    tracker.apply_merge(merge_patch, blob)
                continue
            edits = {}
            for change in commit.changes:
                if not (change.is_file and is_production(change.path)):
                    continue
                if patch := by_blob.get(change.blob):
                    edits[change.old_path] = tracker.apply_patch(
                        patch, change.blob, commit_id, change.path, is_formatting=not change.edited
                    )
                elif change.status != "A" and change.was_file:
                    tracker.copy_lines(change.old_blob, change.blob)
            if any(change.edited and is_production(change.path) for change in commit.changes):
                yield commit, edits


def _locate_edits(
    tracker: LineTracker,
    blobs: Mapping[str, str],
    history: Sequence[_CommitEdits],
    fixes: Collection[str],
) -> pd.DataFrame:
    """Return the positions in the snapshot `blobs` of the code that `history` edited."""
    rows = [
        (path, line_id, is_insertion, commit.id in fixes)
        for commit, edits in history
        if commit.is_ordinary
        for path, edit in edits.items()
        for is_insertion, line_ids in enumerate((edit.removed, edit.inserted_after))
        for line_id in line_ids
    ]
    if not (rows and blobs):
        return pd.DataFrame(columns=EDIT_COLUMNS)
    files = [np.array(tracker.get_line_ids(blob)) for blob in blobs.values()]
    lines = pd.DataFrame(
        {
            "id": np.concatenate(files),
            "path": np.repeat(np.array(list(blobs), object), list(map(len, files))),
            "line": np.concatenate([np.arange(1, len(file) + 1) for file in files]),
        }
    )
    edits = pd.DataFrame(rows, columns=["edited_path", "id", "is_insertion", "is_fix"])
    edits["id"], is_inserted = tracker.find_ancestors(
        edits["id"].to_numpy(np.int32), lines["id"].to_numpy(np.int32)
    )
    edits["offset"] = 0.5 * (edits["is_insertion"] | is_inserted)
    matches = edits.reset_index(names="edit").merge(lines, on="id")
    # Copies of a file share line ids. An edit belongs to the copy with the most similar path.
    pairs = list(zip(matches["path"], matches["edited_path"], strict=True))
    ratios = {(a, b): a == b or SequenceMatcher(None, a, b).ratio() for a, b in set(pairs)}
    matches["similarity"] = np.array([ratios[pair] for pair in pairs], float)
    matches = matches.loc[matches.groupby("edit")["similarity"].idxmax()]
    matches["position"] = matches["line"] + matches["offset"]
    return matches.groupby(["path", "position"], as_index=False)[["is_fix"]].any()


def _label_commits(
    tracker: LineTracker,
    mainline: Mainline,
    history: Sequence[_CommitEdits],
    fixes: Collection[str],
) -> pd.DataFrame:
    """Label each commit as SZZ does: by the origins of the lines that fixes rewrite or delete."""
    first_fixes: dict[str, tuple[Commit, dict[str, set[int]]]] = {}
    for fix, edits in history:
        if fix.id not in fixes:
            continue
        line_ids = (line_id for edit in edits.values() for line_id in edit.blamed)
        for origin in filter(None, map(tracker.find_origin, line_ids)):
            first_fix, fixed_lines = first_fixes.setdefault(origin.commit, (fix, {}))
            if first_fix is fix:
                fixed_lines.setdefault(origin.path, set()).add(origin.line)
    rows = []
    for commit, edits in history:
        identity = commit.id, commit.time, mainline.merge_indices[commit.id], commit.id in fixes
        added_count = sum(edit.added_count for edit in edits.values())
        removed_count = sum(len(edit.removed) for edit in edits.values())
        label: tuple[object, ...] = False, "", np.nan, {}
        if commit.id in first_fixes:
            fix, fixed_lines = first_fixes[commit.id]
            label = True, fix.id, fix.time, {path: sorted(n) for path, n in fixed_lines.items()}
        rows.append((*identity, added_count, removed_count, *label))
    return pd.DataFrame(rows, columns=COMMIT_COLUMNS)
