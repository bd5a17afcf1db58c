"""Analyze every Java file of some corpora, and print a Markdown table of the failures.

Usage: python benchmarks/corpus.py (SRC_ZIP | DIRECTORY | training)...

`training` stands for each distinct file of the releases that `creak-train data` downloads.
A directory stands for its files that javac parses, using the `java` on PATH.
"""

import math
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

from creak.api import Detail, SourceError, Workspace, decode_source, raise_gc_threshold

OUTCOMES = ("With syntax problems", "Refused", "Crashed", "With NaN")


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith(".java"):
                yield name, archive.read(name)


def read_parsable_files(directory):
    command = ["java", Path(__file__).with_name("ListParsable.java"), directory]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    for name in listing.splitlines():
        yield name, Path(name).read_bytes()


def read_corpus(corpus):
    if corpus == "training":
        return read_training_files()
    return read_parsable_files(corpus) if Path(corpus).is_dir() else read_archive(corpus)


def read_training_files():
    from creak_training.datasets.directory import DataDirectory
    from creak_training.datasets.releases import get_releases
    from creak_training.datasets.source_files import list_java_blobs, open_repository
    from creak_training.util.blobs import read_blobs

    data, seen_blobs = DataDirectory.locate(), set()
    for release in get_releases():
        paths = {
            blob: path
            for path, blob in list_java_blobs(data, release).items()
            if blob not in seen_blobs
        }
        seen_blobs.update(paths)
        for blob, contents in read_blobs(open_repository(data, release), paths):
            yield f"{release.name}/{paths[blob]}", contents


def classify_file(workspace, name, contents):
    try:
        analysis = workspace.analyze_text(Path(name), decode_source(contents))
        result = analysis.to_result(Detail.METRICS)
    except SourceError as error:
        return "Refused", error
    except Exception as error:
        return "Crashed", repr(error)
    if not all(
        math.isfinite(sum(unit.metrics.values()) + sum(unit.scores.values()))
        for unit in result.units
    ):
        return "With NaN", ""
    return ("With syntax problems", result.problems[0].message) if result.problems else (None, None)


def main(corpora):
    raise_gc_threshold()
    workspace = Workspace(overrides={"check_generated": True, "history": False}, use_cache=False)
    print(f"| Corpus | Files | {' | '.join(OUTCOMES)} |\n|---|" + "--:|" * 5)
    for corpus in corpora:
        counts = Counter()
        for name, contents in read_corpus(corpus):
            outcome, detail = classify_file(workspace, name, contents)
            counts[outcome] += 1
            if outcome:
                print(f"{name}: {outcome}: {detail}", file=sys.stderr)
        cells = [
            f"{counts[outcome]:,} ({counts[outcome] / counts.total():.2%})" for outcome in OUTCOMES
        ]
        print(f"| {corpus} | {counts.total():,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
