"""An encoder that a study selects by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from creak.encoding.spec import SPEC_FILE, TOKENIZER_FILE, EncoderSpec, Pooling, Strategy, read_spec
from creak.encoding.strategies import TokenIds
from creak.encoding.windowed import Embeddings
from creak.inference.bundle import open_bundle
from creak_training.datasets.directory import DataDirectory
from creak_training.encoders.embedding import embed_tokens, tokenize_texts
from creak_training.encoders.export import get_exported_encoder
from creak_training.encoders.presets import resolve_preset
from creak_training.util.disk_cache import Arrays, DiskCache, compute_digest
from creak_training.util.parallel import Compute

if TYPE_CHECKING:
    from creak_training.encoders.checkpoints import Checkpoint

BUNDLED = "creak"  # the encoder of the default bundle


@dataclass(frozen=True)
class Encoder:
    name: str  # a preset, a hub name, a checkpoint or bundle directory, or `BUNDLED`
    data: DataDirectory
    compute: Compute
    int8: bool
    pooling: Pooling | None = None

    @property
    def is_checkpoint(self) -> bool:
        """Whether torch can load the encoder. A bundle's encoder exists only as ONNX."""
        return self.name != BUNDLED and not Path(self.name, SPEC_FILE).is_file()

    @property
    def label(self) -> str:
        """The checkpoint's name, without its publisher or parent directories."""
        if Path(self.name).is_dir() and self.name != BUNDLED:
            return Path(self.name).resolve().name
        return re.sub(r".*/", "", resolve_preset(self.name).checkpoint)

    @cached_property
    def directory(self) -> Path:
        if self.is_checkpoint:
            return get_exported_encoder(self.name, self.data.encoder_cache, self.int8, self.pooling)
        return open_bundle(None).directory if self.name == BUNDLED else Path(self.name)

    @cached_property
    def spec(self) -> EncoderSpec:
        return read_spec(self.directory)

    def load_checkpoint(self) -> tuple["Checkpoint", str]:
        """Return the torch checkpoint, and a cache key that identifies its weights."""
        from creak_training.encoders.checkpoints import load_checkpoint
        from creak_training.encoders.torch_encoder import require_device

        require_device(self.compute.device)
        checkpoint = load_checkpoint(self.name)
        if checkpoint.revision:
            return checkpoint, f"{checkpoint.name}@{checkpoint.revision}"
        # A missing pooler is initialized randomly, and is unused.
        weights = checkpoint.model.state_dict()
        arrays = (weights[name].numpy() for name in weights if "pooler" not in name)
        return checkpoint, compute_digest(arrays)

    def get_description(self) -> dict[str, object]:
        spec = self.spec
        return {
            "encoder": self.label,
            "checkpoint": spec.checkpoint,
            "revision": spec.revision[:12],
            "kind": f"{spec.kind}, {'int8' if spec.quantised else 'float'}",
            "pooling": spec.pooling,
            "dimensions": spec.dimensions,
            "budget": spec.budget,
        }

    def get_tokens(self, texts: Sequence[str], cache: DiskCache) -> list[TokenIds]:
        def compute_tokens() -> Arrays:
            ids = tokenize_texts(self.directory, texts)
            return {"ids": np.concatenate(ids), "ends": np.cumsum(list(map(len, ids)))}

        tokenizer = (self.directory / TOKENIZER_FILE).read_bytes()
        arrays = cache.get_or_compute(("tokens", tokenizer, *texts), compute_tokens)
        return np.split(arrays["ids"], arrays["ends"][:-1])

    def embed(self, tokens: Sequence[TokenIds], strategies: Sequence[Strategy]) -> Embeddings:
        return embed_tokens(
            self.directory, tokens, strategies, self.data.encoder_cache, self.compute
        )
