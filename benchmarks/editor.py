"""Time the language server and `creak explain` on the JDK's sources.

Usage: python benchmarks/editor.py JDK [launch|typing|memory|scan|explain]...

JDK is a directory with `java.base` and `java.desktop` from Debian's openjdk-17-source.
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import psutil
from editor_client import SCRIPTS_DIRECTORY, Client, measure_milliseconds

from creak_server.scheduling.scheduler import DEBOUNCE_SECONDS

SMALL = "java.base/java/util/StringJoiner.java"
MEDIUM = (
    "java.base/java/util/zip/ZipFile.java",
    "java.base/java/lang/invoke/InvokerBytecodeGenerator.java",
)
LARGE = ("java.desktop/javax/swing/JTable.java", "java.desktop/java/awt/Component.java")
EDIT_COUNT = 60
RUN_COUNT = 5
_BATCH_SIZE = 20  # edits sent before reading responses; a larger batch would fill the pipes
# A line that opens a block, so any statement may follow it.
_BLOCK_START = re.compile(r"^\s+(?:if|for|while) \(.*\) \{$")


class EditSimulator:
    """Inserts a statement into a random block. Every third edit leaves a syntax error."""

    def __init__(self, client: Client, path: Path) -> None:
        self.client, self.uri = client, client.open(path)
        self._original = list(client.texts[self.uri])
        self._block_lines = [
            index for index, line in enumerate(self._original) if _BLOCK_START.match(line)
        ]
        self._random = random.Random(path.name)
        self._line = self._block_lines[0]
        self._edit_count = 0

    def apply_edit(self) -> None:
        self._edit_count += 1
        statement = f" log(value{self._random.randrange(10**6)});"
        if self._edit_count % 3 == 1:
            self.client.replace_line(self.uri, self._line, self._original[self._line])
            self._line, statement = self._random.choice(self._block_lines), statement[:-2]
        self.client.replace_line(self.uri, self._line, self._original[self._line] + statement)

    def measure_latency(self) -> float:
        def edit_and_wait() -> None:
            self.apply_edit()
            self.client.wait_for_diagnostics(self.uri)

        return measure_milliseconds(edit_and_wait) - DEBOUNCE_SECONDS * 1000


def print_timings(label: str, times: Sequence[float]) -> None:
    p95 = f"   p95 {statistics.quantiles(times, n=20)[-1]:6.0f} ms" if len(times) >= 20 else ""
    print(f"{label:66}median {statistics.median(times):6.0f} ms{p95}", flush=True)


def describe_file(path: Path) -> str:
    return f"{path.name} ({len(path.read_bytes().splitlines()):,} lines)"


def measure_launch(jdk: Path) -> None:
    def wait_for_first_diagnostics(path: Path, clients: list[Client]) -> None:
        clients.append(client := Client(path.parent))
        client.wait_for_diagnostics(client.open(path))

    for path in (jdk / SMALL, jdk / MEDIUM[0], jdk / LARGE[0]):
        times, clients = [], list[Client]()
        for _ in range(RUN_COUNT):
            times.append(measure_milliseconds(partial(wait_for_first_diagnostics, path, clients)))
            clients.pop().__exit__()
        print_timings(f"launch to diagnostics, {describe_file(path)}", times)


def measure_typing(jdk: Path) -> None:
    with Client(jdk) as client:
        for path in (jdk / name for name in (SMALL, *MEDIUM, *LARGE)):
            simulator = EditSimulator(client, path)
            document = {"uri": simulator.uri}
            lenses = partial(client.request, "textDocument/codeLens", textDocument=document)
            hover = partial(
                client.request,
                "textDocument/hover",
                textDocument=document,
                position=lenses()[0]["range"]["start"],
            )
            assert hover()
            rounds = [
                (
                    simulator.measure_latency(),
                    measure_milliseconds(lenses),
                    measure_milliseconds(hover),
                )
                for _ in range(EDIT_COUNT)
            ]
            labels = ("edit to diagnostics", "lenses", "hover")
            for label, times in zip(labels, zip(*rounds, strict=True), strict=True):
                print_timings(f"{label}, {describe_file(path)}", times)


def measure_memory(jdk: Path) -> None:
    paths = [
        path
        for path in sorted((jdk / "java.base").rglob("*.java"))
        if any(map(_BLOCK_START.match, path.read_text().split("\n")))
    ]
    with Client(jdk) as client:
        simulators, server = [], psutil.Process(client.process.pid)
        for path in random.Random(0).sample(paths, 200):
            simulators.append(EditSimulator(client, path))
            client.wait_for_diagnostics(simulators[-1].uri)
        print(f"200 files open, {sum(map(len, client.texts.values())):,} lines")
        for edit_count in range(200, 5001, 200):
            for first in range(0, len(simulators), _BATCH_SIZE):
                for simulator in simulators[first : first + _BATCH_SIZE]:
                    simulator.apply_edit()
                for simulator in simulators[first : first + _BATCH_SIZE]:
                    client.wait_for_diagnostics(simulator.uri)
                    client.request("textDocument/codeLens", textDocument={"uri": simulator.uri})
            if edit_count == 200 or edit_count % 1000 == 0:
                print(f"  after {edit_count:5,} edits {server.memory_info().rss / 1e6:6.0f} MB")


def measure_scan(jdk: Path) -> None:
    command = {"method": "workspace/executeCommand", "command": "creak.scanWorkspace"}
    for directory in (jdk / "java.base/java/util/zip", jdk / "java.base"):
        label = f"{directory.name} ({len(list(directory.rglob('*.java'))):,} files)"
        with (
            tempfile.TemporaryDirectory() as os.environ["CREAK_CACHE"],
            Client(directory) as client,
        ):
            simulator, latencies = EditSimulator(client, jdk / MEDIUM[0]), list[float]()
            client.wait_for_diagnostics(simulator.uri)

            def edit_during_scan(simulator: EditSimulator, latencies: list[float]) -> None:
                request_id = simulator.client.send_request(**command)
                while not simulator.client.has_response(request_id):
                    latencies.append(simulator.measure_latency())

            print_timings(
                f"scan, {label}",
                [measure_milliseconds(partial(edit_during_scan, simulator, latencies))],
            )
            print_timings(
                f"  edit to diagnostics meanwhile, {describe_file(jdk / MEDIUM[0])}", latencies
            )
            print_timings(
                "  scan again, cached", [measure_milliseconds(partial(client.request, **command))]
            )
            list_riskiest = partial(client.request, command["method"], command="creak.listRiskiest")
            print_timings(
                "  list the riskiest code",
                [measure_milliseconds(list_riskiest) for _ in range(RUN_COUNT)],
            )
            resident = psutil.Process(client.process.pid).memory_info().rss
            print(f"  the server's memory afterwards: {resident / 1e6:.0f} MB")


def measure_explain(jdk: Path) -> None:
    files = {describe_file(jdk / name): name for name in (SMALL, MEDIUM[0], LARGE[0])}
    for label, target in {"a rule": "god-class", **files}.items():
        command = [SCRIPTS_DIRECTORY / "creak", "explain", target]
        run = partial(subprocess.run, command, cwd=jdk, check=True, stdout=subprocess.DEVNULL)
        print_timings(
            f"creak explain, {label}", [measure_milliseconds(run) for _ in range(RUN_COUNT)]
        )


BENCHMARKS = {
    function.__name__.removeprefix("measure_"): function
    for function in (measure_launch, measure_typing, measure_memory, measure_scan, measure_explain)
}

if __name__ == "__main__":
    for name in sys.argv[2:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as os.environ["CREAK_CACHE"]:
            BENCHMARKS[name](Path(sys.argv[1]).resolve())
