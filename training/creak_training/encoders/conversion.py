"""Convert a checkpoint to an encoder directory: export to ONNX, quantize, and verify."""

import warnings
from dataclasses import replace
from pathlib import Path

from optimum.exporters.onnx import export
from optimum.exporters.onnx.config import TextEncoderOnnxConfig
from optimum.utils import NormalizedTextConfig

from creak.api import CreakError
from creak.encoding.spec import GRAPH_FILE, EncoderSpec, write_spec
from creak.encoding.transformer import TransformerEncoder, build_model_inputs
from creak.inference.bundle import hash_file
from creak_training.encoders import verification
from creak_training.encoders.checkpoints import Checkpoint
from creak_training.encoders.quantization import quantize_graph
from creak_training.encoders.store import save_tokenizer

MIN_FLOAT_COSINE = 0.999
MIN_INT8_COSINE = 0.98
_MAX_PARAMETERS = 500_000_000  # an ONNX file is limited to 2 GB


class _EncoderConfig(TextEncoderOnnxConfig):  # type: ignore[misc]
    """The same two inputs for every architecture, and no decoder for T5."""

    NORMALIZED_CONFIG_CLASS = NormalizedTextConfig

    @property
    def inputs(self) -> dict[str, dict[int, str]]:
        axes = {0: "batch_size", 1: "sequence_length"}
        return {"input_ids": axes, "attention_mask": axes}


def convert_checkpoint(checkpoint: Checkpoint, directory: Path, quantize: bool) -> None:
    graph = directory / GRAPH_FILE
    _write_graph(checkpoint, graph)
    save_tokenizer(checkpoint.tokenizer.backend_tokenizer, directory)
    prefix, suffix = checkpoint.get_special_tokens()
    spec = EncoderSpec(
        checkpoint=checkpoint.name,
        revision=checkpoint.revision,
        kind="transformer",
        pooling=checkpoint.pooling,
        dimensions=checkpoint.model.config.hidden_size,
        budget=checkpoint.get_token_budget(),
        quantised=quantize,
        fingerprint="",
        prefix=prefix,
        suffix=suffix,
        padding=checkpoint.tokenizer.pad_token_id or 0,
    )
    write_spec(directory, spec)
    probes = verification.build_probe_windows(directory, spec.budget)
    if quantize:
        quantize_graph(graph, build_model_inputs(probes[:1], spec))
    served = TransformerEncoder(directory).encode(probes)
    expected = verification.compute_torch_vectors(checkpoint, spec, probes)
    cosine = float(verification.compute_cosines(served, expected).min())
    required = MIN_INT8_COSINE if quantize else MIN_FLOAT_COSINE
    if not cosine >= required:  # NaN fails too
        raise CreakError(
            f"{checkpoint.name} in ONNX differs from torch: cosine {cosine:.4f} < {required}"
            + ("; export it without int8" if quantize else "")
        )
    write_spec(
        directory, replace(spec, fingerprint=hash_file(graph), torch_cosine=round(cosine, 6))
    )


def _write_graph(checkpoint: Checkpoint, graph: Path) -> None:
    model = checkpoint.model
    if model.num_parameters() > _MAX_PARAMETERS:
        raise CreakError(f"{checkpoint.name} exceeds the limit of {_MAX_PARAMETERS:,} parameters")
    try:
        # Tracer warnings are redundant: the graph is verified against torch.
        with warnings.catch_warnings(action="ignore"):
            export(model, _EncoderConfig(model.config), graph, disable_dynamic_axes_fix=True)
    except Exception as error:  # tracing can raise any exception type
        reason = str(error).strip().partition("\n")[0]
        raise CreakError(f"cannot export {checkpoint.name} to ONNX: {reason}") from error
