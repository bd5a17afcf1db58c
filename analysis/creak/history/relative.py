"""History features that compare a file with the others, and so do not grow with a team's pace."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from math import sqrt
from operator import mul
from typing import TYPE_CHECKING

from creak.core.file_history import YEAR_DAYS

if TYPE_CHECKING:
    from creak.history.timeline import Timeline

# A commit of age t has weight 1 / (1 + t / these days). Unlike a half-life, it keeps old commits.
_CHANGE_DECAY_DAYS = 60
_FIX_DECAY_DAYS = 180
_MONTH_DAYS = 30
_MONTH_HALF_LIFE_DAYS = 2 * YEAR_DAYS
# Added to each mean, so that the only fix in a repository does not count as hundreds.
_MEAN_OFFSET = 0.02


class RelativeFeatures:
    """`ages` (in days) and `issue_weights` are by commit, and `file_ages` by file index."""

    def __init__(
        self,
        timeline: "Timeline",
        ages: Sequence[float],
        issue_weights: Sequence[float],
        file_ages: dict[int, float],
    ) -> None:
        self._ages = ages
        self._edits = edits = {file: timeline.edits[file] for file in file_ages}
        sizes = list(map(sqrt, timeline.file_counts))
        commits = list(zip(ages, sizes, strict=True))
        changes = [1 / ((1 + age / _CHANGE_DECAY_DAYS) * size) for age, size in commits]
        fixes = [1 / ((1 + age / _FIX_DECAY_DAYS) * size) for age, size in commits]
        months = [
            (age // _MONTH_DAYS, 0.5 ** (age / _MONTH_HALF_LIFE_DAYS) / s) for age, s in commits
        ]
        month_sums = {f: sum(dict(map(months.__getitem__, e)).values()) for f, e in edits.items()}
        self._ratios = {
            "relative_changes": self._sum_weights(list(map(mul, changes, issue_weights))),
            "relative_months": _divide_by_mean(month_sums),
            "relative_fixes": self._sum_weights(list(map(mul, fixes, timeline.fix_flags))),
        }
        idle_days = {
            file: min(age, min(map(ages.__getitem__, edits[file]), default=age))
            for file, age in file_ages.items()
        }
        self._rankings = {
            name: (days, sorted(days.values()))
            for name, days in (("idle_rank", idle_days), ("age_rank", file_ages))
        }
        self._directories = {f: path.rpartition("/")[0] for path, f in timeline.head_files.items()}
        self._directory_files: dict[str, list[int]] = defaultdict(list)
        for file, directory in self._directories.items():
            self._directory_files[directory].append(file)
        self._directory_totals: dict[str, tuple[float, int]] = {}

    def measure_file(self, file: int) -> dict[str, float]:
        values = {name: ratios[file] for name, ratios in self._ratios.items()}
        for name, (days, ranking) in self._rankings.items():
            values[name] = 100 * bisect_left(ranking, days[file]) / len(ranking)
        directory = self._directories[file]
        # The file itself counts as the mean file, so a file that is alone in its directory has 1.
        total = self._sum_directory(directory)[0] - values["relative_changes"] + 1
        return values | {"directory_changes": total / len(self._directory_files[directory])}

    def count_sibling_changes(self, file: int) -> int:
        """Count the changes of the last year to the other files in the directory of `file`."""
        return self._sum_directory(self._directories[file])[1] - self._count_recent_changes(file)

    def _sum_directory(self, directory: str) -> tuple[float, int]:
        if directory not in self._directory_totals:
            files, ratios = self._directory_files[directory], self._ratios["relative_changes"]
            change_count = sum(map(self._count_recent_changes, files))
            self._directory_totals[directory] = sum(ratios[file] for file in files), change_count
        return self._directory_totals[directory]

    def _count_recent_changes(self, file: int) -> int:
        return sum(self._ages[edit] <= YEAR_DAYS for edit in self._edits[file])

    def _sum_weights(self, weights: Sequence[float]) -> dict[int, float]:
        """Return the total weight of each file's commits, as a multiple of the mean file's."""
        return _divide_by_mean(
            {f: sum(map(weights.__getitem__, e)) for f, e in self._edits.items()}
        )


def _divide_by_mean(values: dict[int, float]) -> dict[int, float]:
    mean = sum(values.values()) / len(values) + _MEAN_OFFSET
    return {file: value / mean for file, value in values.items()}
