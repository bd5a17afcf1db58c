"""Time a cold check with the default bundle, and with a copy whose heads run no encoder.

Usage: python benchmarks/encoder_cost.py TREE
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from creak.inference.bundle import DEFAULT_DIRECTORY
from creak.inference.manifest import MANIFEST_FILE

PAIR_COUNT = 9


def time_check(tree, bundle):
    command = ["creak", "check", "--no-cache", "--fail-on", "never", "--model", bundle, tree]
    start_time = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start_time


def main(tree):
    with tempfile.TemporaryDirectory() as directory:
        metrics_bundle = shutil.copytree(DEFAULT_DIRECTORY, Path(directory, "metrics-only"))
        manifest = json.loads((metrics_bundle / MANIFEST_FILE).read_bytes())
        for head in manifest["heads"]:
            head["fusion"] = None
        (metrics_bundle / MANIFEST_FILE).write_text(json.dumps(manifest))
        ratios = [
            time_check(tree, DEFAULT_DIRECTORY) / time_check(tree, metrics_bundle)
            for _ in range(PAIR_COUNT)
        ]
    overheads = ", ".join(f"{ratio - 1:+.1%}" for ratio in ratios)
    print(f"The encoder adds {statistics.median(ratios) - 1:.1%} (per pair: {overheads})")


if __name__ == "__main__":
    main(sys.argv[1])
