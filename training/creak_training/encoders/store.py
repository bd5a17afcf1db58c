"""Write and cache encoder directories."""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

from creak.encoding.spec import TOKENIZER_FILE, read_spec
from creak_training.util.disk_cache import DiskCache

_CHECKPOINT_PATH_FILE = "checkpoint.path"  # specific to this machine, so no bundle includes it


def get_or_build_encoder(
    cache_directory: Path, source: str, variant: str, build: Callable[[Path], None]
) -> Path:
    """Return the directory for `source` and `variant`, calling `build` on a cache miss."""
    digest = hashlib.sha256(f"{_get_source_key(source)} {variant}".encode()).hexdigest()[:12]
    name = f"{re.sub(r'[^A-Za-z0-9-]', '_', Path(source).name)}-{digest}"
    return DiskCache(cache_directory).get_or_build_directory(name, build)


def save_tokenizer(tokenizer: Tokenizer, directory: Path) -> None:
    """Save `tokenizer` without truncation or padding, which would hide an overflow."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.save(str(directory / TOKENIZER_FILE), pretty=False)


def save_checkpoint_path(source: str, directory: Path) -> None:
    """Record a local checkpoint's path, since the spec has only its base name."""
    if Path(source).is_dir():
        (directory / _CHECKPOINT_PATH_FILE).write_bytes(bytes(Path(source).resolve()))


def find_checkpoint(directory: Path) -> str | None:
    """Return the path or hub name of the encoder's checkpoint, or None if neither is recorded."""
    if (path_file := directory / _CHECKPOINT_PATH_FILE).is_file():
        return os.fsdecode(path_file.read_bytes())
    spec = read_spec(directory)
    return spec.checkpoint if spec.revision else None


def _get_source_key(source: str) -> object:
    """The key of a local checkpoint includes its files' sizes and modification times."""
    if not Path(source).is_dir():
        return source
    files = sorted(path for path in Path(source).resolve().iterdir() if path.is_file())
    return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
