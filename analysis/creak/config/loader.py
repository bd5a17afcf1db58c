"""Find, parse and validate the `creak.toml` that applies to a file."""

from collections.abc import Callable, Collection, Iterator, Mapping
from os.path import lexists
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import Meta, Struct, structs

from creak.config.settings import SETTINGS_FILE, RuleOptions, Settings, WorseSettings
from creak.core.source import read_bytes
from creak.util.errors import CreakError, SourceError
from creak.util.paths import GIT_ENTRY, AncestorFinder, make_absolute

OptionTypes = Mapping[str, type[RuleOptions]]  # by rule


class SettingsError(CreakError):
    """A `creak.toml` is unreadable or invalid."""


class Key(NamedTuple):
    field: structs.FieldInfo
    description: str
    expected: str  # the valid values, in words
    validators: list[Callable[[Any], object]]  # each raises on an invalid value of the right type


class SettingsLoader:
    """Loads the nearest `creak.toml` above a path, once per file.

    `overrides` are fields of `Settings` that take precedence. `default_root` is the project root
    of a path that has neither a repository nor a `creak.toml` above it.
    """

    def __init__(
        self, option_types: OptionTypes, overrides: Mapping[str, Any], default_root: Path
    ) -> None:
        self._option_types = option_types
        self._overrides = overrides
        self._default_root = default_root
        self._overlay: Mapping[Path, bytes | None] = {}
        self._find_settings_directory = AncestorFinder(SETTINGS_FILE)
        self._find_repository_root = AncestorFinder(GIT_ENTRY)
        self._settings: dict[tuple[Path | None, Path | None], Settings] = {}

    def with_overlay(self, overlay: Mapping[Path, bytes | None]) -> "SettingsLoader":
        """Return a loader that prefers `overlay` to the files on disk. None hides a file."""

        def file_exists(path: str) -> bool:
            return overlay[Path(path)] is not None if Path(path) in overlay else lexists(path)

        loader = SettingsLoader(self._option_types, self._overrides, self._default_root)
        loader._overlay = overlay
        loader._find_settings_directory = AncestorFinder(SETTINGS_FILE, file_exists)
        return loader

    def get_directory_settings(self, directory: Path) -> Settings:
        settings_directory = self._find_settings_directory(directory)
        repository_root = self._find_repository_root(directory)
        key = settings_directory, repository_root
        if key not in self._settings:
            settings = self._read_settings(settings_directory) if settings_directory else Settings()
            root = repository_root or settings_directory or self._default_root
            self._settings[key] = structs.replace(settings, project_root=root, **self._overrides)
        return self._settings[key]

    def _read_settings(self, directory: Path) -> Settings:
        path = directory / SETTINGS_FILE
        data = self._overlay.get(path)
        try:
            data = read_bytes(path) if data is None else data
            return parse_settings(data, path, self._option_types)
        except (SourceError, SettingsError) as error:
            raise SettingsError(f"{path}: {error}") from error


def parse_settings(data: bytes, source: Path, option_types: OptionTypes) -> Settings:
    import tomllib

    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise SettingsError("not UTF-8 text; save it as UTF-8")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"not valid TOML: {error}") from error

    rules = _require_table(table.pop("rules", {}), "rules")
    worse = _require_table(table.pop("worse", {}), "worse")
    values = _convert_table(Settings, table, "", subtables=("rules", "worse"))
    if "model" in values:
        values["model"] = make_absolute(source.parent / values["model"])
    for rule, options in rules.items():
        if rule not in option_types:
            raise _create_unknown_key_error("rules.", rule, option_types)
        options, option_type = _require_table(options, f"rules.{rule}"), option_types[rule]
        rules[rule] = option_type(**_convert_table(option_type, options, f"rules.{rule}."))
    return Settings(**values, rules=rules, worse=_parse_worse_table(worse), source=source)


def _parse_worse_table(table: Mapping[str, Any]) -> WorseSettings:
    worse = WorseSettings(**_convert_table(WorseSettings, table, "worse."))
    if "added-statements" in table:
        return worse
    # The default must not override a stricter limit, such as `statements = 2`.
    lowest_limit = min(worse.added_statements, worse.statements, worse.class_statements)
    return structs.replace(worse, added_statements=lowest_limit)


def list_keys(schema: type[Struct]) -> dict[str, Key]:
    """Return the keys of a settings type, by their spelling in `creak.toml`."""
    keys = {}
    for field in structs.fields(schema):
        parts = list(_flatten_type(field.type))
        metas = [part for part in parts if isinstance(part, Meta)]
        if description := next((meta.description for meta in metas if meta.description), None):
            choices = ", ".join(f'"{part}"' for part in parts if isinstance(part, str))
            keys[field.name.replace("_", "-")] = Key(
                field=field,
                description=description,
                expected=next((meta.title for meta in metas if meta.title), f"one of {choices}"),
                validators=[meta.extra["validate"] for meta in metas if meta.extra],
            )
    return keys


def _flatten_type(annotation: object) -> Iterator[object]:
    """Yield the metadata and the literal values in `annotation`."""
    for argument in get_args(annotation):
        if get_origin(annotation) is Literal or isinstance(argument, Meta):
            yield argument
        yield from _flatten_type(argument)


def _convert_table(
    schema: type[Struct], table: Mapping[str, Any], prefix: str, subtables: Collection[str] = ()
) -> dict[str, Any]:
    keys, values = list_keys(schema), {}
    for name, value in table.items():
        if name not in keys:
            raise _create_unknown_key_error(prefix, name, [*keys, *subtables])
        if "\ufffd" in str(value):  # harmless in a comment, but as a pattern it matches no file
            raise SettingsError(f"{prefix}{name} is not valid UTF-8; save the file as UTF-8")
        field, _, expected, validators = keys[name]
        try:
            values[field.name] = msgspec.convert(value, field.type, dec_hook=_convert_path)
            for validate in validators:
                validate(values[field.name])
        except (ValueError, LookupError) as error:
            raise SettingsError(f"{prefix}{name} must be {expected}, not {value!r:.60}") from error
    return values


def _convert_path(_: type, value: Any) -> Path:
    if "\0" in value:
        raise ValueError("a path cannot contain NUL")
    return Path(value)


def _require_table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        hint = "; to disable a rule, set enabled = false in it" if "." in name else ""
        raise SettingsError(f"{name} must be a table, written [{name}]{hint}")
    return value


def _create_unknown_key_error(prefix: str, key: str, valid_keys: Collection[str]) -> SettingsError:
    from difflib import get_close_matches

    [closest_key] = get_close_matches(key[:100], valid_keys, n=1, cutoff=0)
    hint = f"did you mean {prefix + closest_key!r}?"
    if key in list_keys(Settings):  # TOML puts a line appended to the file into the last table
        hint = f"move {key!r} above the first [table]"
    return SettingsError(f"unknown key {prefix + key!r:.100}; {hint}")
