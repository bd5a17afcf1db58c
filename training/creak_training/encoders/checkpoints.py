"""Load a Hugging Face checkpoint as an encoder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from creak.api import CreakError
from creak.encoding.spec import Pooling
from creak_training.encoders.presets import resolve_preset

WINDOW = 512
MAX_BUDGET = WINDOW - 2  # the same for a model that needs only one special token


class Checkpoint(NamedTuple):
    model: Any
    tokenizer: Any
    pooling: Pooling
    name: str  # hub name, or the directory's base name
    revision: str

    def get_special_tokens(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the special token ids that precede and follow the code."""
        encoded = self.tokenizer("class", return_special_tokens_mask=True)
        ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
        return tuple(ids[: special.index(0)]), tuple(ids[len(ids) - special[::-1].index(0) :])

    def get_token_budget(self) -> int:
        """Return the maximum number of code tokens in one window."""
        positions = getattr(self.model.config, "max_position_embeddings", WINDOW)
        # RoBERTa-style models start position ids at padding_idx + 1.
        embeddings = getattr(self.model, "embeddings", None)
        positions -= getattr(embeddings, "padding_idx", -1) + 1
        return min(MAX_BUDGET, int(positions) - sum(map(len, self.get_special_tokens())))


def load_checkpoint(
    name: str, pooling: Pooling | None = None, revision: str = "main"
) -> Checkpoint:
    """`name` is a preset, hub name or directory. An encoder-decoder's decoder is dropped."""
    source, pooling = resolve_preset(name, pooling)
    if not Path(source).is_dir() and (Path(source).is_absolute() or source.startswith(".")):
        raise CreakError(f"cannot load the checkpoint {source}: no such directory")
    transformers.logging.set_verbosity_error()  # unused decoder and head weights are expected
    with _wrap_load_errors(source):
        config = transformers.AutoConfig.from_pretrained(
            source, revision=revision, trust_remote_code=False
        )
        if hasattr(config, "reference_compile"):
            config.reference_compile = False  # ModernBERT: compiled layers cannot be traced
        is_t5 = config.model_type in ("t5", "mt5", "umt5")
        loader = transformers.AutoModelForTextEncoding if is_t5 else transformers.AutoModel
        model, loading_info = loader.from_pretrained(
            source,
            revision=revision,
            config=config,
            dtype=torch.float32,
            attn_implementation="eager",
            trust_remote_code=False,
            output_loading_info=True,
        )
    # transformers would silently initialize missing weights at random.
    if missing := [key for key in loading_info["missing_keys"] if "pooler" not in key]:
        raise CreakError(f"checkpoint {source} lacks {len(missing)} weights, such as {missing[0]}")
    tokenizer = load_tokenizer(source, revision)
    if config.is_encoder_decoder and not is_t5:
        model = model.get_encoder()
    label = Path(source).resolve().name if Path(source).is_dir() else source
    return Checkpoint(model.eval(), tokenizer, pooling, label, config._commit_hash or "")


def load_tokenizer(source: str, revision: str = "main") -> Any:
    with _wrap_load_errors(source):
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            source, revision=revision, trust_remote_code=False
        )
    if not tokenizer.is_fast:
        raise CreakError(f"the tokenizer of {source} cannot be saved as a tokenizer.json")
    return tokenizer


@contextmanager
def _wrap_load_errors(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, torch and tokenizers have no common exception type
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise CreakError(f"cannot load the checkpoint {source}: {reason}") from error
