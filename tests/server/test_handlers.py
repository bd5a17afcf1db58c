"""Hovers, lenses and quick fixes."""

import asyncio
import re
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from creak_server.lsp.uris import uri_to_path
from tests.gitrepo import GitRepo
from tests.java import build_branching_method
from tests.server.client import wait_until


def run_explain(directory, target):
    command = [sys.executable, "-m", "creak", "explain", target]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True).stdout


async def test_hover_shows_scores_attributions_coverage_and_an_offline_link(editor, library):
    await editor.start(library.parent)
    buffer = await editor.open(library)
    hover = await buffer.get_hover("importMembers")
    assert re.search(r"defect-risk.* \d+\.\d× typical", hover)
    assert len(re.findall(r"(?:raised|lowered): .* \(typical: ", hover)) == 3
    assert re.search(r"overflow.* 512-token code model sees", hover)
    page = uri_to_path(re.search(r"\[long-method\]\((.*?)\)", hover)[1])
    assert page.read_text() == run_explain(library.parent, "long-method")
    assert await buffer.get_hover("package") is None

    buffer.replace("importMembers", "__import__")
    assert r"\_\_import\_\_" in await buffer.get_hover("__import__")


async def test_plain_text_hover_matches_creak_explain(editor, library):
    plain = types.HoverClientCapabilities(content_format=[types.MarkupKind.PlainText])
    capabilities = types.ClientCapabilities(
        text_document=types.TextDocumentClientCapabilities(hover=plain)
    )
    await editor.start(library.parent, capabilities=capabilities)
    buffer = await editor.open(library)
    hover = await buffer.get_hover("importMembers")
    cli_output = run_explain(
        library.parent, f"Library.java:{buffer.find_position('importMembers').line + 3}"
    )
    assert all(line in cli_output for line in hover.split("\n"))

    lens = next(
        lens
        for lens in await buffer.get_lenses()
        if lens.range.start == buffer.find_position("importMembers")
    )
    await editor.execute_command(lens.command.command, *lens.command.arguments)
    assert editor.messages == [hover]


async def test_lenses_show_the_risk_and_its_change_since_head(editor, tmp_path):
    repository = GitRepo(tmp_path)
    repository.commit({"Shop.java": "class Shop {\n    int small() { return 1; }\n}\n"})
    await editor.start(tmp_path)
    buffer = await editor.open(tmp_path / "Shop.java")
    [lens] = await buffer.get_lenses()
    committed = re.fullmatch(r"risk (\d+\.\d×) typical", lens.command.title)[1]

    buffer.replace("    int small", build_branching_method("compute") + "    int small")
    class_lens, method_lens = await buffer.get_lenses()
    assert f"typical, up from {committed} at HEAD" in class_lens.command.title
    assert method_lens.range.start == buffer.find_position("compute")
    assert "long-method" in method_lens.command.title

    repository.commit({"Shop.java": buffer.text})
    await wait_until(lambda: len(buffer.get_publications()) > 1)
    assert "HEAD" not in (await buffer.get_lenses())[0].command.title


async def test_quick_fix_suppresses_a_finding(editor, library):
    await editor.start(library.parent)
    buffer = await editor.open(library, library.read_text().replace("\n", "\r\n"))
    fix = (await buffer.get_code_actions("importMembers"))["Suppress long-method on importMembers"]
    [change] = fix.edit.document_changes
    [edit] = change.edits
    assert change.text_document.version == buffer.version
    assert edit.new_text == '@SuppressWarnings("creak:long-method")\r\n    '
    buffer.replace("public int importMembers", f"{edit.new_text}public int importMembers")
    remaining_rules = [
        item.code for item in await buffer.wait_for_diagnostics() if "importMembers" in item.message
    ]
    assert "long-method" not in remaining_rules
    assert "suppressed (score" in await buffer.get_hover("importMembers")


async def test_invalid_request_gets_an_error_and_the_server_keeps_running(editor, library):
    await editor.start(library.parent)
    with pytest.raises(JsonRpcInvalidParams, match=r"unknown command 'creak\.nothing'"):
        await editor.execute_command("creak.nothing")
    with pytest.raises(JsonRpcInvalidParams, match=r"expects \[uri, rule\]"):
        await editor.execute_command("creak.disableRule", library.as_uri(), "no-such-rule")

    protocol = editor.client.protocol
    protocol.get_message_type = lambda method: None  # so that a malformed request can be sent
    response = protocol.send_request(types.TEXT_DOCUMENT_HOVER, {"position": "nowhere"})
    del protocol.get_message_type  # restore before awaiting: server requests need it
    with pytest.raises(JsonRpcInvalidParams):
        await asyncio.wrap_future(response)

    unopened = types.HoverParams(
        types.TextDocumentIdentifier("file:///A.java"), types.Position(0, 0)
    )
    assert await editor.client.text_document_hover_async(unopened) is None
    await editor.open(library)
    assert "long-method" in editor.get_rules(library)
