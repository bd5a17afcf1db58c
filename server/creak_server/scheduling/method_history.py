"""Reads a method's history for a hover, on a thread of its own."""

import asyncio
from functools import partial

from creak.api import FileAnalysis, HistoryUnavailable, MethodHistory
from creak_server.lsp.client import LspClient
from creak_server.scheduling.worker_thread import WorkerThread
from creak_server.state.snapshot import Snapshot

_TIMEOUT_SECONDS = 0.5
_PENDING = HistoryUnavailable("still being read; hover again in a moment")

_Result = MethodHistory | HistoryUnavailable | None


class MethodHistoryLoader:
    """A read outlives its hover and fills the workspace's cache, unless another one replaces it."""

    def __init__(self, client: LspClient) -> None:
        self._client = client
        self._thread = WorkerThread("method-history")
        self._task: asyncio.Task[_Result] | None = None
        self._request: object = None  # identifies the method that `_task` reads
        self._previous_result: _Result = _PENDING  # for `_request`

    async def get_history(self, snapshot: Snapshot, analysis: FileAnalysis, index: int) -> _Result:
        if analysis.units[index].unit.kind != "method" or not analysis.settings.history:
            return None  # without waiting for the thread
        workspace = snapshot.context.workspace  # replaced when HEAD or the settings change
        request = workspace, analysis.path, snapshot.text.source, index
        if self._task and self._request != request:
            self._task.cancel()
            self._task = None
        if self._task is None or self._task.done():
            # Where git is slow, even a cached read may exceed the timeout.
            self._previous_result = _get_result(self._task, _PENDING)
            read = partial(workspace.read_method_history, analysis, index)
            self._task = self._client.spawn(self._thread.run_cancellable(read))
            self._request = request
        task, previous_result = self._task, self._previous_result
        await asyncio.wait([task], timeout=_TIMEOUT_SECONDS)
        return _get_result(task, previous_result)


def _get_result(task: "asyncio.Task[_Result] | None", default: _Result) -> _Result:
    if task is None or not task.done() or task.cancelled():
        return default
    return None if task.exception() else task.result()  # `spawn` reports the exception
