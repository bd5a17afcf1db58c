"""Checkpoint aliases and their pooling modes."""

from typing import NamedTuple

from creak.encoding.spec import Pooling


class Preset(NamedTuple):
    checkpoint: str
    pooling: Pooling


PRESETS = {
    "codebert": Preset("microsoft/codebert-base", "cls"),
    "graphcodebert": Preset("microsoft/graphcodebert-base", "cls"),
    "codet5": Preset("Salesforce/codet5-base", "mean"),
    "minilm": Preset("sentence-transformers/all-MiniLM-L6-v2", "mean"),
}


def resolve_preset(name: str, pooling: Pooling | None = None) -> Preset:
    """Look up `name` as an alias or hub name. Other checkpoints default to mean pooling."""
    for alias, preset in PRESETS.items():
        if name.lower() in (alias, preset.checkpoint.lower()):
            return Preset(preset.checkpoint, pooling or preset.pooling)
    return Preset(name, pooling or "mean")
