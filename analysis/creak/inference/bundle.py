"""Open a bundle directory, and validate it against its manifest and the available features."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec import ValidationError

import creak_models
from creak.core.rule_id import RuleId
from creak.core.units import Kind
from creak.encoding.spec import ENCODER_FILES, TOKENIZER_FILE, EncoderSpec, read_spec
from creak.inference.features import HISTORY, get_feature_definitions
from creak.inference.manifest import MANIFEST_FILE, Head, Manifest
from creak.util.errors import CreakError

DEFAULT_DIRECTORY = Path(creak_models.__file__).parent / "default"
SCORED_RULES: dict[Kind, tuple[str, ...]] = {
    "class": (RuleId.DEFECT_RISK, RuleId.GOD_CLASS, RuleId.DATA_CLASS),
    "method": (RuleId.DEFECT_RISK, RuleId.LONG_METHOD, RuleId.FEATURE_ENVY),
}


class BundleError(CreakError):
    def __init__(self, directory: Path, reason: str) -> None:
        super().__init__(directory, reason)

    def __str__(self) -> str:
        return "cannot use the model bundle {}: {}".format(*self.args)


@dataclass(frozen=True)
class Bundle:
    directory: Path
    manifest: Manifest = field(compare=False)
    fingerprint: str  # SHA-256 of the manifest, which contains every other file's hash

    @property
    def tokenizer_path(self) -> Path:
        return self.directory / TOKENIZER_FILE

    def get_head(self, rule: str, kind: Kind, with_history: bool) -> Head:
        """Return the head for `rule` and `kind`: the code-only one if none reads history."""
        return self._heads.get((rule, kind, with_history)) or self._heads[rule, kind, False]

    @cached_property
    def rules_with_history(self) -> set[str]:
        return {head.rule for head in self.manifest.heads if head.with_history}

    @cached_property
    def _heads(self) -> dict[tuple[str, Kind, bool], Head]:
        return {(head.rule, head.kind, head.with_history): head for head in self.manifest.heads}


def open_bundle(directory: Path | None = None) -> Bundle:
    """Open the bundle in `directory`, or the default bundle. No model is loaded."""
    directory = directory or DEFAULT_DIRECTORY
    if not directory.is_dir():
        raise BundleError(directory, "no such directory")
    try:
        contents = _require_file(directory, MANIFEST_FILE).read_bytes()
        manifest = Manifest.from_json(contents)
        _validate_heads(manifest)
        for name, digest in manifest.files.items():
            if hash_file(_require_file(directory, name)) != digest:
                raise BundleError(directory, f"{name} is damaged: SHA-256 mismatch")
        if any(head.fusion for head in manifest.heads):
            _validate_attention(manifest, read_spec(directory))
    except (ValueError, ValidationError, OverflowError, RecursionError) as error:
        raise BundleError(directory, f"{MANIFEST_FILE}: {error}") from error
    except OSError as error:
        raise BundleError(directory, f"{error.filename}: {error.strerror}") from error
    return Bundle(directory, manifest, hashlib.sha256(contents).hexdigest())


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _require_file(directory: Path, name: str) -> Path:
    path = directory / name
    if path.name != name or not path.is_file():
        raise BundleError(directory, f"it has no file named {name}")
    return path


def _validate_attention(manifest: Manifest, encoder: EncoderSpec) -> None:
    length = len(manifest.attention or ())
    uses_attention = encoder.kind == "transformer" and manifest.strategy == "chunk-attention"
    if uses_attention and length != encoder.dimensions:
        raise ValueError(f"attention must have {encoder.dimensions} values, got {length}")


def _validate_heads(manifest: Manifest) -> None:
    for head in manifest.heads:
        for feature in head.features:
            is_available = head.with_history or not feature.startswith(HISTORY)
            if feature not in get_feature_definitions(head.kind) or not is_available:
                raise ValueError(f"head {head.name}: cannot compute the feature {feature}")
        if head.fusion and not manifest.files.keys() >= set(ENCODER_FILES):
            raise ValueError(f"head {head.name}: fusion requires {', '.join(ENCODER_FILES)}")
    code_only_heads = {(head.rule, head.kind) for head in manifest.heads if not head.with_history}
    for kind, rules in SCORED_RULES.items():
        for rule in rules:
            if (rule, kind) not in code_only_heads:
                raise ValueError(f"there is no {rule} head for a {kind}")
