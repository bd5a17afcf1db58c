"""Analyze many files, from the cache where possible and in parallel where that is faster."""

import copy
import hashlib
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec import Struct, structs

from creak.config.settings import Settings
from creak.core.file_history import HISTORY_DISABLED, FileHistory, HistoryUnavailable
from creak.core.results import Detail, FileResult
from creak.core.units import Unit
from creak.history.provider import HistoryProvider
from creak.inference.bundle import Bundle, open_bundle
from creak.util.errors import SourceError
from creak.util.runtime import get_core_count
from creak.util.serialization import decode_json
from creak.workspace.job import Job, JobOutput, create_crash_output, run_job
from creak.workspace.result_cache import ResultCache, compute_code_digest, compute_key
from creak.workspace.source_file import SourceFile

_MIN_BYTES_PER_WORKER = 400_000  # less is analyzed faster than a process starts


class _Lookup(Struct, kw_only=True):
    index: int
    prefix: bytes  # of the key: every input except the contents and the history
    key: bytes
    size: int
    history: bytes | HistoryUnavailable  # its digest

    def decode_result(self, data: bytes) -> FileResult:
        result = decode_json(data, FileResult)
        if result.model and isinstance(self.history, HistoryUnavailable):
            return structs.replace(result, no_history_reason=self.history.reason)
        return result


class BatchRunner:
    """Nothing is cached on disk if `cache_directory` is None."""

    def __init__(self, cache_directory: Path | None, max_workers: int | None) -> None:
        self.cache_directory = cache_directory
        self.bundles: dict[Path | None, Bundle] = {}  # by the `model` setting
        self._max_workers = max_workers or get_core_count()

    def get_bundle(self, settings: Settings) -> Bundle:
        if (bundle := self.bundles.get(settings.model)) is None:
            bundle = self.bundles[settings.model] = open_bundle(settings.model)
        return bundle

    def analyze_files(
        self, files: Sequence[SourceFile], detail: Detail, histories: HistoryProvider
    ) -> Generator[tuple[int, FileResult, Sequence[Unit]], None, None]:
        """Yield each file's index, result and, for Detail.INDEXED, units, in any order."""
        # Snapshots, so that an invalidation during the run cannot store a result under a wrong key.
        histories = copy.copy(histories)
        bundles = {file.settings.model: self.get_bundle(file.settings) for file in files}
        code_digest = compute_code_digest() if self.cache_directory else None
        settings_digests: dict[int, str] = {}
        lookups: list[_Lookup] = []
        for index, file in enumerate(files):
            settings, history_path = file.settings, file.history_path or file.path
            try:
                contents = file.read_contents()
            except SourceError as error:
                yield index, FileResult.from_error(file.display_path, str(error)), ()
                continue
            if id(settings) not in settings_digests:
                inputs = code_digest, bundles[settings.model].fingerprint, detail, settings
                settings_digests[id(settings)] = hashlib.sha256(ascii(inputs).encode()).hexdigest()
            digest = histories.get_digest(history_path) if settings.history else HISTORY_DISABLED
            has_history = isinstance(digest, bytes)
            parts = settings_digests[id(settings)], file.display_path, str(file.path), has_history
            prefix = ascii(parts).encode()
            key, size = compute_key(prefix, contents), len(contents)
            lookups.append(_Lookup(index=index, prefix=prefix, key=key, size=size, history=digest))

        cache = ResultCache(self.cache_directory)
        results, metrics = cache.get({lookup.key: lookup.history for lookup in lookups})
        misses, jobs, byte_count = [], [], 0
        for lookup in lookups:
            file, key = files[lookup.index], lookup.key
            if key in results and detail is not Detail.INDEXED:
                yield lookup.index, lookup.decode_result(results[key]), ()
                continue
            history_path = file.history_path or file.path
            history = histories.get_history(history_path) if file.settings.history else None
            job = Job(
                file=file,
                history=history if isinstance(history, FileHistory) else None,
                detail=detail,
                key_prefix=lookup.prefix,
                key=key,
                cached_result=results.get(key),
                cached_metrics=metrics.get(key),
            )
            misses.append(lookup)
            jobs.append(job)
            byte_count += len(metrics[key]) if key in metrics else lookup.size
        run = partial(run_job, bundles, self.cache_directory is not None)
        try:
            with closing(self._run_jobs(run, jobs, byte_count)) as outputs:
                for lookup, (entry, units) in zip(misses, outputs, strict=True):
                    cache.put(entry, lookup.history)
                    yield lookup.index, lookup.decode_result(entry.result), units
        finally:
            cache.flush()

    def _run_jobs(
        self, run: Callable[[Job], JobOutput], jobs: Sequence[Job], byte_count: int
    ) -> Generator[JobOutput, None, None]:
        worker_count = min(self._max_workers, len(jobs), byte_count // _MIN_BYTES_PER_WORKER)
        if worker_count > 1:
            from creak.util.process_pool import map_in_processes  # slow to import

            return map_in_processes(run, jobs, worker_count, create_crash_output)
        return (run(job) for job in jobs)
