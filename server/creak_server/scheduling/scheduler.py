"""Schedules the analysis of open documents.

A document has one analysis task at a time, and an edit cancels it, so published results are always
for the current version.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from creak.api import (
    SETTINGS_FILE,
    Baseline,
    CreakError,
    FileAnalysis,
    SourceError,
    create_baseline,
)
from creak_server.lsp.client import LspClient
from creak_server.scheduling.worker_thread import WorkerThread
from creak_server.state.document import Document
from creak_server.state.project import Project
from creak_server.state.snapshot import Snapshot, take_snapshot, update_snapshot
from creak_server.state.watcher import WorkspaceWatcher

DEBOUNCE_SECONDS = 0.1
# An uncached history can take seconds to load. After this timeout, score without it first.
_HISTORY_TIMEOUT_SECONDS = 0.3
_BASELINE_TIMEOUT_SECONDS = 1.0
_MAX_ANALYSES = 4


class Scheduler:
    def __init__(self, client: LspClient, watcher: WorkspaceWatcher) -> None:
        self.foreground = WorkerThread("foreground")  # latency-sensitive work
        self._background = WorkerThread("background")  # transformers and HEAD baselines
        self.git = WorkerThread("git")  # the only thread that reads histories
        self._client = client
        self._watcher = watcher
        self._analysis_tasks: dict[Document, asyncio.Task[None]] = {}
        self._history_tasks: dict[Document, asyncio.Task[None]] = {}
        self._retained: list[Document] = []  # LRU order; these snapshots keep their analysis

    def start(self, document: Document, project: Project) -> None:
        """Load history and analyze: on open, and when settings, a bundle or HEAD change."""
        self.stop(document)
        self._history_tasks[document] = self._client.spawn(self._load_history(document, project))
        self.schedule(document, project, _HISTORY_TIMEOUT_SECONDS)

    def schedule(
        self, document: Document, project: Project, delay: float, accept_errors: bool = False
    ) -> None:
        """With `accept_errors`, new syntax errors do not preserve the previous snapshot."""
        if document in self._analysis_tasks:
            self._analysis_tasks[document].cancel()
        document.analyzed.clear()
        coroutine = self._analyze(document, project, delay, accept_errors)
        self._analysis_tasks[document] = self._client.spawn(coroutine)

    def stop(self, document: Document) -> None:
        for tasks in (self._analysis_tasks, self._history_tasks):
            if task := tasks.pop(document, None):
                task.cancel()
        document.clear_baseline()
        document.analyzed.set()

    async def get_analysis(self, document: Document) -> FileAnalysis | None:
        """Return the snapshot's analysis, or None if the snapshot is replaced meanwhile."""
        snapshot = document.snapshot
        if snapshot is None:
            return None
        if snapshot.analysis is None:
            if snapshot.is_final and snapshot.has_transformer:
                recomputed = await self._refine_snapshot(snapshot)
            else:
                context, text = snapshot.context, snapshot.text
                recomputed = await self.foreground.run(take_snapshot, context, text)
            if document.snapshot is not snapshot:
                return None
            snapshot.analysis = recomputed.analysis
        self._retain_analysis(document)
        return snapshot.analysis

    async def get_baseline(self, document: Document) -> Baseline:
        """Return the risks at HEAD; empty on timeout or if the file is unchanged."""
        snapshot, committed = document.snapshot, document.committed_text
        if not (snapshot and snapshot.is_final and committed) or committed == snapshot.text.source:
            return {}

        def score_head(check_cancelled: Callable[[], None]) -> Baseline:
            with suppress(SourceError):
                return create_baseline(snapshot.context.analyze_text(committed, check_cancelled))
            return {}

        if document.baseline is None:
            document.baseline = self._client.spawn(self._background.run_cancellable(score_head))
            document.baseline.add_done_callback(lambda _: self._client.schedule_update())
        task = document.baseline
        await asyncio.wait([task], timeout=_BASELINE_TIMEOUT_SECONDS)
        return task.result() if task.done() and not (task.cancelled() or task.exception()) else {}

    async def prepare_folders(self, project: Project) -> None:
        """Preload the models, and start watching each folder's HEAD."""
        for folder in project.folders:
            settings_path = folder.root / SETTINGS_FILE
            with suppress(CreakError):  # reported when a file is analyzed
                await self.foreground.run(project.preload_models, settings_path)
                if project.get_settings(settings_path).history:
                    await self.git.run(self._watcher.watch_head, folder.root)

    async def _load_history(self, document: Document, project: Project) -> None:
        with suppress(CreakError):  # the analysis reports invalid settings
            git_state = await self.git.run(project.read_git_state, document.path)
            document.history, document.committed_text = git_state
        document.clear_baseline()
        self.schedule(document, project, 0)

    async def _analyze(
        self, document: Document, project: Project, delay: float, accept_errors: bool
    ) -> None:
        await asyncio.sleep(delay)
        path, history = project.resolve_path(document.path), document.history
        text, previous = document.text, None if accept_errors else document.snapshot

        def create_snapshot() -> Snapshot | None:
            context = project.create_context(path, history)
            return update_snapshot(context, text, previous) if context else None

        snapshot = None
        with self._report_errors(path):
            snapshot = None if document.deleted else await self.foreground.run(create_snapshot)
        self._publish_snapshot(document, snapshot)
        if snapshot and not snapshot.is_final:
            with self._report_errors(path):
                self._publish_snapshot(document, await self._refine_snapshot(snapshot))

    async def _refine_snapshot(self, snapshot: Snapshot) -> Snapshot:
        refine = partial(take_snapshot, snapshot.context, snapshot.text)
        return await self._background.run_cancellable(refine)

    @contextmanager
    def _report_errors(self, path: Path) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            self._client.report_error(CreakError(f"{path}: {error}"))
        except Exception as error:
            self._client.report_error(error)

    def _publish_snapshot(self, document: Document, snapshot: Snapshot | None) -> None:
        previous = document.snapshot
        if not (previous and snapshot and snapshot.context == previous.context):
            document.clear_baseline()
        document.set_snapshot(snapshot)
        document.analyzed.set()
        self._retain_analysis(document)
        diagnostics = [diagnostic for _, diagnostic in document.get_diagnostics()]
        self._client.publish_diagnostics(document.uri, diagnostics, document.version)

    def _retain_analysis(self, document: Document) -> None:
        self._retained = [other for other in self._retained if other is not document] + [document]
        if len(self._retained) > _MAX_ANALYSES and (oldest := self._retained.pop(0).snapshot):
            oldest.analysis = None
