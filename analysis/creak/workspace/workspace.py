"""The entry point of analysis for every front end."""

import copy
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from creak.config.loader import SettingsLoader
from creak.config.settings import SETTINGS_FILE, Settings
from creak.config.writer import disable_rule
from creak.core.file_history import HISTORY_DISABLED, FileHistory, HistoryUnavailable
from creak.core.method_history import MethodHistory
from creak.core.results import Detail, FileResult
from creak.core.source import decode_source
from creak.history.provider import HistoryProvider
from creak.inference.bundle import DEFAULT_DIRECTORY, Bundle
from creak.rules.registry import OPTION_TYPES
from creak.util.errors import SourceError, wrap_source_errors
from creak.util.paths import make_absolute
from creak.util.sqlite_cache import get_cache_directory
from creak.workspace.batch import BatchRunner
from creak.workspace.discovery import Discovery, discover_files
from creak.workspace.source_file import SourceFile

if TYPE_CHECKING:  # imported on use, since a cached check needs none of them
    from creak.diff.change_set import ChangeSet
    from creak.engine.analysis import FileAnalysis
    from creak.history.method_log import MethodLog
    from creak.java.syntax import Syntax
    from creak.workspace.review import ChangeReview, ProgressWrapper


class Workspace:
    """Owns the settings, bundles, git histories and caches, and reads each once.

    `root` is the project root of files that have no repository or `creak.toml` above them; it
    defaults to the working directory. `overrides` are fields of `Settings` that take precedence.
    """

    def __init__(
        self,
        root: Path | None = None,
        overrides: Mapping[str, Any] | None = None,
        *,
        use_cache: bool = True,
        max_workers: int | None = None,
    ) -> None:
        self._runner = BatchRunner(get_cache_directory() if use_cache else None, max_workers)
        self._histories = HistoryProvider(self._runner.cache_directory)
        self._reset_settings(make_absolute(root or "."), overrides or {})

    def with_root(self, root: Path, overrides: Mapping[str, Any]) -> Self:
        """Return a workspace with its own settings, which shares the bundles and histories."""
        workspace = copy.copy(self)
        workspace._reset_settings(make_absolute(root), overrides)
        return workspace

    def get_settings(self, path: Path) -> Settings:
        """Return the settings of the file at `path`, which need not exist."""
        return self._settings_loader.get_directory_settings(make_absolute(path).parent)

    def get_bundle(self, settings: Settings) -> Bundle:
        return self._runner.get_bundle(settings)

    def get_history(self, path: Path) -> FileHistory | HistoryUnavailable:
        if not self.get_settings(path).history:
            return HISTORY_DISABLED
        return self._histories.get_history(make_absolute(path))

    def read_method_history(
        self,
        analysis: "FileAnalysis",
        index: int,
        check_cancelled: Callable[[], None] | None = None,
    ) -> MethodHistory | HistoryUnavailable | None:
        """Read the commits that changed `analysis.units[index]`. Calls must not overlap.

        Returns None for a class, with `history` disabled, and without a repository that has
        commits and is not shallow. `check_cancelled` is called between commits, and may raise.
        """
        units, settings = [scored.unit for scored in analysis.units], analysis.settings
        if not (settings.history and analysis.syntax and units[index].kind == "method"):
            return None
        path, parsed = make_absolute(analysis.path), (analysis.syntax, units)
        return self._method_log.read_history(
            path, parsed, index, settings.encoding, check_cancelled
        )

    def read_committed_text(self, path: Path) -> str | None:
        """Return the text of `path` at HEAD, if it is committed and `history` is enabled."""
        settings = self.get_settings(path)
        blob = self._histories.read_committed(make_absolute(path)) if settings.history else None
        with suppress(SourceError):
            return None if blob is None else decode_source(blob, settings.encoding)
        return None

    def discover_files(self, paths: Sequence[Path]) -> Discovery:
        return discover_files(paths, self._settings_loader)

    def check_files(
        self, files: Sequence[SourceFile], detail: Detail = Detail.SUMMARY
    ) -> Generator[FileResult, None, None]:
        """Yield a result for each file, in any order. Closing the generator stops the workers."""
        with closing(self._runner.analyze_files(files, detail, self._histories)) as outputs:
            yield from (result for _, result, _ in outputs)

    def analyze_text(
        self,
        path: Path,
        text: "str | Syntax",
        *,
        history: FileHistory | HistoryUnavailable | None = None,
        use_transformer: bool = True,
        check_cancelled: Callable[[], None] | None = None,
    ) -> "FileAnalysis":
        """Analyze `text` as the contents of `path`, with every score and related location.

        `history` defaults to `get_history(path)`. `check_cancelled` is called while a transformer
        encoder runs, and may raise. Raises SourceError if `text` exceeds an input limit.
        """
        from creak.engine.analyzer import analyze_source
        from creak.inference.models import load_models

        settings, history = self.get_settings(path), history or self.get_history(path)
        models = load_models(self.get_bundle(settings), self._runner.cache_directory is not None)
        with wrap_source_errors():
            return analyze_source(
                path.as_posix(),
                text,
                settings=settings,
                models=models,
                history=history if isinstance(history, FileHistory) else None,
                use_transformer=use_transformer,
                check_cancelled=check_cancelled,
            )

    def review_change(
        self,
        change_set: "ChangeSet",
        paths: Sequence[Path] | None = None,
        show_progress: "ProgressWrapper | None" = None,
    ) -> "ChangeReview":
        """Return the findings that `change_set` adds or worsens under `paths` (default: all)."""
        from creak.workspace.review import Reviewer

        loader, runner, histories = self._settings_loader, self._runner, self._histories
        return Reviewer(change_set, loader, runner, histories, show_progress).review_paths(paths)

    def disable_rule(self, settings_path: Path, text: str, rule: str) -> str:
        """Return `text`, the contents of a `creak.toml`, with `rule` disabled. Writes no file."""
        return disable_rule(text, rule, settings_path, OPTION_TYPES)

    def invalidate_paths(self, paths: Iterable[Path]) -> None:
        """Discard the settings and bundles that were read from `paths`, and re-read each HEAD."""
        changed_paths = set(map(make_absolute, paths))
        if any(path.name == SETTINGS_FILE for path in changed_paths):
            self._reset_settings(self._root, self._overrides)
        directories = changed_paths | {path.parent for path in changed_paths}
        for model in list(self._runner.bundles):
            if (model or DEFAULT_DIRECTORY) in directories:
                self._runner.bundles.pop(model, None)
        self._histories.refresh()

    @cached_property
    def _method_log(self) -> "MethodLog":
        from creak.history.method_log import MethodLog

        return MethodLog()

    def _reset_settings(self, root: Path, overrides: Mapping[str, Any]) -> None:
        self._root, self._overrides = root, overrides
        self._settings_loader = SettingsLoader(OPTION_TYPES, overrides, root)
