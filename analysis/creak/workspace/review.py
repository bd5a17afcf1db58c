"""Analyze both sides of a change with the same settings, bundle and history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from creak.config.loader import SettingsLoader
from creak.core.results import Detail, FileResult, Finding
from creak.core.source import read_bytes
from creak.diff.change_set import BaseDiff, ChangeSet, read_settings_files
from creak.diff.regressions import Comparison, FileVersion, compare_versions, find_regression
from creak.diff.unit_history import UnitHistory
from creak.history.provider import HistoryProvider
from creak.matching.renames import find_renames
from creak.util.errors import SourceError
from creak.util.paths import get_display_path
from creak.workspace.batch import BatchRunner
from creak.workspace.source_file import SourceFile

ProgressWrapper = Callable[[Iterable[Any], int], Iterable[Any]]  # takes the items and their count
_Version = tuple[str, SourceFile]  # with its path from the repository root


class ChangeReview(NamedTuple):
    files: Sequence[SourceFile] = ()  # the changed files that still exist
    results: Sequence[FileResult] = ()  # with only the findings that are new or worse
    improved_count: int = 0


class Reviewer:
    def __init__(
        self,
        change_set: ChangeSet,
        loader: SettingsLoader,
        runner: BatchRunner,
        histories: HistoryProvider,
        show_progress: ProgressWrapper | None,
    ) -> None:
        if change_set.head:
            overlay = read_settings_files(change_set.repository, change_set.head)
            loader = loader.with_overlay(overlay)
            histories = HistoryProvider(runner.cache_directory, change_set.head)
        self._change_set, self._root = change_set, change_set.repository.root
        self._loader, self._runner, self._histories = loader, runner, histories
        self._show_progress = show_progress or (lambda items, _: items)

    def review_paths(self, paths: Sequence[Path] | None) -> ChangeReview:
        """Report on the files at or below `paths`. Their units may come from any changed file.

        For a merge, only regressions against every parent are reported.
        """
        # An invalid bundle is an error even with nothing to check.
        self._runner.get_bundle(self._loader.get_directory_settings(self._root))
        diffs = self._change_set.diffs
        (results, comparison), *others = map(self._analyze_diff, diffs)
        comparisons = [comparison, *(other for _, other in others)]
        source_files = map(self._create_source_file, diffs[0].before | diffs[0].after)
        files = {file.display_path: file for file in source_files}
        selected_paths = {self._root} if paths is None else set(paths)
        selected_names = {
            name
            for name, file in files.items()
            if not selected_paths.isdisjoint((file.path, *file.path.parents))
        }

        history = UnitHistory(self._change_set.repository)
        regressions: dict[str, list[Finding]] = defaultdict(list)
        for key, change in comparison.changes.items():
            changes = [other.changes[key] for other in comparisons if key in other.changes]
            is_relevant = change.finding.path in selected_names and len(changes) == len(comparisons)
            if is_relevant and (finding := find_regression(changes, history)):
                regressions[finding.path].append(finding)

        improved = comparison.improved
        for other in comparisons[1:]:
            keys = {(finding.symbol, finding.rule) for finding in other.improved}
            improved = [finding for finding in improved if (finding.symbol, finding.rule) in keys]

        results = [
            structs.replace(result, findings=tuple(regressions[result.path]), units=())
            for result in results
            if result.path in selected_names
        ]
        return ChangeReview(
            files=[files[result.path] for result in results],
            results=results,
            improved_count=sum(finding.path in selected_names for finding in improved),
        )

    def _analyze_diff(self, diff: BaseDiff) -> tuple[list[FileResult], Comparison]:
        """Return the results of the new versions, and their comparison with the old ones."""
        old_versions, new_versions = self._list_versions(diff)
        inputs = old_versions + new_versions
        files = [file for _, file in inputs]
        before, after = dict[str, FileVersion](), dict[str, FileVersion]()
        with closing(self._runner.analyze_files(files, Detail.INDEXED, self._histories)) as outputs:
            for index, result, units in sorted(self._show_progress(outputs, len(files))):
                path, file = inputs[index]
                (before if index < len(old_versions) else after)[result.path] = FileVersion(
                    repository_path=path, settings=file.settings, result=result, units=units
                )
        results = [version.result for version in after.values()]
        return results, compare_versions(diff.base, before, after)

    def _list_versions(self, diff: BaseDiff) -> tuple[list[_Version], list[_Version]]:
        """Return the old and the new versions. Both versions of a renamed file get its new path."""
        files = {path: self._create_source_file(path) for path in (*diff.before, *diff.after)}
        excluded = {path for path, file in files.items() if file.settings.is_excluded(file.path)}
        skipped = excluded & diff.after.keys()  # an excluded deletion may be a rename's source
        before = {path: data for path, data in diff.before.items() if path not in skipped}
        after = {path: data for path, data in diff.after.items() if path not in excluded}
        for path in [path for path, data in after.items() if data is None]:
            with suppress(SourceError):  # the analysis reports it
                after[path] = read_bytes(files[path].path)
        renames = find_renames(
            {path: data for path, data in before.items() if path not in after},
            {path: data for path, data in after.items() if path not in before and data is not None},
        )

        old_versions, new_versions = [], []
        for path, new_data in after.items():
            file, old_path = files[path], renames.get(path, path)
            old_data = before.pop(old_path, None)
            if old_path == path and old_data is not None and old_data == new_data:
                continue  # git lists a file whose modification time alone has changed
            is_renamed = old_path != path and file.settings.history
            if is_renamed and not isinstance(self._histories.get_digest(file.path), bytes):
                file = structs.replace(file, history_path=files[old_path].path)
            new_versions.append((path, structs.replace(file, contents=new_data)))
            if old_data is not None:
                old_versions.append((old_path, structs.replace(file, contents=old_data)))
        for path, data in before.items():
            if path not in excluded:
                old_versions.append((path, structs.replace(files[path], contents=data)))
        return old_versions, new_versions

    def _create_source_file(self, repository_path: str) -> SourceFile:
        path = self._root / repository_path
        settings = self._loader.get_directory_settings(path.parent)
        return SourceFile(path=path, display_path=get_display_path(path), settings=settings)
