"""The scanner subprocess, which keeps a workspace scan from delaying the server's analysis.

It reads one `ScanRequest` as JSON, and writes one `ScanReport` per line.
"""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from cattrs import Converter
from lsprotocol import converters, types

from creak.api import (
    CreakError,
    Detail,
    FileResult,
    SourceError,
    SourceFile,
    Workspace,
    make_absolute,
    raise_gc_threshold,
    read_source,
)
from creak_server.lsp.diagnostics import build_diagnostic
from creak_server.lsp.folders import Folder, find_folder
from creak_server.lsp.ranking import RiskyClass, list_risky_classes
from creak_server.text.source_text import SourceText

_NICENESS = 10


@dataclass(frozen=True, kw_only=True)
class ScanRequest:
    folders: list[Folder]
    paths: list[Path]  # directories or files inside `folders`
    position_encoding: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ScannedFile:
    path: Path  # may be an unreadable directory
    diagnostics: list[types.Diagnostic] = field(default_factory=list)
    classes: list[RiskyClass] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ScanReport:
    total_count: int = 0
    file: ScannedFile | None = None
    error: str | None = None  # affects a whole folder or scan


@cache
def get_converter() -> Converter:
    return converters.get_converter()


def scan_files(request: ScanRequest) -> Iterator[ScanReport]:
    workspace = Workspace()
    files: dict[str, SourceFile] = {}
    unreadable: list[ScannedFile] = []
    get_folder = partial(find_folder, request.folders)
    for folder in request.folders:
        paths = [path for path in request.paths if get_folder(path) == folder]
        folder_workspace = workspace.with_root(folder.root, folder.get_overrides())
        try:
            discovered, unchecked = folder_workspace.discover_files(paths)
            for file in discovered:
                workspace.get_bundle(file.settings)
        except CreakError as error:  # the other folders can still be scanned
            yield ScanReport(error=str(error))
            continue
        files |= {file.display_path: file for file in discovered if get_folder(file.path) == folder}
        for problem in (problem for result in unchecked for problem in result.problems):
            path = make_absolute(problem.path)
            if not problem.fatal:
                logging.warning("%s: %s", path, problem.message)
            elif get_folder(path) == folder:
                unreadable.append(ScannedFile(path=path, error=problem.message))
    total_count = len(unreadable) + len(files)
    yield from (ScanReport(total_count=total_count, file=file) for file in unreadable)
    with closing(workspace.check_files(list(files.values()), Detail.RELATED)) as results:
        for result in results:
            scanned = _convert_result(files[result.path], result, request.position_encoding)
            yield ScanReport(total_count=total_count, file=scanned)


def _convert_result(file: SourceFile, result: FileResult, position_encoding: str) -> ScannedFile:
    try:
        source = read_source(file.path, file.settings.encoding)
    except SourceError as error:
        return ScannedFile(path=file.path, error=str(error))
    uri, text = file.path.as_uri(), SourceText(source.removeprefix("\ufeff"), position_encoding)
    diagnostics = (build_diagnostic(finding, uri, text.locate_span) for finding in result.findings)
    return ScannedFile(
        path=file.path,
        diagnostics=list(filter(None, diagnostics)),
        classes=list_risky_classes(uri, result, text.locate_span),
        error=next((problem.message for problem in result.problems if problem.fatal), None),
    )


def main() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    raise_gc_threshold()
    try:
        for report in scan_files(get_converter().structure(json.load(sys.stdin), ScanRequest)):
            print(json.dumps(get_converter().unstructure(report)), flush=True)
    except CreakError as error:
        print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    main()
