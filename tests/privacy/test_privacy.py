"""No entry point opens a connection, or writes outside Creak's cache and its named output."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.java import SAMPLE
from tests.requirements import require_program, skip_or_fail

SCRIPTS = sysconfig.get_path("scripts")
# onnxruntime's first upload comes about ten seconds after it is imported.
SERVER_LIFETIME_SECONDS = 20


@pytest.fixture
def project(tmp_path):
    project = shutil.copytree(SAMPLE, tmp_path / "project")
    for index in range(90):  # enough bytes for worker processes to start
        shutil.copy(SAMPLE / "Library.java", project / f"Copy{index}.java")
    return project


@pytest.fixture
def run_isolated(tmp_path, project):
    """Run a shell script; return its output, its connections and the files that it created."""
    unshare = [require_program("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*unshare, require_program("ip"), "link"], capture_output=True).returncode:
        skip_or_fail("network namespaces")

    def run_script(script):
        home, temporary_directory = tmp_path / "home", tmp_path / "tmp"
        home.mkdir()
        temporary_directory.mkdir()
        initial_paths = set(tmp_path.rglob("*"))
        # A minimal environment: onnxruntime's own opt-out and `CI` would hide a connection.
        environment = {k: v for k, v in os.environ.items() if k.startswith("PYTHON")}
        environment |= {"HOME": str(home), "TMPDIR": str(temporary_directory)}
        environment["PATH"] = f"{SCRIPTS}:{os.environ['PATH']}"
        trace = [
            require_program("strace"),
            "-f",
            "--seccomp-bpf",
            "-qq",
            "-e",
            "trace=connect,sendto",
        ]
        sandbox = [sys.executable, Path(__file__).with_name("sandbox.py")]
        process = subprocess.run(
            [*unshare, *sandbox, *trace, "sh", "-ec", script],
            cwd=project,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert process.returncode == 0, process.stderr
        report = json.loads(process.stdout)
        assert report["status"] == 0, process.stderr
        # The trace also shows a connection or a DNS query that bypasses the proxy.
        connections = report["requests"] + re.findall(r".*sa_family=AF_INET.*", process.stderr)
        new_files = {
            path.relative_to(tmp_path).as_posix()
            for path in set(tmp_path.rglob("*")) - initial_paths
            if path.is_file() and not path.is_relative_to(home / ".cache/creak")
        }
        return process.stderr, connections, new_files

    return run_script


def test_sandbox_detects_a_connection_and_a_file(run_isolated):
    code = (
        "import os, socket; port = int(os.environ['https_proxy'].rpartition(':')[2]); "
        "client = socket.create_connection(('127.0.0.1', port)); client.send(b'ping'); "
        "client.recv(1)"
    )
    _, connections, new_files = run_isolated(f'touch ~/id; python -c "{code}"')
    assert "ping" in connections and any("AF_INET" in line for line in connections)
    assert new_files == {"home/id"}


def test_commands_stay_offline(run_isolated):
    output, connections, new_files = run_isolated(
        "creak check --jobs 2 --fail-on never; creak metrics Loan.java; "
        "creak explain Library.java; creak report -o report.html"
    )
    assert "Checked 93 files" in output
    assert (connections, new_files) == ([], {"project/report.html"})


def test_server_stays_offline(run_isolated, project):
    text = (project / "Library.java").read_text()
    document = {"uri": "untitled:A.java", "languageId": "java", "version": 1, "text": text}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": {"capabilities": {}, "rootUri": project.as_uri()},
        },
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {
            "id": 2,
            "method": "workspace/executeCommand",
            "params": {"command": "creak.scanWorkspace"},
        },
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    frames = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    (project / "input").write_bytes(frames.encode())
    (project / "output").touch()
    wait_for_scan = "until grep -q Copy89 output; do sleep 0.2; done"
    _, connections, new_files = run_isolated(
        f"(cat input; {wait_for_scan}; sleep {SERVER_LIFETIME_SECONDS}) | creak-server > output"
    )
    assert "untitled:A.java" in (project / "output").read_text()
    assert (connections, new_files) == ([], set())


def test_training_stays_offline(run_isolated):
    output, connections, new_files = run_isolated(
        "creak-train evaluate --recorded --plot plot.svg; creak-train study --help; "
        "python -c 'import creak_training, torch, transformers, optimum.exporters.onnx'"
    )
    assert "Size alone" in output
    assert (connections, new_files) == ([], {"project/plot.svg"})
