"""The schema of a bundle's `manifest.json`."""

import json
import sys
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from creak.core.units import Kind
from creak.encoding.spec import TOKENIZER_FILE, Strategy

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
CARD_FILE = "MODEL_CARD.md"

FusionMode = Literal["early", "late"]
_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
_Probability = Annotated[float, Meta(ge=0, le=1)]
_PositiveShare = Annotated[float, Meta(gt=0, le=1)]


class Classifier(Struct, frozen=True, forbid_unknown_fields=True):
    """An ONNX graph that outputs log-odds, and its linear calibration."""

    file: str
    slope: _Finite
    intercept: _Finite


class Fusion(Struct, frozen=True, forbid_unknown_fields=True):
    """A second classifier, on the code vector (late) or on the features and the vector (early)."""

    mode: FusionMode
    weight: _PositiveShare  # the feature classifier has weight 1 - weight
    classifier: Classifier


class Head(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The model for one rule and one kind of unit."""

    rule: str
    kind: Kind
    with_history: bool
    features: tuple[str, ...]  # in the order of the graph's input
    typical: Mapping[str, _Finite]  # each feature's median in the training data
    typical_score: _PositiveShare  # the share of positive training examples
    report_threshold: _Probability
    warning_threshold: _Probability | None
    classifier: Classifier
    fusion: Fusion | None  # None if the encoder's weight is 0

    def __post_init__(self) -> None:
        if tuple(self.typical) != self.features:
            raise ValueError(f"head {self.name}: features and typical must have the same order")

    @property
    def name(self) -> str:
        return format_head_name(self.rule, self.kind, self.with_history)

    @property
    def files(self) -> list[str]:
        return [self.classifier.file, *([self.fusion.classifier.file] if self.fusion else [])]


class Manifest(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    definitions: str  # the feature definitions' versions at training time; informational
    token_budget: Annotated[int, Meta(gt=0)]
    strategy: Strategy  # how a transformer encodes code that exceeds the budget
    attention: tuple[_Finite, ...] | None  # for the chunk-attention strategy
    heads: tuple[Head, ...]
    files: Mapping[str, str]  # SHA-256 by file name
    provenance: Mapping[str, Any]
    evaluation: Mapping[str, Mapping[str, Any]]  # held-out scores

    def __post_init__(self) -> None:
        for name in [TOKENIZER_FILE, *(file for head in self.heads for file in head.files)]:
            if name not in self.files:
                raise ValueError(f"{name} has no hash in files")

    def get_evaluation_summary(self, head: Head) -> str:
        """Return a sentence on the held-out scores of `head`, or "" if none was recorded."""
        return str(self.evaluation.get(head.name, {}).get("summary", ""))

    def to_json(self) -> str:
        fields = msgspec.to_builtins(self, enc_hook=lambda numpy_scalar: numpy_scalar.item())
        return json.dumps({"format": FORMAT_VERSION, **fields}, indent=1) + "\n"

    @staticmethod
    def from_json(data: bytes) -> "Manifest":
        """Raise ValueError or ValidationError unless `data` is a manifest of FORMAT_VERSION."""
        fields = json.loads(data)  # unlike msgspec, this accepts a BOM, and NaN in `evaluation`
        version = fields.pop("format", None) if isinstance(fields, dict) else None
        if version != FORMAT_VERSION:
            raise ValueError(f"format {version!r} is not supported; expected {FORMAT_VERSION}")
        return msgspec.convert(fields, Manifest)


def format_head_name(rule: str, kind: Kind, with_history: bool) -> str:
    """Return, for example, `god-class.class`: the key of a head's graphs and held-out scores."""
    return f"{rule}.{kind}.history" if with_history else f"{rule}.{kind}"
