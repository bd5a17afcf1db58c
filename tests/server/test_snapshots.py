"""Snapshots of the LSP messages, with the fixture bundle and no git history."""

import json

import pytest
from lsprotocol import types
from lsprotocol.converters import get_converter

from creak.util.sqlite_cache import get_cache_directory
from tests.java import ROOT
from tests.server.client import wait_until

BUNDLE = ROOT / "tests/fixtures/released/bundle"


@pytest.fixture
def serialize(library):
    """Convert a message to its JSON form, with placeholder paths and rounded floats."""
    converter = get_converter()
    placeholders = {
        library.parent.as_uri(): "<project>",
        get_cache_directory().absolute().as_uri(): "<cache>",
        str(BUNDLE): "<bundle>",
    }

    def convert(message):
        text = json.dumps(converter.unstructure(message), ensure_ascii=False)
        for value, placeholder in placeholders.items():
            text = text.replace(value, placeholder)
        return json.loads(text, parse_float=lambda digits: round(float(digits), 2))

    return convert


async def test_lsp_messages(editor, library, serialize, snapshot):
    library.with_name("creak.toml").write_text(f"model = '{BUNDLE}'\nhistory = false\n")
    await editor.start(library.parent, options={"status": True})
    assert serialize(editor.capabilities) == snapshot(name="initialize")
    await wait_until(lambda: len(editor.registered) == 2)
    assert serialize(editor.registered) == snapshot(name="registrations")

    buffer = await editor.open(library)
    assert serialize(await buffer.wait_for_diagnostics()) == snapshot(name="diagnostics")
    assert serialize(await buffer.get_hover("Library {")) == snapshot(name="class hover")
    assert serialize(await buffer.get_hover("importMembers")) == snapshot(name="method hover")
    assert serialize(await buffer.get_lenses()) == snapshot(name="lenses")
    actions = list((await buffer.get_code_actions("importMembers")).values())
    for action in actions:
        action.diagnostics = [
            types.Diagnostic(item.range, item.code) for item in action.diagnostics
        ]
    assert serialize(actions) == snapshot(name="code actions")

    await editor.execute_command("creak.scanWorkspace")
    assert serialize(await editor.execute_command("creak.listRiskiest")) == snapshot(
        name="riskiest"
    )
    await wait_until(lambda: editor.statuses and editor.statuses[-1].scan == "complete")
    assert editor.statuses[-1]._asdict() == snapshot(name="status")
