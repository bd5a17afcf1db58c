"""A table of token vectors as the ONNX graph that `StaticEncoder` runs."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
from numpy.typing import NDArray
from onnx import numpy_helper

# Segment sums are differences of the prefix sums at `cuts`.
_GRAPH = """
<ir_version: 8, opset_import: ["" : 18]>
static_encoder (int64[tokens] ids, int64[cut_count] cuts) => (int32[units, dimensions] sums)
<int64 rows = {0}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] last = {-1},
 int64[1] end = {2147483647}, int64[2] one_more = {0, 1}>
{
    padded = Pad(ids, one_more)
    narrow = Gather(table, padded)
    wide = Cast<to = 6>(narrow)
    running = CumSum<exclusive = 1>(wide, rows)
    totals = Gather(running, cuts)
    after = Slice(totals, one, end)
    before = Slice(totals, zero, last)
    sums = Sub(after, before)
}
"""


def write_static_graph(table: NDArray[np.floating], path: Path) -> None:
    """Store `table` as int8. The scale is dropped, since vectors are normalized."""
    limit = np.quantile(np.abs(table), 0.9999)  # clip outliers to preserve resolution
    levels = np.clip(np.round(table * (127 / limit)), -127, 127).astype(np.int8)
    model = onnx.parser.parse_model(_GRAPH)
    model.graph.initializer.append(numpy_helper.from_array(levels, "table"))
    onnx.save(model, path)
