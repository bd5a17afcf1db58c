"""Identifiers of findings that are stable when line numbers or scores change."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator

from creak.core.results import Finding


def add_fingerprints(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    counts = Counter[tuple[str, str, str]]()
    for finding in findings:
        key = finding.rule, finding.path, str(finding.symbol)
        counts[key] += 1  # broken code can declare one symbol twice
        yield finding, hashlib.sha256(ascii((key, counts[key])).encode()).hexdigest()[:32]
