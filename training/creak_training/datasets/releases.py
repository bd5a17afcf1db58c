"""The releases that have labels, each pinned to a commit."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple


@dataclass(frozen=True)
class Release:
    dataset: str  # promise, jira, crowdsmelling or mlcq
    project: str
    version: str
    repository: str  # owner/name on GitHub
    tag: str
    commit: str
    ubd_rows: str = ""  # `start:end` in its project's Unified Bug Dataset table, if it has rows

    @property
    def name(self) -> str:
        """The stem of the release's label tables, such as `ant-1.3`."""
        return f"{self.project}-{self.version}"

    @property
    def table_name(self) -> str:
        return f"{self.dataset}/{self.name}.csv"


class Split(NamedTuple):
    """Releases of one PROMISE project in time order, by `Release.name`."""

    name: str
    training: tuple[str, ...]
    validation: str
    test: str

    @property
    def release_names(self) -> set[str]:
        return {*self.training, self.validation, self.test}


@cache
def get_releases(dataset: str | None = None) -> tuple[Release, ...]:
    """Return the pinned releases of `dataset`, or of all data sets if it is None."""
    lines = (files("creak_training.datasets") / "sources.csv").read_text("utf-8").splitlines()
    pinned = (Release(*row) for row in csv.reader(lines[1:]))
    return tuple(release for release in pinned if dataset in (None, release.dataset))


def get_study_splits() -> list[Split]:
    """Return the defect study's 11 chronological splits (its Table 3)."""
    projects: dict[str, list[str]] = {}
    for release in get_releases("promise"):
        # The study excludes this release, which has only 11 defective classes.
        if release.name != "jedit-4.3":
            projects.setdefault(release.project, []).append(release.name)
    return [
        Split(f"{project}-{count}", tuple(names[:count]), names[count], names[count + 1])
        for project, names in projects.items()
        for count in range(1, len(names) - 1)
    ]
