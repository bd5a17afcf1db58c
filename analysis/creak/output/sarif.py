"""SARIF 2.1.0, for code scanning services and viewers."""

import json
import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from creak.core.results import Finding, Problem
from creak.output.fingerprints import add_fingerprints
from creak.output.priority import format_counts, get_priority
from creak.output.run import Run
from creak.rules.base import Rule
from creak.rules.registry import RULES

_SCHEMA_URL = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"warning": "warning", "info": "note", "hint": "note"}
# In a message, braces would mark a placeholder and brackets a link.
_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"})
_RULE_INDICES = {name: index for index, name in enumerate(RULES)}
# GitHub keeps 5,000 results of a run, and rejects a run with more than 25,000.
_MAX_RESULTS = 5_000


def render_findings(run: Run) -> Iterator[str]:
    rules = list(map(_serialize_rule, RULES.values()))
    notifications = list(map(_serialize_problem, run.problems))
    entries = list(add_fingerprints(run.findings))
    if len(entries) > _MAX_RESULTS:
        entries.sort(key=lambda entry: get_priority(entry[0]))
        omitted = format_counts(finding.severity for finding, _ in entries[_MAX_RESULTS:])
        del entries[_MAX_RESULTS:]
        message = (
            f"SARIF output is limited to the {_MAX_RESULTS:,} most severe findings, which is what "
            f"GitHub keeps. Omitted: {omitted}. `--format json` lists every finding."
        )
        notifications.append({"level": "warning", "message": _create_message(message)})
        print(f"creak: warning: {message}", file=sys.stderr)
    invocation = {
        "executionSuccessful": not run.has_errors,
        "toolExecutionNotifications": notifications,
    }
    sarif_run = {
        "tool": {"driver": {"name": "Creak", "version": version("creak"), "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_serialize_finding(*entry) for entry in entries],
        "properties": {"models": run.models, "filesWithoutHistory": run.without_history},
    }
    yield json.dumps({"$schema": _SCHEMA_URL, "version": "2.1.0", "runs": [sarif_run]})


def _serialize_rule(rule: Rule) -> dict[str, Any]:
    advice = f"{rule.rationale}\n\n{rule.remedy}"
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.reports},
        "help": {"text": advice, "markdown": advice},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": ["maintainability"]},
    }


def _serialize_finding(finding: Finding, fingerprint: str) -> dict[str, Any]:
    region = {
        "startLine": finding.span.line,
        "startColumn": finding.span.column,
        "endLine": finding.span.end_line,
        "endColumn": finding.span.end_column,
    }
    location = {
        "physicalLocation": {**_create_artifact_location(finding.path), "region": region},
        "logicalLocations": [{"fullyQualifiedName": str(finding.symbol)}],
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": _RULE_INDICES[finding.rule],
        "level": _LEVELS[finding.severity],
        "message": _create_message(finding.message),
        "locations": [location],
        "partialFingerprints": {
            "creakSymbol/v1": fingerprint,
            "primaryLocationLineHash": f"{fingerprint}:1",  # the only one that GitHub reads
        },
        "properties": {"severity": finding.severity, "score": finding.score},
    }


def _serialize_problem(problem: Problem) -> dict[str, Any]:
    return {
        "level": "error" if problem.fatal else "warning",
        "message": _create_message(problem.message),
        "locations": [{"physicalLocation": _create_artifact_location(problem.path)}],
    }


def _create_message(text: str) -> dict[str, str]:
    return {"text": text.translate(_ESCAPES)}


def _create_artifact_location(path: str) -> dict[str, Any]:
    return {"artifactLocation": {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}}
