"""Run tasks in local processes or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import joblib

from creak.api import CreakError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_TIMEOUT_SECONDS = 10
_WORKER_TIMEOUT_SECONDS = 60
_TASKS_PER_THREAD = 4


@dataclass(frozen=True, slots=True)
class Compute:
    device: str = "cpu"  # a torch device
    jobs: int = 1  # local process count; -1 means one per core
    scheduler: str | None = None

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield `function(item)` for each of `items`, in order, as results become available."""
        tasks = (joblib.delayed(function)(item) for item in items)
        if self.scheduler is None:
            yield from joblib.Parallel(self.jobs, return_as="generator")(tasks)
            return
        with _connect_cluster(self.scheduler) as client:
            # joblib's Dask backend cannot stream results, so tasks are submitted in batches.
            while batch := list(islice(tasks, _TASKS_PER_THREAD * _count_threads(client))):
                yield from joblib.Parallel(-1, backend=_create_backend(client))(batch)


def _create_backend(client: Any) -> Any:
    from joblib._dask import DaskDistributedBackend

    class RemoteBackend(DaskDistributedBackend):  # type: ignore[misc]
        """Report at least 2 jobs: with 1, as for one GPU worker, joblib runs tasks locally."""

        def effective_n_jobs(self, n_jobs: int) -> int:
            return max(2, _count_threads(client))

    return RemoteBackend(client=client)


def _count_threads(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


@contextmanager
def _connect_cluster(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise CreakError('--scheduler needs Dask: install Creak with its "dask" extra') from error
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise CreakError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise CreakError(f"the Dask scheduler at {address} has no workers") from error
        yield client
