"""Time `check`'s modes, `metrics` and `report` as whole processes, on a real repository.

Usage: python benchmarks/hook.py REPOSITORY [staged|diff|recheck|metrics|report]...

REPOSITORY is a full clone with thousands of Java files, such as Apache ActiveMQ. It is only read.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CREAK = Path(sys.executable).with_name("creak")
FILES_PER_COMMIT = 5
COMMIT_COUNT = 9
RUN_COUNT = 5


def run_git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def list_java_files(*command):
    return run_git(*command, "--", "*.java").splitlines()


def list_java_commits(*options):
    return run_git("rev-list", *options, "HEAD", "--", "*.java").split()


def time_command(*arguments):
    start_time = time.perf_counter()
    process = subprocess.run([CREAK, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert process.returncode in (0, 1) and b"Traceback" not in process.stderr, process.stderr
    return time.perf_counter() - start_time


def print_times(label, *times):
    spread = f"  ({min(times):.2f} to {max(times):.2f})" if len(times) > 1 else ""
    print(f"{label:58}{statistics.median(times):6.2f} s{spread}", flush=True)


def time_repeatedly(label, *arguments):
    print_times(label, *(time_command(*arguments) for _ in range(RUN_COUNT)))


def time_staged():
    """Replay real commits in order. Before each, HEAD has moved since Creak last ran."""
    head = run_git("rev-parse", "HEAD").strip()
    commits = []
    for commit in list_java_commits("--first-parent", "--no-merges"):
        if len(list_java_files("diff", "--name-only", f"{commit}~", commit)) == FILES_PER_COMMIT:
            commits.insert(0, commit)
        if len(commits) > COMMIT_COUNT:
            break
    times = []
    for commit in commits:
        run_git("checkout", "--force", commit)
        run_git("reset", "--soft", f"{commit}~")
        times.append(time_command("check", "--staged"))
    print_times(
        f"--staged, {FILES_PER_COMMIT} files, first run (reads the whole history)", times[0]
    )
    print_times(f"--staged, {FILES_PER_COMMIT} files, {COMMIT_COUNT} real commits", *times[1:])
    run_git("checkout", "--force", head)


def time_diff():
    for commit_count, run_count in ((3, RUN_COUNT), (30, 3), (600, 1)):
        base = f"HEAD~{commit_count}"
        label = f"--diff, {len(list_java_files('diff', '--name-only', base)):,} changed files"
        print_times(label, *(time_command("check", "--diff", base) for _ in range(run_count)))


def time_recheck():
    """Check the whole tree at each of the last Java commits, as CI does with a restored cache."""
    head, times = run_git("rev-parse", "HEAD").strip(), []
    for commit in reversed(list_java_commits(f"-{RUN_COUNT + 1}")):
        run_git("checkout", "--force", commit)
        times.append(time_command("check"))
    print_times("check, all files, after one more commit", *times[1:])
    run_git("checkout", "--force", head)


def time_file_and_tree(label, *arguments):
    files = sorted(list_java_files("ls-files"), key=os.path.getsize)
    Path(os.environ["CREAK_CACHE"], "results.sqlite").unlink()  # metrics and report share results
    time_repeatedly(f"{label}, the median file, cached", *arguments, files[len(files) // 2])
    print_times(f"{label}, {len(files):,} files, cold", time_command(*arguments))
    print_times(f"{label}, {len(files):,} files, cached", time_command(*arguments))


def time_metrics():
    time_file_and_tree("metrics", "metrics")
    for output_format in ("json", "csv"):
        print_times(
            f"metrics, as {output_format}, cached",
            time_command("metrics", "--format", output_format),
        )


def time_report():
    time_file_and_tree("report", "report", "-o", "../report.html")


def main(source, *names):
    functions = time_staged, time_diff, time_recheck, time_metrics, time_report
    benchmarks = {function.__name__.removeprefix("time_"): function for function in functions}
    with tempfile.TemporaryDirectory() as directory:
        os.environ["CREAK_CACHE"] = f"{directory}/cache"
        run_git("clone", "--shared", "--no-checkout", source, f"{directory}/clone")
        os.chdir(f"{directory}/clone")
        run_git("sparse-checkout", "set", "--no-cone", "*.java", ".gitignore")
        run_git("checkout", "--detach")
        count = int(run_git("rev-list", "--count", "HEAD"))
        print(f"{len(list_java_files('ls-files')):,} Java files, {count:,} commits")
        for name in names or benchmarks:
            if name != "staged":  # `staged` times the first read of the history
                time_command("check", list_java_files("ls-files")[0])
            benchmarks[name]()


if __name__ == "__main__":
    main(*sys.argv[1:])
