"""A minimal LSP client, so that client overhead does not distort the editor benchmark."""

import json
import subprocess
import sysconfig
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, Self

SCRIPTS_DIRECTORY = Path(sysconfig.get_path("scripts"))
Message = dict[str, Any]


class Client:
    def __init__(self, directory: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [SCRIPTS_DIRECTORY / "creak-server"], stdin=pipe, stdout=pipe
        )
        self.texts: dict[str, list[str]] = {}  # by URI, as lines
        self._versions: dict[str, int] = {}
        self._published: dict[str, int] = {}
        self._responses: dict[int, Message] = {}
        self._ids = count()
        self.request("initialize", capabilities={}, rootUri=directory.as_uri(), processId=None)
        self.notify("initialized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.request("shutdown")
        self._send({"method": "exit"})
        self.process.communicate()

    def notify(self, method: str, **params: Any) -> None:
        self._send({"method": method, "params": params})

    def send_request(self, method: str, **params: Any) -> int:
        request_id = next(self._ids)
        self._send({"id": request_id, "method": method, "params": params or None})
        return request_id

    def has_response(self, request_id: int) -> bool:
        return request_id in self._responses

    def wait_for_result(self, request_id: int) -> Any:
        self._read_until(lambda: self.has_response(request_id))
        return self._responses.pop(request_id)["result"]

    def request(self, method: str, **params: Any) -> Any:
        return self.wait_for_result(self.send_request(method, **params))

    def open(self, path: Path) -> str:
        uri, text = path.as_uri(), path.read_text()
        self.texts[uri], self._versions[uri] = text.split("\n"), 1
        document = {"uri": uri, "languageId": "java", "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return uri

    def replace_line(self, uri: str, line: int, text: str) -> None:
        positions = [
            {"line": line, "character": column} for column in (0, len(self.texts[uri][line]))
        ]
        self.texts[uri][line] = text
        self._versions[uri] += 1
        self.notify(
            "textDocument/didChange",
            textDocument={"uri": uri, "version": self._versions[uri]},
            contentChanges=[{"range": {"start": positions[0], "end": positions[1]}, "text": text}],
        )

    def wait_for_diagnostics(self, uri: str) -> None:
        self._read_until(lambda: self._published.get(uri) == self._versions[uri])

    def _send(self, message: Message) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _read_until(self, condition: Callable[[], bool]) -> None:
        output = self.process.stdout
        assert output
        while not condition():
            length = int(output.readline().split(b":")[1])
            while output.readline().strip():
                pass
            message = json.loads(output.read(length))
            match message:
                case {"method": "window/showMessage", "params": {"type": 1, "message": text}}:
                    raise RuntimeError(text)
                case {"method": "textDocument/publishDiagnostics", "params": {"version": version}}:
                    self._published[message["params"]["uri"]] = version
                case {"id": request_id}:
                    self._responses[request_id] = message


def measure_milliseconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return (time.perf_counter() - start) * 1000
