"""The results for one version of a document, computed on a worker thread."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from creak.api import (
    Bundle,
    FileAnalysis,
    FileHistory,
    FileResult,
    HistoryUnavailable,
    Settings,
    Syntax,
    Workspace,
    parse_syntax,
    wrap_source_errors,
)
from creak_server.text.source_text import SourceText

HistoryState = FileHistory | HistoryUnavailable


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoringContext:
    """Every input to a document's results except its text. Equal contexts give equal results."""

    workspace: Workspace = field(compare=False)
    path: Path
    history: HistoryState
    settings: Settings
    bundle: Bundle

    def analyze_text(
        self, text: str | Syntax, check_cancelled: Callable[[], None] | None = None
    ) -> FileAnalysis:
        """The transformer is slow, so it runs only with `check_cancelled`."""
        return self.workspace.analyze_text(
            self.path,
            text,
            history=self.history,
            use_transformer=check_cancelled is not None,
            check_cancelled=check_cancelled,
        )


@dataclass(eq=False, slots=True, kw_only=True)
class Snapshot:
    context: ScoringContext
    text: SourceText
    result: FileResult
    syntax_error_count: int
    has_transformer: bool
    is_final: bool  # False while the transformer has yet to refine the scores
    # About 1 MB per 1,000 lines with its syntax tree, so only recently used documents retain it.
    analysis: FileAnalysis | None


def take_snapshot(
    context: ScoringContext,
    text: SourceText,
    check_cancelled: Callable[[], None] | None = None,
    syntax: Syntax | None = None,
) -> Snapshot:
    analysis = context.analyze_text(syntax or text.source, check_cancelled)
    assert analysis.syntax
    has_transformer = analysis.models.scorer.has_transformer
    return Snapshot(
        context=context,
        text=text,
        result=analysis.to_result(),
        syntax_error_count=len(analysis.syntax.errors),
        has_transformer=has_transformer,
        is_final=check_cancelled is not None or not has_transformer,
        analysis=analysis,
    )


def update_snapshot(
    context: ScoringContext, text: SourceText, previous: Snapshot | None
) -> Snapshot:
    """Analyze `text`, or keep the text of `previous` if `text` has more syntax errors."""
    with wrap_source_errors():
        syntax = parse_syntax(text.source)
    if previous is None or len(syntax.errors) <= previous.syntax_error_count:
        return take_snapshot(context, text, syntax=syntax)
    return previous if previous.context == context else take_snapshot(context, previous.text)
