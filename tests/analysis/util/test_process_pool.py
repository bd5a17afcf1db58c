"""Parallel checks, worker crashes and process termination."""

import json
import multiprocessing
import os
import signal
import time
from functools import partial

import psutil
import pytest

from creak.util.process_pool import map_in_processes
from tests.command import CREAK, run_process, start_process
from tests.java import read_jdk_files

# As on macOS and Windows. A second thread would make forking unsafe.
SPAWNING_CREAK = (
    "-c",
    "import threading; threading.active_count = lambda: 2; import creak.cli.main as m; m.main()",
)


@pytest.fixture(scope="module")
def source_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("jdk")
    for name, text in read_jdk_files("java.base/java/util/", step=4).items():
        (directory / name.replace("/", "_")).write_text(text)
    return directory


@pytest.fixture(scope="module")
def serial_result(source_directory):
    return run_process(source_directory, "check", "--no-cache", "--jobs=1", "--format=json")


def start_parallel_check(source_directory, program=CREAK):
    """Start a check with two workers. Return the process and its children once both exist."""
    options = "--no-cache", "--jobs=2", "--format=json"
    # A test run in the background ignores SIGINT, and the child would inherit that.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = start_process(
        source_directory,
        "check",
        *options,
        program=program,
        start_new_session=True,
        preexec_fn=restore_sigint,
    )
    while len(workers := psutil.Process(process.pid).children()) < 2:
        assert process.poll() is None
        time.sleep(0.005)
    return process, workers


def test_parallel_output_equals_serial_output(source_directory, serial_result):
    process, _ = start_parallel_check(source_directory)
    assert process.communicate()[0] == serial_result[1]
    assert len({finding["rule"] for finding in json.loads(serial_result[1])["findings"]}) >= 4


def test_spawned_workers_produce_the_serial_output(source_directory, serial_result):
    process, _ = start_parallel_check(source_directory, SPAWNING_CREAK)
    assert process.communicate() == serial_result[1:]


def test_jobs_of_a_killed_worker_are_retried(source_directory, serial_result):
    process, workers = start_parallel_check(source_directory)
    workers[0].kill()
    assert process.communicate() == serial_result[1:]


def test_only_the_crashing_job_gets_the_crash_result():
    ignored_signal = signal.SIGWINCH
    jobs = [ignored_signal, signal.SIGKILL, ignored_signal, ignored_signal]
    results = map_in_processes(signal.raise_signal, jobs, 2, lambda _: "died")
    assert list(results) == [None, "died", None, None]


def test_jobs_are_retried_if_workers_are_killed_while_sending():
    result_bytes = 4_000_000  # exceeds the pipe buffer, so a worker blocks in the middle of sending
    existing_children = set(multiprocessing.active_children())
    results = map_in_processes(bytes, [result_bytes] * 12, 2, lambda _: b"")
    next(results)
    time.sleep(0.05)
    for worker in set(multiprocessing.active_children()) - existing_children:
        worker.kill()
    assert list(map(len, results)) == [result_bytes] * 11


def test_worker_exception_propagates_and_stops_all_workers():
    existing_children = set(multiprocessing.active_children())
    with pytest.raises(ValueError, match="must be non-negative"):
        list(map_in_processes(time.sleep, [600, -1], 2, lambda _: None))
    assert set(multiprocessing.active_children()) <= existing_children


@pytest.mark.parametrize("delay", [0, 0.001, 0.003, 0.01, 0.03, 0.1])
@pytest.mark.parametrize("program", [CREAK, SPAWNING_CREAK], ids=["fork", "spawn"])
def test_sigint_terminates_every_process_without_output(source_directory, program, delay):
    process, _ = start_parallel_check(source_directory, program)
    time.sleep(delay)
    os.killpg(process.pid, signal.SIGINT)
    # The workers keep the output pipes open until they exit.
    assert (*process.communicate(timeout=60), process.returncode) == ("", "", 130)


def test_workers_exit_when_the_parent_is_killed(source_directory):
    process, _ = start_parallel_check(source_directory)
    process.kill()
    assert process.communicate(timeout=60) == ("", "")  # returns once the workers close the pipes


def test_closed_stdout_exits_with_status_141_and_no_error(source_directory):
    process = start_process(source_directory, "metrics")
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)
