"""Limit a file's risk findings to those that add something to its other findings."""

from collections.abc import Sequence
from heapq import nlargest
from operator import attrgetter

from msgspec import structs

from creak.config.settings import Settings
from creak.core.results import Finding
from creak.core.rule_id import RuleId
from creak.rules.defect_risk import MAX_METHODS_PER_FILE, RULE

_GET_SCORE = attrgetter("score")


def select_findings(findings: Sequence[Finding], settings: Settings) -> list[Finding]:
    """Drop the risks of all but the riskiest methods, and lower redundant risks to hints.

    `findings` are the unsuppressed findings of one file. Their order is kept, and breaks ties.
    """
    risks = [finding for finding in findings if finding.rule == RuleId.DEFECT_RISK]
    if not risks:
        return list(findings)
    methods = nlargest(MAX_METHODS_PER_FILE, (r for r in risks if r.symbol.member), _GET_SCORE)
    classes = [risk for risk in risks if not risk.symbol.member]
    reported = {risk.unit_index for risk in methods + classes}
    # The classes of a file share its history, so only the riskiest one says anything new.
    prominent = {risk.unit_index for risk in methods + nlargest(1, classes, _GET_SCORE)}
    prominent -= {finding.unit_index for finding in findings if finding.severity == "warning"}
    has_configured_severity = RULE.get_options(settings).severity is not None
    selected = []
    for finding in findings:
        if finding.rule != RuleId.DEFECT_RISK:
            selected.append(finding)
        elif finding.unit_index in reported:
            keeps_severity = has_configured_severity or finding.unit_index in prominent
            selected.append(
                finding if keeps_severity else structs.replace(finding, severity="hint")
            )
    return selected
