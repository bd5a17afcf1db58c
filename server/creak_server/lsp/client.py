"""The LSP client as seen from the server: capabilities, messages and status."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer

from creak.api import CreakError

_UPDATE_DELAY_SECONDS = 0.3
Result = TypeVar("Result")


class LspClient:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.status_enabled = False
        self.scan_state = "none"
        self._problems: list[str] = []
        self._shown_problems: set[str] = set()
        self._update_timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def position_encoding(self) -> str:
        return types.PositionEncodingKind(self.server.workspace.position_encoding).value

    def supports(self, capability: str) -> Any:
        return get_capability(self.server.client_capabilities, capability)

    def publish_diagnostics(
        self, uri: str, diagnostics: Sequence[types.Diagnostic], version: int | None = None
    ) -> None:
        params = types.PublishDiagnosticsParams(uri, diagnostics, version)
        self.server.text_document_publish_diagnostics(params)
        self.schedule_update()

    def schedule_update(self) -> None:
        """Schedule a debounced refresh of the code lenses and the status."""
        if self._update_timer is None:
            loop = asyncio.get_running_loop()
            self._update_timer = loop.call_later(_UPDATE_DELAY_SECONDS, self._send_update)

    def show_message(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        # VS Code renders `[text](target)` quoted from a file as a link, even to a command.
        params = types.ShowMessageParams(level, message.replace("](", "] ("))
        self.server.window_show_message(params)

    def report_error(self, error: BaseException) -> None:
        """Log and show `error` once, however often it recurs."""
        expected = isinstance(error, CreakError)
        message = str(error) if expected else f"internal error ({error!r:.200}); see the log"
        if message not in self._problems:
            self._problems.append(message)
            logging.error("%s", message, exc_info=None if expected else error)
            self.schedule_update()
        if message not in self._shown_problems:
            self._shown_problems.add(message)
            self.show_message(f"Creak: {message}", types.MessageType.Error)

    def clear_problems(self) -> None:
        """Reset the problem list. A problem that recurs is not shown again."""
        self._shown_problems, self._problems = set(self._problems), []
        self.schedule_update()

    def spawn(self, coroutine: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Start a background task whose exception is reported, not propagated."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._handle_task_done)
        return task

    def stop(self) -> None:
        for pending in (*self._tasks, self._update_timer):
            if pending:
                pending.cancel()

    def _handle_task_done(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report_error(error)

    def _send_update(self) -> None:
        self._update_timer = None
        if self.status_enabled:
            status = {"problems": self._problems, "scan": self.scan_state}
            self.server.protocol.notify("creak/status", status)
        if self.supports("workspace.code_lens.refresh_support"):
            self.server.workspace_code_lens_refresh(None)
