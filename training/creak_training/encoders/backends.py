"""Select what runs an encoder: its ONNX graph on the CPU, or its checkpoint in torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from creak.encoding.spec import read_spec
from creak.encoding.static import StaticEncoder
from creak.encoding.strategies import TokenIds, Vectors
from creak.encoding.transformer import TransformerEncoder
from creak_training.encoders.store import find_checkpoint


class WindowEncoder(Protocol):
    def encode(self, windows: Sequence[TokenIds], /) -> Vectors: ...


def get_cpu_only_reason(directory: Path) -> str | None:
    """Return why torch cannot compute the vectors of the encoder in `directory`, if it cannot."""
    spec = read_spec(directory)
    if spec.kind == "static":
        return "a static encoder is a table lookup"
    if spec.quantised:
        return "torch cannot reproduce the vectors of an int8 graph"
    if find_checkpoint(directory) is None:
        return "a bundle does not record the path of a local checkpoint"
    return None


def select_device(directory: Path, requested_device: str) -> str:
    return "cpu" if get_cpu_only_reason(directory) else requested_device


def load_encoder(directory: Path, requested_device: str) -> WindowEncoder:
    """Use torch unless the selected device is "cpu". The device "cpu:0" runs torch on the CPU."""
    device = select_device(directory, requested_device)
    if device != "cpu" and (source := find_checkpoint(directory)):
        from creak_training.encoders.torch_encoder import TorchEncoder  # imports torch

        return TorchEncoder(directory, source, device)
    is_static = read_spec(directory).kind == "static"
    return StaticEncoder(directory) if is_static else TransformerEncoder(directory)
