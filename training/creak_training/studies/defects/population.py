"""The classes under study: one row for each production class of each release."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from creak.api import Unit

# The paper's patterns. `is_test_path` differs, and would select a different population.
_TEST_SOURCE = re.compile(r"src/test|(?:^|/)(?:tests?|testcases)/")
_GENERATED_SOURCE = re.compile(r"(?:^|/)generated(?:-sources)?/")


@dataclass(frozen=True)
class Population:
    classes: pd.DataFrame  # release, project, symbol, path, source, labelled, defective
    metrics: pd.DataFrame  # the same rows; PROMISE metrics are NaN for unlabeled classes
    loc: str  # the metric for lines of code
    line_counts: tuple[str, ...]  # every metric that counts lines
    promise_metrics: tuple[str, ...]
    exclusions: Counter[str]  # by reason
    origin: str  # a sentence for the report

    def sample_classes(self, limit: int) -> Self:
        """Return at most `limit` classes per release, up to half of them defective."""
        shuffled = self.classes.sample(frac=1, random_state=42)
        rank = shuffled.groupby(["release", "defective"]).cumcount()
        interleaved = shuffled.loc[rank.sort_values(kind="stable").index]
        rows = interleaved.groupby("release").head(limit).index.sort_values()
        return replace(
            self,
            classes=self.classes.loc[rows].reset_index(drop=True),
            metrics=self.metrics.loc[rows].reset_index(drop=True),
        )


def get_exclusion_reason(path: str, unit: Unit | None = None) -> str | None:
    """Apply the paper's filter (section 3.3) to a file, or to `unit` in it."""
    if _TEST_SOURCE.search(path):
        return "test source"
    # By directory only: PROMISE labels JavaCC's output, and the paper's counts include it.
    if _GENERATED_SOURCE.search(path):
        return "generated source"
    return "local class" if unit and unit.local else None
