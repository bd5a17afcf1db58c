"""Test inputs: edge cases, the sample project, the JDK's sources and generated methods."""

import zipfile
from functools import cache
from pathlib import Path

from tests.requirements import skip_or_fail

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
SAMPLE = ROOT / "samples" / "library"
FIXTURE_BUNDLE = ROOT / "tests/fixtures/released/bundle"
JDK_SOURCES = Path("/usr/lib/jvm/openjdk-17/lib/src.zip")


@cache
def read_jdk_files(prefix, step=1):
    """Return every `step`th Java file under `prefix` in Debian's openjdk-17-source, by name."""
    if not JDK_SOURCES.exists():
        skip_or_fail("openjdk-17-source")
    with zipfile.ZipFile(JDK_SOURCES) as archive:
        names = sorted(
            n for n in archive.namelist() if n.startswith(prefix) and n.endswith(".java")
        )
        return {name: archive.read(name).decode() for name in names[::step]}


def build_branching_method(name="tangle", branches=40):
    steps = "".join(
        f"        if (total > {n} && input != {n}) {{\n"
        f"            total += step(input, {n});\n"
        f"            log.append(total);\n"
        f"        }}\n"
        for n in range(branches)
    )
    return (
        f"    int {name}(int input, StringBuilder log) {{\n"
        f"        int total = 0;\n{steps}        return total;\n    }}\n"
    )
