"""Run an exported transformer's checkpoint in torch, to embed on a GPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from creak.api import CreakError
from creak.encoding.spec import read_spec
from creak.encoding.strategies import TokenIds, Vectors
from creak.encoding.transformer import ModelInputs, TransformerEncoder, encode_batches
from creak_training.encoders.checkpoints import load_checkpoint
from creak_training.encoders.verification import build_probe_windows, compute_relative_errors

MAX_RELATIVE_ERROR = 1e-4  # above float32 rounding error, and below TF32's
_BATCH_TOKENS = 16_384


def require_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise CreakError(
            f"--device cuda needs an NVIDIA GPU and a CUDA build of torch: torch "
            f"{torch.__version__} found no usable GPU; use --device cpu otherwise"
        )


class TorchEncoder:
    """Computes the vectors of the float ONNX graph in `directory` from the checkpoint `source`."""

    def __init__(self, directory: Path, source: str, device: str) -> None:
        require_device(device)
        # TF32's 10-bit mantissa would cause training-serving skew.
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        self.spec = read_spec(directory)
        self._device = device
        checkpoint = load_checkpoint(source, revision=self.spec.revision or "main")
        self._model = checkpoint.model.to(device)
        probes = build_probe_windows(directory, self.spec.budget)
        served = TransformerEncoder(directory).encode(probes)
        error = compute_relative_errors(self.encode(probes), served).max()
        if not error <= MAX_RELATIVE_ERROR:  # NaN fails too
            raise CreakError(
                f"checkpoint {source} on {device} differs from the encoder in {directory}: "
                f"relative error {error:.1e} > {MAX_RELATIVE_ERROR:.0e}; use --device cpu"
            )

    def encode(self, windows: Sequence[TokenIds]) -> Vectors:
        """Return one vector for each of `windows`, in order."""
        return encode_batches(windows, self.spec, self._compute_states, _BATCH_TOKENS)

    def _compute_states(self, inputs: ModelInputs) -> Vectors:
        tensors = {name: torch.from_numpy(array).to(self._device) for name, array in inputs.items()}
        with torch.inference_mode():
            return np.asarray(self._model(**tensors).last_hidden_state.cpu().numpy())
