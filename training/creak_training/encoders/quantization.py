"""Dynamic int8 quantization for transformers with activation outliers.

A few channels are hundreds of times larger than the rest, which 256 levels then round to zero.
As in SmoothQuant (Xiao et al.), each MatMul input is scaled per channel and its weights are
scaled inversely. A MatMul whose rounding error remains too high stays in float.
"""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

_MAX_ROUNDING_ERROR = 0.12

Sample = Mapping[str, NDArray[np.int64]]
Floats = NDArray[np.float32]


def quantize_graph(graph: Path, sample: Sample) -> None:
    """Rewrite `graph` in place. `sample` is the calibration input."""
    model = onnx.load(graph)
    scales = {}
    for name, activations in _capture_matmul_inputs(model, sample).items():
        peaks = np.abs(activations).max(axis=0)
        scale = np.sqrt(np.maximum(peaks, np.median(peaks)))
        if scale.all() and _compute_rounding_error(activations, scale) <= _MAX_ROUNDING_ERROR:
            scales[name] = scale
    excluded = [node.name for node in _find_matmuls(model) if node.input[0] not in scales]
    _smooth_activations(model, scales)
    logging.disable(logging.WARNING)  # quantize_dynamic logs advice to the root logger
    try:
        quantize_dynamic(
            model,
            graph,
            op_types_to_quantize=["MatMul", "Gather"],
            nodes_to_exclude=excluded,
            weight_type=QuantType.QInt8,
            per_channel=True,
            # Without VNNI, x86 sums pairs of products in 16 bits, which 8-bit weights overflow.
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)


def _find_matmuls(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """Return the nodes that multiply activations by a weight matrix."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [n for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in weights]


def _capture_matmul_inputs(model: onnx.ModelProto, sample: Sample) -> dict[str, Floats]:
    """Return each MatMul's input on `sample`, with shape (tokens, channels)."""
    names = sorted({node.input[0] for node in _find_matmuls(model)})
    output_count = len(model.graph.output)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    del model.graph.output[output_count:]
    values = session.run(names, sample)
    return {name: v.reshape(-1, v.shape[-1]) for name, v in zip(names, values, strict=True)}


def _compute_rounding_error(activations: Floats, scale: Floats) -> float:
    """Return the median relative error per token under per-tensor 8-bit quantization."""
    step = np.ptp(activations / scale) / 255 * scale
    errors = activations - np.round(activations / step) * step
    norms = np.linalg.norm(activations, axis=1) + 1e-12
    return float(np.median(np.linalg.norm(errors, axis=1) / norms))


def _smooth_activations(model: onnx.ModelProto, scales: Mapping[str, Floats]) -> None:
    """Divide the inputs by `scales` and multiply the weights by them, preserving the output."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in _find_matmuls(model):
        if (name := node.input[0]) in scales:
            matrix = numpy_helper.to_array(weights[node.input[1]]) * scales[name][:, None]
            # A copy for each product, since layers may share their weights.
            node.input[:] = [f"{name}_even", f"{node.name}_weights"]
            graph.initializer.append(numpy_helper.from_array(matrix, node.input[1]))
    for index, node in reversed(list(enumerate(graph.node))):
        for name in scales.keys() & node.output:
            graph.initializer.append(numpy_helper.from_array(1 / scales[name], f"{name}_evener"))
            scaling_node = helper.make_node("Mul", [name, f"{name}_evener"], [f"{name}_even"])
            graph.node.insert(index + 1, scaling_node)
    used = {name for node in graph.node for name in node.input}
    for index, tensor in reversed(list(enumerate(graph.initializer))):
        if tensor.name not in used:
            del graph.initializer[index]
