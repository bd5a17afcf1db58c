"""Disable a rule in the text of a `creak.toml`, preserving its comments and formatting."""

from pathlib import Path

from creak.config.loader import OptionTypes, SettingsError, parse_settings
from creak.util.errors import CreakError

_BOM = "\ufeff"


def disable_rule(text: str, rule: str, path: Path, option_types: OptionTypes) -> str:
    """Return `text`, the contents of `path`, with `rule` disabled. No file is accessed."""
    try:
        parse_settings(text.encode(), path, option_types)
        edited = _set_enabled_false(text, rule)
        parse_settings(edited.encode(), path, option_types)
    except (SettingsError, ValueError) as error:
        raise CreakError(f"cannot disable {rule} in {path}: {error}") from error
    return edited


def _set_enabled_false(text: str, rule: str) -> str:
    import tomlkit
    from tomlkit.items import InlineTable

    newline = next((end for end in ("\r\n", "\r") if end in text), "\n")
    document = tomlkit.parse(text.removeprefix(_BOM).replace(newline, "\n"))
    rules = document.get("rules")
    if rules is not None and rule in rules:
        rules[rule]["enabled"] = False
        edited = tomlkit.dumps(document)
    elif isinstance(rules, InlineTable):
        rules[rule] = {"enabled": False}
        edited = tomlkit.dumps(document)
    else:
        edited = f"{tomlkit.dumps(document).rstrip()}\n\n[rules.{rule}]\nenabled = false\n"
        edited = edited.lstrip("\n")
    return _BOM * text.startswith(_BOM) + edited.replace("\n", newline)
