"""The population, rebuilt from the pinned sources and PROMISE's tables."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from tqdm import tqdm

from creak.api import DEFINITIONS_VERSION, METRICS, SourceError, decode_source, parse_file
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.promise import read_promise_classes
from creak_training.datasets.releases import Release
from creak_training.datasets.source_files import read_java_files
from creak_training.studies.defects.population import Population, get_exclusion_reason
from creak_training.studies.defects.project_metrics import compute_project_metrics
from creak_training.studies.text import extract_span, split_source_lines
from creak_training.util.disk_cache import Arrays, DiskCache

_VERSION = 1  # increment when the output of `measure_classes` changes
_LINE_COUNTS = {"loc", "lines", "nested_loc", "longest_method", "comment_lines", "promise_loc"}
# Prototypes of other tools in Ant's repository. Some duplicate the names of Ant's classes.
_ANT_PROPOSALS = "proposal/"


def rebuild_population(
    data: DataDirectory, releases: Sequence[Release], cache: DiskCache
) -> Population:
    def measure_release(release: Release) -> Arrays:
        text = json.dumps(measure_classes(read_java_files(data, release)))
        return {"json": np.frombuffer(text.encode(), np.uint8)}

    definitions = (_VERSION, DEFINITIONS_VERSION, *(metric.name for metric in METRICS))
    tables, metrics, exclusions = [], [], Counter[str]()
    for release in tqdm(releases, desc="Measuring releases", disable=None):
        key = release.commit, definitions
        arrays = cache.get_or_compute(key, partial(measure_release, release))
        rows, reasons = json.loads(arrays["json"].tobytes())
        classes = pd.DataFrame(rows, columns=["symbol", "path", "source", "metrics"])
        promise = read_promise_classes(data, release).set_index("class")
        # A label applies to one class, so a second class with the same symbol is unlabeled.
        labels = promise.reindex(classes["symbol"].mask(classes["symbol"].duplicated()))
        labels = labels.reset_index(drop=True)
        bug_counts = labels.pop("bug")
        source_metrics = pd.DataFrame(list(classes.pop("metrics")))
        metrics.append(source_metrics.join(labels.add_prefix("promise_")))
        classes = classes.assign(release=release.name, project=release.project)
        tables.append(classes.assign(labelled=bug_counts.notna(), defective=bug_counts > 0))
        exclusions.update(reasons)
        exclusions["PROMISE row without a class"] += len(promise) - int(bug_counts.count())
    table = pd.concat(metrics, ignore_index=True).astype(float)
    return Population(
        classes=pd.concat(tables, ignore_index=True),
        metrics=table,
        loc="loc",
        line_counts=tuple(name for name in table if name in _LINE_COUNTS),
        promise_metrics=tuple(name for name in table if name.startswith("promise_")),
        exclusions=+exclusions,
        origin="The classes come from the pinned sources, with Creak's metrics (definitions "
        f"version {DEFINITIONS_VERSION}), DIT, NOC, fan-in, and the metrics and labels of PROMISE "
        "(Jureczko and Madeyski).",
    )


def measure_classes(files: Mapping[str, bytes]) -> tuple[list[tuple[object, ...]], Counter[str]]:
    """Return (symbol, path, source, metrics) rows, and the exclusion counts by reason."""
    rows, classes, exclusions = [], [], Counter[str]()
    for path, contents in sorted(files.items()):
        is_proposal = path.startswith(_ANT_PROPOSALS)
        if reason := "Ant's proposals" if is_proposal else get_exclusion_reason(path):
            exclusions[f"file: {reason}"] += 1
            continue
        try:
            text = decode_source(contents)
            parsed = parse_file(text, PurePosixPath(path).stem)
        except SourceError:
            exclusions["file: cannot be parsed"] += 1
            continue
        lines = split_source_lines(text)
        for unit in (unit for unit in parsed.units if unit.kind == "class"):
            if reason := get_exclusion_reason(path, unit):
                exclusions[reason] += 1
            else:
                rows.append((str(unit.symbol), path, extract_span(lines, unit.span)))
                classes.append((unit, parsed.imports))
    metrics = compute_project_metrics(classes)
    return [(*row, values) for row, values in zip(rows, metrics, strict=True)], exclusions
