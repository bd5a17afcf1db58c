"""Write a bundle atomically."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from creak.api import CreakError
from creak.encoding.spec import ENCODER_FILES, read_spec
from creak.inference.bundle import Bundle, hash_file, open_bundle
from creak.inference.features import DEFINITIONS
from creak.inference.manifest import CARD_FILE, MANIFEST_FILE, Head, Manifest
from creak_training.encoders.vectors import Encoding
from creak_training.evaluation.sections import Section
from creak_training.export.heads import ExportedHead
from creak_training.export.model_card import PLOT_FILE, write_card
from creak_training.util.staging import stage_directory

_FIXED_FILES = {MANIFEST_FILE, CARD_FILE, PLOT_FILE, *ENCODER_FILES}
_GRAPH_FILE = re.compile(r".+\.(metrics|early|late)\.onnx")


def check_destination(directory: Path) -> None:
    """Raise if replacing `directory` would delete files that do not belong to a bundle."""
    if not directory.exists():
        return
    if not directory.is_dir():
        raise CreakError(f"{directory} is a file, but a bundle must be a directory")
    names = sorted(path.name for path in directory.iterdir())
    is_bundle = MANIFEST_FILE in names and any(map(_GRAPH_FILE.fullmatch, names))
    for name in names:
        if not (is_bundle and (name in _FIXED_FILES or _GRAPH_FILE.fullmatch(name))):
            raise CreakError(f"{directory / name} is not a bundle file: choose an empty directory")


def copy_head(bundle: Bundle, head: Head) -> ExportedHead:
    """Copy `head` from `bundle`, for a new bundle with the same encoding."""
    return ExportedHead(head, {file: (bundle.directory / file).read_bytes() for file in head.files})


def write_bundle(
    directory: Path,
    name: str,
    encoding: Encoding,
    heads: Sequence[ExportedHead],
    provenance: Mapping[str, Any],
    evaluation: Mapping[str, Section],
) -> Bundle:
    """Write the graphs, manifest and card. `evaluation` is keyed by head name."""
    directory = directory.resolve()
    check_destination(directory)
    with stage_directory(directory, replace=True) as staged:
        for file in ENCODER_FILES:
            shutil.copyfile(encoding.directory / file, staged / file)
        for exported in heads:
            for file, graph in exported.graphs.items():
                (staged / file).write_bytes(graph)
        spec = read_spec(staged)
        manifest = Manifest(
            name=name,
            definitions=DEFINITIONS,
            token_budget=spec.budget,
            strategy=encoding.strategy,
            attention=encoding.attention,
            heads=tuple(exported.head for exported in heads),
            files={path.name: hash_file(path) for path in sorted(staged.iterdir())},
            provenance=provenance,
            evaluation={key: asdict(section) for key, section in evaluation.items()},
        )
        (staged / MANIFEST_FILE).write_bytes(manifest.to_json().encode())
        write_card(staged, manifest, spec)
        open_bundle(staged)
    return open_bundle(directory)
