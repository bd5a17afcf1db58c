"""Read the pre-commit framework's environment variables and configuration."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

_CONFIG_FILE = ".pre-commit-config.yaml"


class HookRange(NamedTuple):
    from_ref: str | None  # None in a push that contains a root commit
    to_ref: str
    is_push: bool


def get_hook_range() -> HookRange | None:
    """Return the commits of a push or of `pre-commit run --from-ref`, where nothing is staged."""
    if os.environ.get("PRE_COMMIT_CHECKOUT_TYPE"):
        return None  # post-checkout sets the same variables, and has nothing to check
    from_ref = os.environ.get("PRE_COMMIT_FROM_REF") or None
    local_ref = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if not from_ref and not local_ref:
        return None
    to_ref = os.environ.get("PRE_COMMIT_TO_REF") or local_ref or "HEAD"
    return HookRange(from_ref=from_ref, to_ref=to_ref, is_push=bool(local_ref))


def is_running() -> bool:
    return os.environ.get("PRE_COMMIT") == "1"


def passes_file_names(root: Path) -> bool:
    """Whether pre-commit names the files to check, so that no names mean no files."""
    hook = _find_hook(_load_config(root))
    return hook is not None and bool(hook.get("pass_filenames", True))


def select_files(root: Path, paths: Sequence[str]) -> list[str]:
    """Return those of `paths` that pre-commit would pass if they were checked out."""
    config = _load_config(root)
    hook = _find_hook(config)
    if hook is None:
        return [path for path in paths if not os.path.lexists(root / path)]
    return [path for path in paths if _is_included(config, path) and _is_included(hook, path)]


def _load_config(root: Path) -> Mapping[str, Any]:
    """Pre-commit has validated the file, unless it was started with another one."""
    import yaml  # a commit with Java files does not need it

    try:
        config = yaml.safe_load((root / _CONFIG_FILE).read_bytes())
    except (OSError, yaml.YAMLError):
        return {}
    return config if isinstance(config, dict) else {}


def _find_hook(config: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """Return the running hook's entry. Several entries are told apart by `args` and `stages`."""
    hook_range = get_hook_range()
    stage = "push" if hook_range and hook_range.is_push else "commit"
    command_line = "\0".join([*sys.argv, ""])

    def rank_hook(hook: Mapping[str, Any]) -> tuple[bool, bool, int]:
        arguments = hook.get("args", [])
        stages = hook.get("stages") or config.get("default_stages") or [stage]
        has_arguments = "\0".join(["", *arguments, ""]) in command_line
        return has_arguments, stage in stages or f"pre-{stage}" in stages, len(arguments)

    hooks = [
        hook
        for repository in config.get("repos", [])
        for hook in repository.get("hooks", [])
        if hook.get("id") == "creak" or "creak check --staged" in hook.get("entry", "")
    ]
    return max(hooks, key=rank_hook, default=None)


def _is_included(table: Mapping[str, Any], path: str) -> bool:
    is_excluded = re.search(table.get("exclude", "^$"), path)
    return bool(re.search(table.get("files", ""), path)) and not is_excluded
