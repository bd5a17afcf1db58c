"""Convert a fitted head to ONNX graphs and a manifest entry."""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto, helper

from creak.api import CreakError
from creak.inference.classifier import INPUT, OUTPUT, Matrix, calibrate_scores, open_classifier
from creak.inference.manifest import Classifier, Fusion, Head
from creak_training.models.estimators import Model
from creak_training.models.fitting import FittedHead, build_classifier_inputs
from creak_training.models.spec import Examples

TOLERANCE = 1e-5
_MAX_CHECK_ROWS = 20_000
# Compatible with the oldest supported onnxruntime.
_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
_IR_VERSION = 8


class ExportedHead(NamedTuple):
    head: Head
    graphs: dict[str, bytes]  # by file name
    largest_difference: float = 0.0  # between ONNX's probabilities and the estimators'


def export_head(fitted: FittedHead, examples: Examples) -> ExportedHead:
    """Convert the head's classifiers, and verify them against the estimators on `examples`."""
    spec, selection = fitted.models.spec, fitted.selection
    rows = np.arange(len(examples.table))
    inputs = build_classifier_inputs(spec, examples[rows % (len(rows) // _MAX_CHECK_ROWS + 1) == 0])
    graphs: dict[str, bytes] = {}
    differences = []

    def export_classifier(name: str) -> Classifier:
        file = f"{spec.name}.{name}.onnx"
        model, matrix = fitted.models.classifiers[name], inputs[name]
        graphs[file] = _serialize_graph(model, matrix.shape[1])
        differences.append(_compute_max_difference(model, graphs[file], matrix))
        if not differences[-1] <= TOLERANCE:
            raise CreakError(f"{file} differs from its estimator by {differences[-1]:.1e}")
        return Classifier(file, *selection.calibrations[name])

    report, warning = selection.thresholds["fused"]
    classifier, mode, weight = export_classifier("metrics"), selection.mode, selection.weight
    head = Head(
        rule=spec.rule,
        kind=spec.kind,
        with_history=spec.with_history,
        features=tuple(spec.features),
        typical=fitted.models.typical,
        typical_score=selection.typical_score,
        report_threshold=report,
        warning_threshold=warning,
        classifier=classifier,
        fusion=Fusion(mode, weight, export_classifier(mode)) if weight else None,
    )
    return ExportedHead(head, graphs, max(differences))


def _serialize_graph(model: Model, column_count: int) -> bytes:
    graph = helper.make_graph(
        model.build_nodes(OUTPUT),
        "classifier",
        [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [None, column_count])],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, [None, 1])],
    )
    onnx_model = helper.make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION)
    return bytes(onnx_model.SerializeToString())


def _compute_max_difference(model: Model, graph: bytes, matrix: Matrix) -> float:
    served = open_classifier(graph).run([OUTPUT], {INPUT: matrix})[0].ravel()
    expected = model.predict_log_odds(matrix)
    return float(np.abs(calibrate_scores(served, 1, 0) - calibrate_scores(expected, 1, 0)).max())
