"""Messages before `initialize` and after `shutdown`, as raw JSON-RPC."""

import json
import re
import subprocess

import pytest
from lsprotocol import types

from tests.server.client import SERVER_PATH

URI = "untitled:A.java"
INITIALIZE = {"method": "initialize", "params": {"capabilities": {}, "processId": None}}
LENSES = {"method": "textDocument/codeLens", "params": {"textDocument": {"uri": URI}}}
DID_CLOSE = {"method": "textDocument/didClose", "params": {"textDocument": {"uri": URI}}}
DID_OPEN = {
    "method": "textDocument/didOpen",
    "params": {"textDocument": {"uri": URI, "languageId": "java", "version": 1, "text": ""}},
}


def exchange_messages(*messages):
    """Send `messages` and `exit`. Return the exit status, and each reply's id and error code."""
    bodies = [json.dumps({"jsonrpc": "2.0", **body}) for body in (*messages, {"method": "exit"})]
    frames = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    process = subprocess.run([SERVER_PATH], input=frames.encode(), capture_output=True, timeout=60)
    assert process.stderr == b""
    replies = map(json.loads, re.split(rb"(?s)Content-Length:.*?\r\n\r\n", process.stdout)[1:])
    codes = [(reply.get("id"), reply.get("error", {}).get("code")) for reply in replies]
    return process.returncode, codes


@pytest.mark.parametrize("request_body", [LENSES, {"method": "shutdown"}, {"method": "unknown"}])
def test_request_before_initialize_gets_server_not_initialized(request_body):
    expected = [(1, types.ErrorCodes.ServerNotInitialized)]
    assert exchange_messages({"id": 1, **request_body}) == (1, expected)


def test_notification_before_initialize_is_dropped():
    # Closing an open document would publish diagnostics.
    messages = DID_OPEN, {"id": 1, **INITIALIZE}, DID_CLOSE, {"id": 2, "method": "shutdown"}
    assert exchange_messages(*messages) == (0, [(1, None), (2, None)])


def test_second_initialize_and_requests_after_shutdown_get_invalid_request():
    invalid = types.ErrorCodes.InvalidRequest
    assert exchange_messages(
        {"id": 1, **INITIALIZE},
        {"id": 2, **INITIALIZE},
        DID_OPEN,
        {"id": 3, "method": "shutdown"},
        DID_CLOSE,
        {"id": 4, **LENSES},
        {"id": 5, "method": "shutdown"},
    ) == (0, [(1, None), (2, invalid), (3, None), (4, invalid), (5, invalid)])
