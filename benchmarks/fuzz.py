"""Fuzz the readers of Java, settings and bundles. Any exception but a CreakError is a failure.

Usage: python benchmarks/fuzz.py JAVA_DIRECTORY SECONDS_PER_READER [SEED]

Each failure is printed once with its seed, and the exit status is 1 if there was any.
"""

import json
import math
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from creak.api import (
    DEFAULT_DIRECTORY,
    FEATURES,
    CreakError,
    Detail,
    FileHistory,
    SourceFile,
    Workspace,
    explain_unit,
)

ROOT = Path(__file__).parent.parent
SAMPLE = (ROOT / "samples/library/Library.java").read_text()
SETTINGS = re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1]
SETTINGS = f'encoding = "cp1252"\ntests = ["it/"]\nhistory = true\n{SETTINGS}'
FRAGMENTS = [*"{}[]()<>;:,.=@#!*?-\"'\\\r\n\0\fé🌲", "/*", "*/", "//", '"""', "->", "::", "nan"]
FRAGMENTS += [" class ", " enum ", " record ", " new ", " case ", " this", " var ", " else ", "..."]
FRAGMENTS += ["// creak: ignore[", '@SuppressWarnings("creak")', "1e999", "true"]
VALUES = [None, True, -1, 0, 2, 1e308, math.nan, 10**400, "", "x", "../x", [], [[]], ["x"], {}]
HISTORY = FileHistory(dict.fromkeys(FEATURES, 5.0))
DEFAULT_WORKSPACE = Workspace(use_cache=False)


def mutate_text(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        start, copy_start = (rng.randint(0, len(text)) for _ in range(2))
        copied = text[copy_start : copy_start + rng.randrange(80)]
        inserted = rng.choice(["", copied, rng.choice(FRAGMENTS)])
        text = text[:start] + inserted + text[start + rng.choice([0, 0, 1, 4, 30]) :]
    return text[: rng.randint(0, len(text))] if rng.random() < 0.1 else text


def analyze_and_explain(workspace, path, text, history=None):
    analysis = workspace.analyze_text(path, text, history=history)
    for unit in analysis.to_result(Detail.METRICS).units:
        assert math.isfinite(sum(unit.metrics.values()) + sum(unit.scores.values()))
    for finding in analysis.findings:
        explain_unit(analysis, finding.unit_index, {})


def fuzz_java(rng, files, temporary_directory):
    text = mutate_text(rng.choice(files).read_text(errors="replace")[:20_000], rng)
    workspace, path = DEFAULT_WORKSPACE, temporary_directory / "Fuzzed.java"
    analyze_and_explain(workspace, path, text)
    settings = workspace.get_settings(path)
    file = SourceFile(path=path, display_path=path.name, settings=settings, contents=text.encode())
    list(workspace.check_files([file]))


def fuzz_settings(rng, _, temporary_directory):
    path = temporary_directory / "project/Fuzzed.java"
    path.with_name("creak.toml").write_text(mutate_text(SETTINGS, rng))
    workspace = DEFAULT_WORKSPACE.with_root(path.parent, {})
    settings = workspace.get_settings(path)
    settings.is_excluded(path)
    analyze_and_explain(workspace, path, b"class A {}".decode(settings.encoding, "replace"))


def fuzz_bundle(rng, _, temporary_directory):
    manifest = node = json.loads((DEFAULT_DIRECTORY / "manifest.json").read_text())
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (node[key] and isinstance(node[key], dict | list) and rng.random() < 0.9):
            break
        node = node[key]
    node[key] = rng.choice(VALUES)
    if rng.random() < 0.2:
        del node[key]
    (temporary_directory / "bundle/manifest.json").write_text(json.dumps(manifest))
    workspace = Workspace(overrides={"model": temporary_directory / "bundle"}, use_cache=False)
    path = temporary_directory / "Fuzzed.java"
    analyze_and_explain(workspace, path, SAMPLE, rng.choice([None, HISTORY]))


def main(java_directory, seconds, first_seed="0"):
    files, failure_locations = sorted(Path(java_directory).rglob("*.java")), set()
    with tempfile.TemporaryDirectory() as temporary_directory:
        shutil.copytree(DEFAULT_DIRECTORY, Path(temporary_directory, "bundle"))
        Path(temporary_directory, "project").mkdir()
        for fuzz in (fuzz_java, fuzz_settings, fuzz_bundle):
            deadline, round_count = time.process_time() + float(seconds), 0
            while time.process_time() < deadline:
                seed, round_count = int(first_seed) + round_count, round_count + 1
                try:
                    with suppress(CreakError):
                        fuzz(random.Random(seed), files, Path(temporary_directory))
                except Exception as error:
                    frame = traceback.extract_tb(error.__traceback__)[-1]
                    if (location := f"{frame.filename}:{frame.lineno}") not in failure_locations:
                        print(f"{fuzz.__name__}, seed {seed}: {error!r:.150} at {location}")
                    failure_locations.add(location)
            print(f"{fuzz.__name__}: {round_count:,} rounds", flush=True)
    sys.exit(bool(failure_locations))


if __name__ == "__main__":
    main(*sys.argv[1:])
