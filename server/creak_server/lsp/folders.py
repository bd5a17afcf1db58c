"""The client's settings, which override `creak.toml` as command-line flags do."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from creak.api import CreakError, make_absolute

SECTION = "creak"


class Folder(NamedTuple):
    """A workspace folder and its client settings."""

    root: Path
    trusted: bool = True
    model: str = ""
    history: bool = True
    code_lens: bool = True

    def apply_section(self, section: Any) -> Self:
        """Return a copy with the values of the client's `creak` configuration section."""
        values = {}
        for key, name in (("model", "model"), ("history", "history"), ("codeLens", "code_lens")):
            default = self._field_defaults[name]
            value = section.get(key) if isinstance(section, dict) else None
            if value is not None and not isinstance(value, type(default)):
                expected = "true or false" if isinstance(default, bool) else "a directory path"
                raise CreakError(f"setting {SECTION}.{key} must be {expected}, got {value!r:.60}")
            values[name] = default if value is None else value
        return self._replace(**values)

    def get_overrides(self) -> dict[str, Any]:
        overrides: dict[str, Any] = {} if self.history else {"history": False}
        model = Path(self.model).expanduser()
        if self.model and (self.trusted or model.is_absolute()):
            overrides["model"] = make_absolute(self.root / model)
        elif not self.trusted:
            overrides["model"] = None  # overrides the workspace's creak.toml
        return overrides


def find_folder(folders: Iterable[Folder], path: Path) -> Folder | None:
    """Return the innermost of `folders`, which may be nested, that contains `path`."""
    ancestors = [folder for folder in folders if path.is_relative_to(folder.root)]
    return max(ancestors, key=lambda folder: len(folder.root.parts), default=None)
