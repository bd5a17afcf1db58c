"""The schema of `encoder.json`. Imported at start-up, so it avoids numpy and onnxruntime."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, get_args

from creak.util.errors import CreakError

SPEC_FILE = "encoder.json"
GRAPH_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"
ENCODER_FILES = (SPEC_FILE, GRAPH_FILE, TOKENIZER_FILE)

Pooling = Literal["cls", "mean"]
Strategy = Literal[
    "first-window", "last-window", "head-tail", "chunk-mean", "chunk-max", "chunk-attention"
]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)


@dataclass(frozen=True, slots=True)
class EncoderSpec:
    """An encoder's provenance and input format."""

    checkpoint: str  # for a static encoder, its teacher
    revision: str  # the hub's commit, or "" for a local directory
    kind: Literal["transformer", "static"]
    pooling: Pooling
    dimensions: int
    budget: int  # code tokens in one window, without the special tokens
    quantised: bool
    fingerprint: str  # SHA-256 of the graph
    prefix: tuple[int, ...] = ()  # special tokens before each window
    suffix: tuple[int, ...] = ()
    padding: int = 0
    torch_cosine: float | None = None  # the minimum similarity to PyTorch's output at export


def read_spec(directory: Path) -> EncoderSpec:
    path = directory / SPEC_FILE
    try:
        fields = json.loads(path.read_bytes())
        return EncoderSpec(**fields | {side: tuple(fields[side]) for side in ("prefix", "suffix")})
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise CreakError(f"{path} does not describe an encoder: {error}") from error


def write_spec(directory: Path, spec: EncoderSpec) -> None:
    (directory / SPEC_FILE).write_text(json.dumps(asdict(spec), indent=2) + "\n", encoding="utf-8")
