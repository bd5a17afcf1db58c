"""Converts findings to LSP diagnostics."""

from collections.abc import Callable

from lsprotocol import types

from creak.api import Finding, Span
from creak_server.lsp.rule_links import get_rule_links

SpanLocator = Callable[[Span], types.Range | None]  # None if the span was deleted
_SEVERITIES = {
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}


def build_diagnostic(
    finding: Finding, uri: str, locate_span: SpanLocator
) -> types.Diagnostic | None:
    """Return None if the name of the finding's unit is no longer in the text."""
    if (name_range := locate_span(finding.span)) is None:
        return None
    related_information = [
        types.DiagnosticRelatedInformation(types.Location(uri, related_range), message)
        for span, message in finding.related_locations
        if (related_range := locate_span(span))
    ]
    link = get_rule_links().get(finding.rule)
    return types.Diagnostic(
        range=name_range,
        message=finding.message,
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=types.CodeDescription(link) if link else None,
        source="creak",
        related_information=related_information or None,
    )
