"""CPU and garbage collector settings of an analysis process."""

import gc
import os
import sys


def get_core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def raise_gc_threshold() -> None:
    """Collect less often: analysis allocates millions of short-lived objects and few cycles."""
    gc.set_threshold(50_000, 5, 10)
