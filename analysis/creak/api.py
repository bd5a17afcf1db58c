"""Creak's Python interface. The server and training use it; start from `Workspace`."""

from creak.config.settings import SETTINGS_FILE, Settings
from creak.config.test_paths import is_test_path
from creak.core.edits import TextEdit
from creak.core.file_history import FileHistory, HistoryUnavailable
from creak.core.method_history import MethodChange, MethodHistory
from creak.core.results import Detail, FileResult, Finding, Problem, RelatedLocation, UnitResult
from creak.core.rule_id import RuleId
from creak.core.source import JAVA_SUFFIX, decode_source, read_bytes, read_source
from creak.core.symbol import Symbol
from creak.core.token_coverage import GRADES, TokenCoverage
from creak.core.units import Kind, Span, Unit
from creak.diff.change_set import (
    ChangeSet,
    read_commit_changes,
    read_staged_changes,
    read_working_tree_changes,
)
from creak.engine.analysis import FileAnalysis
from creak.git.log import read_commit_messages
from creak.git.mainline import list_first_parent_times
from creak.git.patches import FilePatch, Hunk, read_patches
from creak.git.repository import GitError, Repository
from creak.history.features import FEATURES, HISTORY_VERSION, HistoryFeatureExtractor
from creak.history.log import Commit, read_commits
from creak.history.subjects import has_issue_reference
from creak.history.timeline import Timeline
from creak.ide.baseline import Baseline, create_baseline
from creak.ide.code_lens import list_lens_titles
from creak.ide.hover import Explanation, describe_model, explain_unit
from creak.ide.rule_docs import render_rule_page
from creak.inference.bundle import DEFAULT_DIRECTORY, Bundle
from creak.java.masking import mask_source
from creak.java.metrics import DEFINITIONS_VERSION, METRICS
from creak.java.parsed_file import ParsedFile, parse_file
from creak.java.syntax import Syntax, parse_syntax
from creak.refactoring.suppress_warning import create_suppression_edits
from creak.rules.registry import RULES
from creak.util.atomic_write import open_atomically, write_atomically
from creak.util.errors import CreakError, SourceError, wrap_source_errors
from creak.util.paths import GIT_ENTRY, make_absolute
from creak.util.runtime import raise_gc_threshold
from creak.util.sqlite_cache import get_cache_directory
from creak.util.text import collapse_whitespace, escape_csv_formula, escape_markdown, format_count
from creak.workspace.discovery import Discovery
from creak.workspace.review import ChangeReview
from creak.workspace.source_file import SourceFile
from creak.workspace.workspace import Workspace

__all__ = [
    "DEFAULT_DIRECTORY",
    "DEFINITIONS_VERSION",
    "FEATURES",
    "GIT_ENTRY",
    "GRADES",
    "HISTORY_VERSION",
    "JAVA_SUFFIX",
    "METRICS",
    "RULES",
    "SETTINGS_FILE",
    "Baseline",
    "Bundle",
    "ChangeReview",
    "ChangeSet",
    "Commit",
    "CreakError",
    "Detail",
    "Discovery",
    "Explanation",
    "FileAnalysis",
    "FileHistory",
    "FilePatch",
    "FileResult",
    "Finding",
    "GitError",
    "HistoryFeatureExtractor",
    "HistoryUnavailable",
    "Hunk",
    "Kind",
    "MethodChange",
    "MethodHistory",
    "ParsedFile",
    "Problem",
    "RelatedLocation",
    "Repository",
    "RuleId",
    "Settings",
    "SourceError",
    "SourceFile",
    "Span",
    "Symbol",
    "Syntax",
    "TextEdit",
    "Timeline",
    "TokenCoverage",
    "Unit",
    "UnitResult",
    "Workspace",
    "collapse_whitespace",
    "create_baseline",
    "create_suppression_edits",
    "decode_source",
    "describe_model",
    "escape_csv_formula",
    "escape_markdown",
    "explain_unit",
    "format_count",
    "get_cache_directory",
    "has_issue_reference",
    "is_test_path",
    "list_first_parent_times",
    "list_lens_titles",
    "make_absolute",
    "mask_source",
    "open_atomically",
    "parse_file",
    "parse_syntax",
    "raise_gc_threshold",
    "read_bytes",
    "read_commit_changes",
    "read_commit_messages",
    "read_commits",
    "read_patches",
    "read_source",
    "read_staged_changes",
    "read_working_tree_changes",
    "render_rule_page",
    "wrap_source_errors",
    "write_atomically",
]
