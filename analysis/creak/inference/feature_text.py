"""Format a feature's value for a message."""

import re

_MEASURE_PREFIXES = ("complexity", "cohesion", "nesting", "share", "lack", "cognitive")
_FLAG_PREFIXES = ("a ", "an ", "abstract", "documented", "deprecated")
_PLURAL_SUFFIX = re.compile(r"(?:(?<=ss)es|(?<!s)s)\b")


def format_comparison(label: str, value: float, typical: float) -> str:
    """Return, for example, "252 lines of code (typical: 43)" or "an enum"."""
    if label.startswith(_FLAG_PREFIXES) or label.removesuffix(" in its class") == "public":
        return label if value else f"not {label}"
    if label.startswith(_MEASURE_PREFIXES):
        text = f"{label} {_format_number(value)}"
    elif value == 1:
        text = "1 " + _PLURAL_SUFFIX.sub("", label.replace("getters and", "getter or"), count=1)
    else:
        text = f"{_format_number(value)} {label}"
    return f"{text} (typical: {_format_number(typical)})"


def _format_number(value: float) -> str:
    return f"{round(value):,}" if value >= 10 else f"{round(value, 2):g}"
