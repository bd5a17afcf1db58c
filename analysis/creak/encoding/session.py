"""Open an encoder's ONNX graph in onnxruntime, on one CPU thread."""

from pathlib import Path

import onnxruntime

from creak.util.errors import CreakError


def open_session(graph_path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it caches an allocation plan for each input length
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(graph_path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors have no common base class
        raise CreakError(f"cannot load {graph_path}: {' '.join(str(error).split())}") from error
