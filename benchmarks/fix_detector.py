"""Print the fix detector's precision and recall against ApacheJIT's Bug issues.

Usage: python benchmarks/fix_detector.py

Reads a clone of each repository below from $CREAK_DATA/repositories/OWNER+NAME.
"""

import csv
import io
import re
import subprocess
from collections import defaultdict
from statistics import fmean

from creak.history.subjects import is_fix_subject
from creak_training.datasets.directory import DataDirectory

APACHEJIT = "hosseinkshvrz/apachejit", "ddfd547ff8e3d3725f6a1fd0f177c0ebe085a4b5"
YEARS = range(2010, 2020)
# The patterns were tuned on the development projects only. Keys are JIRA project keys.
SPLITS = {
    "development": {
        "AMQ": ("apache/activemq", "0e9966f674512c94242f7706252abe00b5982c37"),
        "HBASE": ("Eshcar/hbase", "5c62ba3e9de205e38de3d18a2e185153611bff29"),
        "KAFKA": ("apache/kafka", "2af3d9adac1b59f2ebabe7854e58e1c51cd90ccc"),
    },
    "held out": {
        "CAMEL": ("engagepoint/camel", "eaf2ac277ca6359207b880aac6cc13be653026eb"),
        "GROOVY": ("apache/groovy", "dd0fddfc8ec9e42ac93205f4a68b427d600eef72"),
        "HIVE": ("navis/hive-nexr", "22f577ea26915677a79e29596216ae8997047f17"),
        "ZEPPELIN": ("apache/zeppelin", "a3e798a557805c36d5cf337cd20e4e1d6f4a7e37"),
    },
}
# The baseline: the rules for English subjects in history version 3.
REVERT = re.compile(
    r"(?i)(?:\[[^\]]*+\]|[a-z][a-z0-9]++-\d++|#\d++|\W)*+(?:[\w./-]++: )?"
    r"(?:partial(?:ly)? )?revert(?:s|ed|ing)?\b"
)
KEYWORDS = re.compile(
    r"(?ai)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|defects?|regressions?|crash(?:e[sd])?|npe|"
    r"fail(?:s|ed|ing|ures?)?|broken|wrong(?:ly)?|incorrect(?:ly)?|leaks?|deadlocks?|race|"
    r"hangs?|corrupt\w*|nullpointer\w*|does(?: not|n't) work)\b"
)
COSMETIC = re.compile(
    r"(?ai)\b(?:typos?|spelling|javadocs?|checkstyle|spotless|lint|whitespace|indentation|"
    r"formatting|imports|licen[cs]e headers?|(?:compiler?|build) warnings?)\b"
)


def has_fix_keyword(subject):
    return bool(
        REVERT.match(subject) or (KEYWORDS.search(subject) and not COSMETIC.search(subject))
    )


DETECTORS = {"Every commit": lambda _: True, "Keywords": has_fix_keyword, "Creak": is_fix_subject}


def run_git(repository, *arguments):
    command = ["git", "-C", DataDirectory.locate().get_repository_path(repository), *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode(errors="replace")


def read_bug_numbers():
    """Return the numbers of the issues filed as Bug, by project key."""
    repository, commit = APACHEJIT
    bug_numbers = defaultdict(set)
    for year in YEARS:
        table = run_git(repository, "show", f"{commit}:data/{year}.csv")
        for row in csv.DictReader(io.StringIO(table)):
            key, number = row["Issue key"].split("-")
            bug_numbers[key].add(int(number))
    return bug_numbers


def label_subjects(key, repository, commit, bug_numbers):
    """Yield (subject, is_bug) for each commit to Java that cites only issues filed in YEARS."""
    period = f"--since={YEARS.start}-01-01T00:00Z", f"--until={YEARS.stop}-01-01T00:00Z"
    options = "--no-merges", "--full-history", "--format=%s", *period
    known_numbers = range(min(bug_numbers), max(bug_numbers) + 1)
    for subject in run_git(repository, "log", *options, commit, "--", "*.java").split("\n"):
        numbers = {int(number) for number in re.findall(rf"(?i)\b{key}-(\d+)", subject)}
        if numbers and all(number in known_numbers for number in numbers):
            yield subject, not numbers.isdisjoint(bug_numbers)


def score_detector(detector, samples):
    """Return precision and recall."""
    labels = [is_bug for subject, is_bug in samples if detector(subject)]
    return fmean(labels), sum(labels) / sum(is_bug for _, is_bug in samples)


def print_row(name, commit_count, scores):
    cells = [f"{precision:.2f} / {recall:.2f}" for precision, recall in scores]
    print(f"| {name} | {commit_count:,} | {' | '.join(cells)} |")


def main():
    bug_numbers = read_bug_numbers()
    print(f"| Project | Commits | {' | '.join(DETECTORS)} |\n|---|--:|{'--:|' * len(DETECTORS)}")
    for split, projects in SPLITS.items():
        rows, commit_count = [], 0
        for key, origin in projects.items():
            samples = list(label_subjects(key, *origin, bug_numbers[key]))
            rows.append([score_detector(detector, samples) for detector in DETECTORS.values()])
            commit_count += len(samples)
            print_row(key, len(samples), rows[-1])
        means = [map(fmean, zip(*column, strict=True)) for column in zip(*rows, strict=True)]
        print_row(f"**Mean, {split}**", commit_count, means)


if __name__ == "__main__":
    main()
