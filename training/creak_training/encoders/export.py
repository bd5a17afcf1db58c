"""Export a transformer to a cached encoder directory. Torch is imported only on a cache miss."""

from pathlib import Path

from creak.encoding.spec import Pooling
from creak_training.encoders.presets import resolve_preset
from creak_training.encoders.store import get_or_build_encoder, save_checkpoint_path

_CACHE_VERSION = 3  # increment when an export produces different files


def get_exported_encoder(
    name: str, cache_directory: Path, quantize: bool = False, pooling: Pooling | None = None
) -> Path:
    """Return the encoder directory for `name`: a preset, hub name or checkpoint directory."""
    preset = resolve_preset(name, pooling)

    def build_encoder(directory: Path) -> None:
        from creak_training.encoders.checkpoints import load_checkpoint
        from creak_training.encoders.conversion import convert_checkpoint

        convert_checkpoint(load_checkpoint(*preset), directory, quantize)
        save_checkpoint_path(preset.checkpoint, directory)

    variant = f"{_CACHE_VERSION} {preset.pooling} {quantize}"
    return get_or_build_encoder(cache_directory, preset.checkpoint, variant, build_encoder)
