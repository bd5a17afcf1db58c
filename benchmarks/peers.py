"""Time `creak check` beside PMD, lizard and bca, and print a Markdown table.

Usage: python benchmarks/peers.py [--runs N] [--work WORKLOAD]... TREE...

Needs `creak` and `pmd` on PATH. `lizard` and `bca` are timed if they are installed. Runs are
interleaved, so that load affects every tool equally. Run it on an idle machine.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

RULES = Path(__file__).with_name("pmd-smells.xml")
TOOLS = ("creak", "pmd", "lizard", "bca")
WORKLOADS = ("cold", "cached", "one file", "one file, no history", "memory", "resident")
OPTIONS = {"one file": ["--no-cache"], "one file, no history": ["--no-cache", "--no-history"]}
# Of a page that n processes share, PSS counts 1/n for each, and RSS all of it.
MEMORY_FIELDS = {"memory": "pss", "resident": "rss"}
CORES = str(len(os.sched_getaffinity(0)))
ONE_FILE_LINES = 1800  # as long as java.util.ArrayList


def build_commands(workload, target, directory):
    """Return each tool's command line. Only the cached workload keeps a cache between runs."""
    pmd_cache = ["--cache", directory / "pmd.cache"] if workload == "cached" else ["--no-cache"]
    pmd_options = ["-R", RULES, "-t", CORES, *pmd_cache]
    commands = {
        "creak": ["creak", "check", target, *OPTIONS.get(workload, [])],
        # Through a shell, since conda-forge's launcher has no #! line.
        "pmd": ["sh", "-c", 'exec pmd check --no-progress "$@"', "sh", *pmd_options, "-d", target],
    }
    if workload != "cached":
        commands["lizard"] = ["lizard", "-l", "java", "-t", CORES, target]
        commands["bca"] = ["bca", "metrics", "-O", "json", "-I", "*.java", target]
    return {tool: commands[tool] for tool in commands if tool in TOOLS[:2] or shutil.which(tool)}


def start_process(command, workload, directory):
    cache = directory / "creak"
    if workload != "cached":
        shutil.rmtree(cache, ignore_errors=True)
    with (directory / "output").open("wb") as output:
        environment = {**os.environ, "CREAK_CACHE": str(cache)}
        return subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, env=environment)


def wait_for_process(process, directory):
    status = process.wait()
    if not (directory / "output").stat().st_size and status:
        raise SystemExit(f"{process.args} printed nothing and exited with {status}")


def measure_seconds(command, workload, directory):
    start_time = time.perf_counter()
    wait_for_process(start_process(command, workload, directory), directory)
    return time.perf_counter() - start_time


def measure_megabytes(command, workload, directory):
    """Return the peak memory of the process tree of `command`."""
    process, peak = start_process(command, workload, directory), 0
    root_process = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.Error):
            processes = [root_process, *root_process.children(recursive=True)]
            samples = [member.memory_full_info() for member in processes]
            peak = max(peak, sum(getattr(sample, MEMORY_FIELDS[workload]) for sample in samples))
        time.sleep(0.1)
    wait_for_process(process, directory)
    return peak / 1e6


def measure_row(tree, files, workload, run_count, directory):
    target = tree
    if workload in OPTIONS:
        target = min(files, key=lambda file: abs(files[file] - ONE_FILE_LINES))
    commands = build_commands(workload, target, directory)
    measure = measure_megabytes if workload in MEMORY_FIELDS else measure_seconds
    unit = "{:.0f} MB" if workload in MEMORY_FIELDS else "{:.2f} s"
    if workload == "cached":
        for command in commands.values():
            measure_seconds(command, workload, directory)
    rounds = [
        {tool: measure(command, workload, directory) for tool, command in commands.items()}
        for _ in range(1 if workload in MEMORY_FIELDS else run_count)
    ]
    cells = [
        unit.format(statistics.median(result[tool] for result in rounds))
        if tool in commands
        else ""
        for tool in TOOLS
    ]
    ratio = statistics.median(result["pmd"] / result["creak"] for result in rounds)
    return [workload if target == tree else f"{workload}: `{target.name}`", *cells, f"{ratio:.1f}×"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("trees", nargs="+", type=Path, metavar="TREE")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--work", dest="workloads", action="append", choices=WORKLOADS, help="default: all"
    )
    arguments = parser.parse_args()
    print("| Tree | Work | Creak | PMD | lizard | bca | PMD ÷ Creak |\n|---|---|" + "--:|" * 5)
    for tree in arguments.trees:
        files = {file: file.read_bytes().count(b"\n") for file in sorted(tree.rglob("*.java"))}
        name = f"{tree.name}: {len(files):,} files, {sum(files.values()):,} lines"
        for workload in arguments.workloads or WORKLOADS:
            with tempfile.TemporaryDirectory() as directory:
                cells = [name, *measure_row(tree, files, workload, arguments.runs, Path(directory))]
            print(f"| {' | '.join(cells)} |", flush=True)
            name = ""


if __name__ == "__main__":
    main()
