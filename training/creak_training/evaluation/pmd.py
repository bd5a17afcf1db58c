"""Run PMD with its default thresholds on the MLCQ samples."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import pandas as pd

from creak.api import CreakError
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import Release
from creak_training.datasets.source_files import read_java_files
from creak_training.util.disk_cache import DiskCache

# Two PMD rules correspond to long-method, and each is scored.
_EQUIVALENT_RULES = {
    "god-class": ("GodClass",),
    "data-class": ("DataClass",),
    "long-method": ("NcssCount", "CyclomaticComplexity"),
}
_RULESET = ",".join(
    f"category/java/design.xml/{rule}" for rules in _EQUIVALENT_RULES.values() for rule in rules
)


@dataclass(frozen=True)
class PmdReport:
    version: str  # such as "PMD 7.19.0"
    violations: pd.DataFrame  # `sample_id`, `reported_line` and `rule`

    @classmethod
    def load(cls, program: Path, data: DataDirectory, release: Release) -> Self:
        """Run `program` on every sample's file. The result is cached by PMD version."""
        banner = _run_pmd(program, "--version").stdout.splitlines()
        version = next((line.split(" (")[0] for line in banner if line.startswith("PMD ")), None)
        if version is None:
            raise CreakError(f"{program} is not PMD 7: --version printed no PMD version")
        key = version, _RULESET, release.commit
        cache = DiskCache(data.get_cache_path("pmd"))
        violations = cache.get_or_compute_table(key, lambda: _check_files(program, data, release))
        return cls(version, violations)

    def find_reported_samples(self, rule: str, samples: pd.DataFrame) -> dict[str, set[int]]:
        """Return the sample ids reported by each PMD rule that corresponds to `rule`."""
        matches = samples[["sample_id", "line", "name_line"]].merge(self.violations)
        matches = matches[matches["reported_line"].between(matches["line"], matches["name_line"])]
        return {
            f"{self.version} {name}": set(matches.loc[matches["rule"] == name, "sample_id"])
            for name in _EQUIVALENT_RULES.get(rule, ())
        }


def _check_files(program: Path, data: DataDirectory, release: Release) -> pd.DataFrame:
    files = read_java_files(data, release)
    numbers, distinct = pd.factorize(pd.Series(files, dtype=object))  # samples share files
    sample_ids = [int(Path(path).stem) for path in files]
    samples = pd.DataFrame({"sample_id": sample_ids, "number": numbers})
    with TemporaryDirectory() as directory:
        for number, contents in enumerate(distinct):
            Path(directory, f"{number}.java").write_bytes(contents)
        report = Path(directory, "report.csv")
        options = ["-d", directory, "-r", str(report), "-R", _RULESET, "-f", "csv"]
        # PMD's exit status does not distinguish one failed file from all.
        process = _run_pmd(program, "check", "--no-cache", "--no-progress", *options)
        if not (report.exists() and len(report.read_bytes().splitlines()) > 1):
            raise CreakError(f"{program} reported no violations: {process.stderr.strip()[:200]!r}")
        rows = pd.read_csv(report)
    sys.stderr.write(process.stderr)
    violations = pd.DataFrame({"reported_line": rows["Line"], "rule": rows["Rule"]})
    violations["number"] = [int(Path(file).stem) for file in rows["File"]]
    return samples.merge(violations).drop(columns="number")


def _run_pmd(program: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    # Through the shell, since conda-forge's launcher has no #! line.
    command = shlex.join([str(program.absolute()), *arguments])
    return subprocess.run(command, shell=True, capture_output=True, text=True, errors="replace")
