"""An open document: its text and its latest snapshot."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from creak.api import Baseline, Finding, Span
from creak_server.lsp.diagnostics import build_diagnostic
from creak_server.state.project import PENDING_HISTORY
from creak_server.state.snapshot import HistoryState, Snapshot
from creak_server.text.edits import Edit, map_range
from creak_server.text.source_text import SourceText


@dataclass(eq=False)
class Document:
    """Event loop only. Worker threads receive a `SourceText` and return a `Snapshot`."""

    uri: str  # as sent by the client
    path: Path | None  # None for an untitled document
    version: int
    text: SourceText
    deleted: bool = False
    history: HistoryState = PENDING_HISTORY
    committed_text: str | None = None  # at HEAD
    snapshot: Snapshot | None = None
    baseline: "asyncio.Task[Baseline] | None" = None
    # Set when the analysis of the current text ends, successfully or not.
    analyzed: asyncio.Event = field(default_factory=asyncio.Event)
    _edits: list[Edit] = field(default_factory=list)  # since the snapshot's text

    @property
    def is_stale(self) -> bool:
        """Whether the text has been edited since the snapshot."""
        return bool(self._edits)

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        source = self.text.source
        start, end = 0, len(source)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(map(self.text.to_offset, (change.range.start, change.range.end)))
        self.text = SourceText(source[:start] + change.text + source[end:], self.text.encoding)
        if self.snapshot:
            self._edits.append(Edit(start, source[start:end], change.text))

    def set_snapshot(self, snapshot: Snapshot | None) -> None:
        """Accept a snapshot of the current text, or a rescored one of the last valid text."""
        self.snapshot = snapshot
        if snapshot is None or snapshot.text is self.text:
            self._edits.clear()

    def clear_baseline(self) -> None:
        if self.baseline:
            self.baseline.cancel()
        self.baseline = None

    def locate_span(self, span: Span) -> types.Range | None:
        """Map a `span` of the snapshot to the current text. None if it was deleted."""
        offsets = self.snapshot and map_range(*self.snapshot.text.to_offsets(span), self._edits)
        return self.text.to_range(*offsets) if offsets else None

    def get_diagnostics(self) -> Iterator[tuple[Finding, types.Diagnostic]]:
        """Yield each finding whose name is still in the text, with its diagnostic."""
        for finding in self.snapshot.result.findings if self.snapshot else ():
            if diagnostic := build_diagnostic(finding, self.uri, self.locate_span):
                yield finding, diagnostic
