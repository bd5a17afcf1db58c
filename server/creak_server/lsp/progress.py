"""Work-done progress. Its Cancel button cancels the current task."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from creak_server.lsp.client import LspClient

_CREATE_TIMEOUT_SECONDS = 5


@asynccontextmanager
async def show_progress(
    client: LspClient, title: str, token: types.ProgressToken | None
) -> AsyncIterator[Callable[[int, int], None]]:
    """Yield a callback that takes the number of finished files and the total."""
    progress, task = client.server.work_done_progress, asyncio.current_task()
    if token is None and client.supports("window.work_done_progress"):
        with suppress(JsonRpcException, TimeoutError):  # continue without a progress bar
            new_token = str(uuid4())
            await asyncio.wait_for(progress.create_async(new_token), _CREATE_TIMEOUT_SECONDS)
            token = new_token
    if token is None or task is None:
        yield lambda finished_count, total_count: None
        return

    def report_progress(finished_count: int, total_count: int) -> None:
        percentage = 100 * finished_count // total_count
        if finished_count == 1 or percentage > 100 * (finished_count - 1) // total_count:
            message = f"{finished_count:,} of {total_count:,} files"
            report = types.WorkDoneProgressReport(message=message, percentage=percentage)
            progress.report(token, report)

    progress.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=True, percentage=0))
    progress.tokens[token].add_done_callback(lambda _: task.cancel())
    try:
        yield report_progress
    finally:
        progress.end(token, types.WorkDoneProgressEnd())
