"""Identify fix commits by Creak's subject heuristic, by a pattern, or from a list."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from creak.api import Commit, CreakError, Repository, has_issue_reference, read_commit_messages
from creak_training.mining.mainline import Mainline

# A larger fix is mostly refactoring, so it would label code that had no defect.
_MAX_FILES = 10
_MAX_FILES_WITH_ISSUE = 20


@dataclass(frozen=True)
class FixRule:
    pattern: re.Pattern[str] | None = None  # searched for in the whole message
    revisions: Sequence[str] | None = None  # a merge also selects the commits that it merged

    def find_fixes(
        self, repository: Repository, mainline: Mainline, is_production: Callable[[str], bool]
    ) -> set[str]:
        """Return the ids of the fixes that are small and edit an existing production file."""
        selected = self._select_commits(repository, mainline)
        return {c.id for c in mainline.commits if c.id in selected and _is_small(c, is_production)}

    def _select_commits(self, repository: Repository, mainline: Mainline) -> set[str]:
        if self.revisions is not None:
            return _resolve_listed_commits(repository, mainline, self.revisions)
        if self.pattern is not None:
            messages = read_commit_messages(repository, mainline.steps[-1])
            return {commit for commit, text in messages.items() if self.pattern.search(text)}
        return {commit.id for commit in mainline.commits if commit.is_fix}

    def __str__(self) -> str:
        if self.revisions is not None:
            return "commits from a list"
        if self.pattern is not None:
            return f"commits whose message matches `{self.pattern.pattern}`"
        return "commits whose subject reads as a fix"


def _is_small(commit: Commit, is_production: Callable[[str], bool]) -> bool:
    statuses = [c.status for c in commit.changes if c.edited and is_production(c.path)]
    max_count = _MAX_FILES_WITH_ISSUE if has_issue_reference(commit.subject) else _MAX_FILES
    return commit.is_ordinary and statuses.count("A") < len(statuses) <= max_count


def _resolve_listed_commits(
    repository: Repository, mainline: Mainline, revisions: Sequence[str]
) -> set[str]:
    commits = repository.resolve_objects(f"{revision}^{{commit}}" for revision in revisions)
    fixes = set()
    for revision, commit in zip(revisions, commits, strict=True):
        if commit is None:
            raise CreakError(f"--fix-commits: {revision!r} does not resolve to a commit")
        fixes.add(commit)
        if len(parents := mainline.parents.get(commit, [])) > 1:
            fixes.update(repository.list_parents(commit, f"^{parents[0]}"))
    return fixes
