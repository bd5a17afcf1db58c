import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
from click.testing import CliRunner

from creak_training.cli.main import main
from tests.checkpoints import build_method, save_checkpoint


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return save_checkpoint("roberta", tmp_path_factory.mktemp("checkpoint") / "tiny-roberta")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture
def study(data, tmp_path):
    """Run `creak-train study`. On success, the result has the output's `tables`."""

    def run_study(*arguments, data=data):
        out = tmp_path / "out"
        options = ["--data", data, "--out", out, "--jobs", 1]
        result = CliRunner().invoke(
            main, ["study", *map(str, [*arguments, *options])], catch_exceptions=False
        )
        result.out = out
        if result.exit_code == 0:
            tables = json.loads((out / "results.json").read_text())["tables"]
            result.tables = {name: pd.DataFrame(rows) for name, rows in tables.items()}
        return result

    return run_study


@pytest.fixture
def ubd(tmp_path):
    """Three releases in the Unified Bug Dataset's layout. Long classes tend to be defective."""
    root = tmp_path / "ubd" / "PROMISE"
    (root / "csv-class").mkdir(parents=True)
    for version in ("1.0", "1.1", "1.2"):
        rng = random.Random(version)
        sources = root / "src" / f"synapse-{version}" / "modules" / "src" / "shop"
        sources.mkdir(parents=True)
        rows = []
        for index in range(24):
            name, size, is_labeled = f"Part{index}", rng.randrange(1, 12), index < 18
            body = build_method(size, rng.random()).replace("} ", "}\n        ")
            text = f"package shop;\nclass {name} {{\n    // part {index}\n    {body}\n}}\n"
            (sources / f"{name}.java").write_text(text)
            rows.append(
                {"Name": name, "LongName": f"shop.{name}", "Path": f"src/shop/{name}.java"}
                | {"Line": 2, "EndLine": text.count("\n"), "LOC": size + 4, "WMC": size + 1}
                | {"wmc": rng.randrange(9) if is_labeled else None}
                | {"bug": int(is_labeled and (size > 6) != (index % 9 == 0))}
            )
        pd.DataFrame(rows).to_csv(root / "csv-class" / f"synapse-{version}-Class.csv", index=False)
    return root.parent


class EmbeddingHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server
        code = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        service.inputs.append(code)
        status, response = 200, {"data": [{"embedding": [len(code), code.count("\n"), 1.0]}]}
        if len(code) > service.limit:
            message = "This model's maximum context length is 8192 tokens."
            status, response = 400, {"error": {"message": message}}
        status, response = next(service.overrides, None) or (status, response)
        body = json.dumps(response).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch):
    """A mock OpenAI API on loopback. `overrides` yields responses that replace the default."""
    pytest.importorskip("openai")
    with HTTPServer(("127.0.0.1", 0), EmbeddingHandler) as server:
        server.inputs, server.limit, server.overrides = [], 10_000, iter(())
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
