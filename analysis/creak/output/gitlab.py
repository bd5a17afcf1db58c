"""GitLab's Code Quality report."""

import json
from collections.abc import Iterator

from creak.output.fingerprints import add_fingerprints
from creak.output.run import Run

_SEVERITIES = {"warning": "major", "info": "minor", "hint": "info"}


def render_findings(run: Run) -> Iterator[str]:
    issues = [
        {
            "description": finding.message,
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": finding.path, "lines": {"begin": finding.span.line}},
        }
        for finding, fingerprint in add_fingerprints(run.findings)
    ]
    yield json.dumps(issues)
