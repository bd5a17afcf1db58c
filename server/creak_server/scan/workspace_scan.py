"""Workspace scan results, updated as files change on disk."""

import asyncio
import json
import logging
import sys
from collections.abc import Callable, Container, Coroutine, Iterable
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from creak.api import CreakError, format_count
from creak_server.lsp.client import LspClient
from creak_server.lsp.progress import show_progress
from creak_server.lsp.uris import DocumentKey, is_within
from creak_server.scan import scanner
from creak_server.scan.scanner import ScannedFile, ScanReport, ScanRequest, get_converter
from creak_server.state.project import Project

_DEBOUNCE_SECONDS = 0.5  # a checkout changes many files, in several notifications
_MAX_REPORT_BYTES = 2**28


class WorkspaceScan:
    def __init__(
        self,
        client: LspClient,
        open_files: Container[DocumentKey],
        get_project: Callable[[], Project],
    ) -> None:
        self.files: dict[Path, ScannedFile] = {}
        self._client = client
        self._open_files = open_files  # their diagnostics come from the client's buffers
        self._stale_paths: set[Path] = set()
        self._deferred_paths: set[Path] = set()  # stale but open: rescanned on close
        self._get_project = get_project
        self._task: asyncio.Task[None] | None = None

    async def scan_all(self, token: types.ProgressToken | None) -> None:
        """Scan every workspace folder. Cancellation keeps the partial results."""
        if not self._get_project().folders:
            raise CreakError("there is no workspace folder to scan")
        self._stale_paths.clear()
        while self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])
        task = self._start_task(self._scan_with_progress(token))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()

    def refresh(self) -> None:
        """Rescan the scope of the last scan, if there was one."""
        project = self._get_project()
        self.remove_files(lambda path: project.get_folder(path) not in project.folders)
        if self._client.scan_state == "partial":
            self._schedule_rescan(self.files)
        elif self._client.scan_state != "none":
            self._schedule_rescan(folder.root for folder in project.folders)

    def update_files(self, paths: set[Path]) -> None:
        # Only discovery from the root can tell whether `.gitignore` excludes a new file.
        if self._client.scan_state != "partial" and not paths <= self.files.keys():
            self.refresh()
        known_paths = paths & self.files.keys()
        self._deferred_paths |= {path for path in known_paths if path in self._open_files}
        self._schedule_rescan(known_paths - self._deferred_paths)

    def restore_diagnostics(self, path: Path) -> None:
        """Publish the on-disk results of `path` after its document is closed."""
        if path in self._deferred_paths:
            self._deferred_paths.remove(path)
            self.files.pop(path, None)
            self._schedule_rescan([path])
        elif path in self.files:
            self._client.publish_diagnostics(path.as_uri(), self.files[path].diagnostics)

    def remove_files(self, predicate: Callable[[Path], bool]) -> None:
        for path in list(filter(predicate, self.files)):
            if self.files.pop(path).diagnostics and path not in self._open_files:
                self._client.publish_diagnostics(path.as_uri(), [])
        self._client.schedule_update()

    def _schedule_rescan(self, paths: Iterable[Path] = ()) -> None:
        self._stale_paths.update(paths)
        if self._stale_paths and (self._task is None or self._task.done()):
            self._start_task(self._rescan_stale_paths())

    def _start_task(self, coroutine: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._task = self._client.spawn(coroutine)
        self._task.add_done_callback(lambda _: self._schedule_rescan())
        return self._task

    async def _rescan_stale_paths(self) -> None:
        await asyncio.sleep(_DEBOUNCE_SECONDS)
        paths, self._stale_paths = self._stale_paths, set()
        await self._run_scanner(paths, lambda finished_count, total_count: None)

    async def _scan_with_progress(self, token: types.ProgressToken | None) -> None:
        client = self._client
        client.scan_state = "running"
        client.schedule_update()
        try:
            async with show_progress(client, "Creak: scanning", token) as on_progress:
                roots = {folder.root for folder in self._get_project().folders}
                await self._run_scanner(roots, on_progress)
            client.scan_state = "complete"
        finally:
            if client.scan_state == "running":
                client.scan_state = "partial"
            client.schedule_update()
        if failure_count := sum(bool(file.error) for file in self.files.values()):
            message = f"Creak could not analyze {format_count(failure_count, 'path')}; see the log."
            client.show_message(message, types.MessageType.Warning)

    async def _run_scanner(self, paths: set[Path], on_progress: Callable[[int, int], None]) -> None:
        request = ScanRequest(
            folders=list(self._get_project().folders),
            paths=sorted(paths),
            position_encoding=self._client.position_encoding,
        )
        scanned_paths: set[Path] = set()
        pipe = asyncio.subprocess.PIPE
        # -P excludes the working directory from `sys.path`.
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", scanner.__name__, stdin=pipe, stdout=pipe,
            limit=_MAX_REPORT_BYTES,
        )  # fmt: skip
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(get_converter().unstructure(request)).encode())
            process.stdin.close()
            async for line in process.stdout:
                report = get_converter().structure(json.loads(line), ScanReport)
                if report.file:
                    self._store_result(report.file)
                    scanned_paths.add(report.file.path)
                    on_progress(len(scanned_paths), report.total_count)
                else:
                    self._client.report_error(CreakError(report.error))
                await asyncio.sleep(0)  # buffered reads do not yield to the event loop
            if status := await process.wait():
                raise CreakError(f"the scanner process exited with status {status}; see the log")
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        self.remove_files(lambda path: path not in scanned_paths and is_within(path, paths))

    def _store_result(self, file: ScannedFile) -> None:
        previous = self.files.get(file.path)
        self.files[file.path] = file
        if file.error:
            logging.warning("%s: %s", file.path, file.error)
        published = previous.diagnostics if previous else []
        if file.path not in self._open_files and file.diagnostics != published:
            self._client.publish_diagnostics(file.path.as_uri(), file.diagnostics)
        self._client.schedule_update()
