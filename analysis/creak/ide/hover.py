"""The scores of one unit with their causes, as plain text or Markdown."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from creak.core.file_history import FileHistory, HistoryUnavailable
from creak.core.method_history import MethodChange, MethodHistory
from creak.core.rule_id import RuleId
from creak.engine.analysis import FileAnalysis
from creak.ide.baseline import Baseline, format_risk
from creak.rules.registry import RULES
from creak.util.text import escape_control_characters, escape_markdown, format_count

_MAX_FACTORS = 3
_COMMIT_ID_LENGTH = 10
_MAX_SUBJECT_LENGTH = 72
# GitHub Flavored Markdown turns a bare URL or email address into a link.
_AUTOLINK_PUNCTUATION = re.compile(r":(?=//)|(?<=www)\.|@", re.IGNORECASE)


class RuleSummary(NamedTuple):
    rule: str
    text: str
    factors: tuple[str, ...] = ()


class Explanation(NamedTuple):
    title: str
    summaries: list[RuleSummary]

    def to_lines(self) -> list[str]:
        lines = [self.title]
        for rule, text, factors in self.summaries:
            lines.append(f"  {rule:<14}{text}")
            lines += (f"  {'':<14}  {factor}" for factor in factors)
        return lines

    def to_markdown(self, note: str, rule_links: Mapping[str, str]) -> str:
        lines = [f"**Creak: {escape_markdown(self.title)}**", ""]
        for rule, text, factors in self.summaries:
            name = f"[{rule}]({rule_links[rule]})" if rule in rule_links else rule
            lines.append(f"- {name}: {escape_markdown(text)}")
            lines += (f"  - {_escape_factor(factor)}" for factor in factors)
        return "\n".join([*lines, "", escape_markdown(note)])


def explain_unit(
    analysis: FileAnalysis,
    index: int,
    baseline: Baseline,
    method_history: MethodHistory | HistoryUnavailable | None = None,
) -> Explanation:
    unit = analysis.units[index].unit
    summaries = [*_summarize_scores(analysis, index, baseline), _summarize_tokens(analysis, index)]
    if isinstance(method_history, HistoryUnavailable):
        summaries.append(RuleSummary(rule="history", text=method_history.reason))
    elif method_history:
        changes = tuple(map(_format_change, method_history.changes))
        summaries.append(RuleSummary("history", _describe_history(method_history), changes))
    name_includes_form = unit.form in ("initializer", "lambda")
    title = unit.name if name_includes_form else f"{unit.form} {unit.name}"
    return Explanation(title=title, summaries=summaries)


def describe_model(analysis: FileAnalysis, history: FileHistory | HistoryUnavailable) -> str:
    inputs = "code and git history"
    if isinstance(history, HistoryUnavailable):
        inputs = f"code alone ({history.reason})"
    return f"Model: {analysis.models.bundle.manifest.name}, from {inputs}."


def _summarize_scores(
    analysis: FileAnalysis, index: int, baseline: Baseline
) -> Iterator[RuleSummary]:
    """Yield the risk, then the smells. Only the first summary has factors."""
    unit, scores = analysis.units[index].unit, analysis.units[index].scores
    reported = {finding.rule for finding in analysis.findings if finding.unit_index == index}
    smells = [r for r in scores if r != RuleId.DEFECT_RISK and analysis.settings.is_rule_enabled(r)]
    smells.sort(key=lambda rule: (rule not in reported, -scores[rule]))
    texts = {rule: _describe_smell(analysis, index, rule, rule in reported) for rule in smells}
    if (risk := analysis.get_relative_risk(index)) is not None:
        trend = format_risk(risk, baseline.get(unit.symbol))
        percent = _format_percent(scores[RuleId.DEFECT_RISK])
        texts = {RuleId.DEFECT_RISK: f"{trend} ({percent} chance of needing a fix)", **texts}
    for rank, (rule, text) in enumerate(texts.items()):
        factors = () if rank else _list_factors(analysis, index, rule)
        yield RuleSummary(rule=rule, text=text, factors=factors)


def _describe_smell(analysis: FileAnalysis, index: int, name: str, is_reported: bool) -> str:
    unit, score, rule = analysis.units[index].unit, analysis.units[index].scores[name], RULES[name]
    head = analysis.models.get_head(name, unit.kind, analysis.history)
    threshold = rule.get_threshold(rule.get_options(analysis.settings), head, analysis.is_test)
    if is_reported:
        status = "yes"
    elif score < threshold:
        status = "no"
    else:
        is_reportable = rule.is_reportable(unit) and (rule.checks_tests or not analysis.is_test)
        status = "suppressed" if is_reportable else "exempt"
    return f"{status} (score {score:.2f}, threshold {threshold:.2f})"


def _list_factors(analysis: FileAnalysis, index: int, rule: str) -> tuple[str, ...]:
    units = [scored.unit for scored in analysis.units]
    [attributions] = analysis.models.scorer.attribute_scores(
        units, [index], rule, analysis.history, include_negative=True
    )
    return tuple(
        f"{'raised' if attribution.effect > 0 else 'lowered'}: {attribution.phrase}"
        for attribution in attributions[:_MAX_FACTORS]
    )


def _summarize_tokens(analysis: FileAnalysis, index: int) -> RuleSummary:
    coverage = analysis.units[index].coverage
    tokens, model = f"{coverage.tokens:,} tokens", f"a {coverage.window_size}-token code model"
    extent = f"all {tokens}"
    if coverage.grade != "none":
        last_line = analysis.models.find_window_end_line(analysis.units[index])
        share = _format_percent(1 - coverage.truncated_share)
        extent = f"{share} of {tokens}, up to line {last_line}"
    return RuleSummary(rule=RuleId.OVERFLOW, text=f"{coverage.grade} ({model} sees {extent})")


def _describe_history(history: MethodHistory) -> str:
    if history.status == "new":
        return "new, not committed yet"
    parts = []
    if history.change_count:
        text = f"{format_count(history.change_count, 'change')} since {history.since}"
        if history.fix_count:
            text += f", including {format_count(history.fix_count, 'fix', 'fixes')}"
        elif history.has_exact_counts:
            text += ", no fixes"
        parts.append(text if history.has_exact_counts else f"at least {text}")
    elif history.has_exact_counts:
        is_recent = any(change.date >= history.since for change in history.changes)
        parts.append(f"no changes since {'it was added' if is_recent else history.since}")
    if history.stop_reason:
        parts.append(f"incomplete ({history.stop_reason})")
    if history.status == "edited":
        parts.append("edited since HEAD")
    return "; ".join(parts)


def _format_change(change: MethodChange) -> str:
    subject = escape_control_characters(" ".join(change.subject.split()))
    if len(subject) > _MAX_SUBJECT_LENGTH:
        subject = f"{subject[: _MAX_SUBJECT_LENGTH - 3]}..."
    label = "" if change.kind == "change" else f" ({change.kind})"
    return f"{change.date} {change.commit[:_COMMIT_ID_LENGTH]}{label}: {subject}"


def _escape_factor(text: str) -> str:
    return _AUTOLINK_PUNCTUATION.sub(r"\\\g<0>", escape_markdown(text))


def _format_percent(share: float) -> str:
    return f"{share:.1%}" if share < 0.1 or share > 0.99 else f"{share:.0%}"
