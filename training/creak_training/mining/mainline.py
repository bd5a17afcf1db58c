"""The first-parent history of a branch. A merged commit belongs to the step that merged it."""

from dataclasses import dataclass
from typing import Self

from creak.api import Commit, Repository, read_commits


@dataclass(frozen=True)
class Mainline:
    """Commits are ordered by merge, not by date: a snapshot lacks older, unmerged commits."""

    steps: list[str]  # the first-parent commits, oldest first
    parents: dict[str, list[str]]  # of every commit in the history
    merge_indices: dict[str, int]  # by commit, parents first: the first step that contains it
    commits: list[Commit]  # non-merge commits that change Java files, in merge order

    @classmethod
    def read(cls, repository: Repository, head: str) -> Self:
        parents = repository.list_parents(head)
        steps = [head]
        while parents[steps[-1]]:
            steps.append(parents[steps[-1]][0])
        steps.reverse()
        merge_indices: dict[str, int] = {}
        for index, step in enumerate(steps):
            pending = [step]
            while pending:
                if unmerged := [key for key in parents[pending[-1]] if key not in merge_indices]:
                    pending.append(unmerged[0])
                else:
                    merge_indices[pending.pop()] = index
        commits = sorted(read_commits(repository, head), key=lambda c: merge_indices[c.id])
        return cls(steps, parents, merge_indices, commits)

    def list_commits(self, after: int, through: int) -> list[Commit]:
        return [c for c in self.commits if after < self.merge_indices[c.id] <= through]
