"""The results of one command, as every output format reads them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from operator import attrgetter
from typing import Self

from msgspec import Struct

from creak.core.results import SEVERITIES, FileResult, Finding, Problem, UnitResult

_MAX_RISKIEST_CLASSES = 10
_GENERATED_REASON = "generated code, by its header comment or @Generated; see check-generated"


class Run(Struct, frozen=True, kw_only=True):
    files: Sequence[FileResult]  # sorted by path
    improved_count: int | None = None  # set if the findings are a change's regressions

    @classmethod
    def from_results(cls, results: Iterable[FileResult], improved_count: int | None = None) -> Self:
        return cls(files=sorted(results, key=attrgetter("path")), improved_count=improved_count)

    @property
    def without_history(self) -> Counter[str]:
        """The number of files that were scored without history, by reason."""
        return Counter(file.no_history_reason for file in self.files if file.no_history_reason)

    @property
    def findings(self) -> list[Finding]:
        return [finding for file in self.files for finding in file.findings]

    @property
    def problems(self) -> list[Problem]:
        return [problem for file in self.files for problem in file.problems]

    @property
    def models(self) -> list[str]:
        return sorted({file.model for file in self.files if file.model})

    @property
    def has_errors(self) -> bool:
        return any(problem.fatal for problem in self.problems)

    def list_skipped(self) -> list[tuple[str, str]]:
        """Return each skipped path with its reason."""
        return [
            (file.path, file.skip_reason or _GENERATED_REASON)
            for file in self.files
            if file.skip_reason or file.generated
        ]

    def count_severities(self) -> Counter[str]:
        return Counter(finding.severity for finding in self.findings)

    def list_riskiest_classes(self) -> list[tuple[str, UnitResult]]:
        classes = (
            (file.path, unit)
            for file in self.files
            for unit in file.units
            if unit.kind == "class" and unit.risk is not None
        )
        return nlargest(_MAX_RISKIEST_CLASSES, classes, key=lambda entry: entry[1].risk or 0)

    def get_exit_status(self, fail_levels: Mapping[str, str]) -> int:
        """`fail_levels` maps each path to its lowest failing severity, or to "never"."""
        if self.has_errors:
            return 2
        for finding in self.findings:
            if fail_levels[finding.path] in SEVERITIES[SEVERITIES.index(finding.severity) :]:
                return 1
        return 0
