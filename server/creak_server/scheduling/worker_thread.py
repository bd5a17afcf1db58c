"""Threads that keep blocking work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import ParamSpec, TypeVar

Params = ParamSpec("Params")
Result = TypeVar("Result")


class WorkerThread:
    """A single-thread executor. A call cancelled while queued never starts."""

    def __init__(self, name: str) -> None:
        self._executor = ThreadPoolExecutor(1, name)

    async def run(
        self, function: Callable[Params, Result], *args: Params.args, **kwargs: Params.kwargs
    ) -> Result:
        return await asyncio.wrap_future(self._executor.submit(function, *args, **kwargs))

    async def run_cancellable(self, function: Callable[[Callable[[], None]], Result]) -> Result:
        """Pass `function` a callback that raises `CancelledError` after cancellation."""
        cancelled = Event()

        def check_cancelled() -> None:
            if cancelled.is_set():
                raise asyncio.CancelledError

        try:
            return await self.run(function, check_cancelled)
        finally:
            cancelled.set()
