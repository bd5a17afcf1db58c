"""A process pool that survives worker crashes.

Each worker has its own pipe, which closes when it exits. The standard library's pools share one,
and deadlock if a worker is killed in the middle of a message.
"""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from itertools import chain, islice
from multiprocessing import Pipe, get_context, parent_process, resource_tracker
from multiprocessing.connection import Connection, wait
from typing import TypeVar, cast

from creak.util.runtime import raise_gc_threshold

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_BATCH_SIZE = 24
_MIN_BATCHES_PER_WORKER = 8  # so that the workers finish at about the same time


class _WorkerCrashError(Exception):
    pass


def map_in_processes(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    worker_count: int,
    on_crash: Callable[[Job], Result],
) -> Generator[Result, None, None]:
    """Yield results in the order of `jobs`. Closing the generator kills the workers.

    After a crash, the remaining jobs run one at a time, so that only a job that crashes its worker
    gets the result of `on_crash`.
    """
    batch_size = max(1, min(_MAX_BATCH_SIZE, len(jobs) // (worker_count * _MIN_BATCHES_PER_WORKER)))
    job_index = 0
    while job_index < len(jobs):
        batches = [
            jobs[offset : offset + batch_size] for offset in range(job_index, len(jobs), batch_size)
        ]
        try:
            with closing(_map_batches(function, batches, worker_count)) as outputs:
                for result in chain.from_iterable(outputs):
                    job_index += 1
                    yield result
        except _WorkerCrashError:
            if worker_count == batch_size == 1:
                yield on_crash(jobs[job_index])
                job_index += 1
            worker_count = batch_size = 1


def _map_batches(
    function: Callable[[Job], Result], batches: Sequence[Sequence[Job]], worker_count: int
) -> Generator[list[Result], None, None]:
    unsent_batches = enumerate(batches)
    running_batches: dict[Connection, int] = {}
    finished_batches: dict[int, list[Result]] = {}

    def send_batch(pipe: Connection) -> None:
        for batch_index, batch in islice(unsent_batches, 1):
            running_batches[pipe] = batch_index
            with suppress(OSError):  # a crash is detected on receive
                pipe.send(batch)

    with ExitStack() as stack:
        for pipe in [stack.enter_context(_start_worker(function)) for _ in range(worker_count)]:
            send_batch(pipe)
        for next_index in range(len(batches)):
            while next_index not in finished_batches:
                for pipe in cast(list[Connection], wait(running_batches)):
                    finished_batches[running_batches.pop(pipe)] = _receive_results(pipe)
                    send_batch(pipe)
            yield finished_batches.pop(next_index)


def _receive_results(pipe: Connection) -> list[Result]:
    try:
        response: list[Result] | Exception = pipe.recv()
    except (EOFError, OSError) as error:
        raise _WorkerCrashError from error
    if isinstance(response, Exception):
        raise response
    return response


@contextmanager
def _start_worker(function: Callable[[Job], Result]) -> Iterator[Connection]:
    parent_pipe, child_pipe = Pipe()
    # Forking starts fastest, but is safe only on Linux, and before any thread has started.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = get_context("fork") if can_fork else get_context("spawn")
    process = context.Process(target=_run_worker, args=(function, child_pipe), daemon=True)
    # A forked process starts with its parent's SIGINT handler, which prints no traceback.
    with child_pipe, nullcontext() if can_fork else _block_sigint():
        process.start()
    try:
        yield parent_pipe
    finally:
        process.kill()
        process.join()
        parent_pipe.close()


@contextmanager
def _block_sigint() -> Iterator[None]:
    """A spawned process inherits the signal mask, so SIGINT cannot interrupt its imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # the first spawn would start it, which unblocks SIGINT
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _run_worker(function: Callable[[Job], Result], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles SIGINT
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    raise_gc_threshold()
    with suppress(EOFError, OSError):  # the parent has exited
        while True:
            pipe.send(_run_batch(function, pipe.recv()))


def _run_batch(function: Callable[[Job], Result], batch: Sequence[Job]) -> list[Result] | Exception:
    try:
        return [function(job) for job in batch]
    except Exception as error:
        error.add_note(traceback.format_exc())  # tracebacks are not pickled
        return error


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
