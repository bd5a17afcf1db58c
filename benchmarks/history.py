"""Time reading a repository's history: cold, cached, and after one more commit.

Usage: python benchmarks/history.py REPOSITORY
"""

import statistics
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left
from functools import partial
from pathlib import Path

from creak.core.file_history import FileHistory
from creak.git.repository import Repository
from creak.history.provider import HistoryProvider

COMMIT_COUNT = 10_000
RUN_COUNT = 7


def run_git(directory, *arguments):
    process = subprocess.run(["git", "-C", directory, *arguments], check=True, capture_output=True)
    return process.stdout.decode().split()


def count_commits(clone, commit):
    return int(run_git(clone, "rev-list", "--count", commit)[0])


def time_read(clone, cache, files):
    start = time.perf_counter()
    provider = HistoryProvider(cache)
    assert all(isinstance(provider.get_history(clone / file), FileHistory) for file in files)
    return time.perf_counter() - start


def main(source):
    with tempfile.TemporaryDirectory() as directory:
        clone, cache = Path(directory, "clone"), Path(directory, "cache")
        run_git(".", "clone", "--shared", "--no-checkout", source, clone)
        mainline = run_git(clone, "rev-list", "--first-parent", "--reverse", "HEAD")
        # Bisect for the first mainline commit with COMMIT_COUNT ancestors.
        max_index = max(len(mainline) - RUN_COUNT - 1, 0)
        start_index = bisect_left(
            mainline, COMMIT_COUNT, hi=max_index, key=partial(count_commits, clone)
        )
        run_git(clone, "update-ref", "HEAD", mainline[start_index])
        all_files = list(Repository(clone).list_java_files("HEAD"))
        files = all_files[:5]
        print(f"{count_commits(clone, 'HEAD')} commits, {len(all_files)} files")

        cold_times = [time_read(clone, cache / str(run), files) for run in range(3)]
        cache /= "0"
        cached_times = [time_read(clone, cache, files) for _ in range(RUN_COUNT)]
        all_file_times = [time_read(clone, cache, all_files) for _ in range(3)]
        update_times = []
        for commit in mainline[start_index + 1 : start_index + 1 + RUN_COUNT]:
            run_git(clone, "update-ref", "HEAD", commit)
            update_times.append(time_read(clone, cache, files))
    for label, times in (
        ("first read", cold_times),
        ("cached, 5 files", cached_times),
        ("cached, every file", all_file_times),
        ("one new commit, 5 files", update_times),
    ):
        print(f"{label:26}{statistics.median(times) * 1000:8.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
