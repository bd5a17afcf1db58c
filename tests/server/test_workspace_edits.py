"""Commands that edit files through `workspace/applyEdit`."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInternalError

from tests.server.client import apply_text_edits, wait_until

DISABLED = "[rules.god-class]\nenabled = false\n"


def build_capabilities(*, apply_edit=True):
    """A client without code action literals, document changes or resource operations."""
    return types.ClientCapabilities(
        workspace=types.WorkspaceClientCapabilities(apply_edit=apply_edit)
    )


async def disable_god_class(editor, library):
    await editor.execute_command("creak.disableRule", library.as_uri(), "god-class")


async def test_quick_fix_creates_missing_settings_through_the_client(editor, library):
    settings = library.with_name("creak.toml")
    await editor.start(library.parent)
    buffer = await editor.open(library)
    command = (await buffer.get_code_actions("Library {"))[
        "Turn god-class off for this project"
    ].command
    await editor.execute_command(command.command, *command.arguments)
    [(creation, change)] = [edit.document_changes for edit in editor.workspace_edits]
    assert (creation.kind, creation.uri) == ("create", settings.as_uri())
    assert creation.options.ignore_if_exists
    assert apply_text_edits("", change.edits) == DISABLED
    assert not settings.exists()
    [shown] = editor.client.shown_documents
    assert (shown.uri, shown.take_focus) == (settings.as_uri(), True)
    assert editor.messages == [f"Creak: save {settings} to turn god-class off"]

    settings.write_text(DISABLED)
    await wait_until(lambda: "god-class" not in editor.get_rules(library))
    await disable_god_class(editor, library)
    assert len(editor.workspace_edits) == 1
    assert editor.messages[1:] == [f"Creak: god-class is now off in {settings}"]


async def test_edit_preserves_bom_line_endings_and_comments(editor, library):
    settings = library.with_name("creak.toml")
    await editor.start(library.parent)
    for before, expected in [
        ("history = false # 🌲", f"history = false # 🌲\n\n{DISABLED}"),
        ("history = false\n\n\n", f"history = false\n\n{DISABLED}"),
        ("[rules.god-class]\nenabled = true # é\n", "[rules.god-class]\nenabled = false # é\n"),
        ("rules = {god-class = {enabled = true}}\n", "rules = {god-class = {enabled = false}}\n"),
    ]:
        for bom, newline in [("", "\n"), ("\ufeff", "\r\n")]:
            text = before.replace("\n", newline)
            settings.write_bytes(saved := (bom + text).encode())
            await disable_god_class(editor, library)
            [change] = editor.workspace_edits.pop().document_changes
            assert change.text_document.version is None
            # A file without a line ending gets LF.
            ending = newline if newline in text else "\n"
            assert apply_text_edits(text, change.edits) == expected.replace("\n", ending)
            assert settings.read_bytes() == saved


@pytest.mark.parametrize("bom", ["", "\ufeff"])
async def test_edit_applies_to_the_unsaved_buffer_until_it_is_closed(editor, library, bom):
    settings = library.with_name("creak.toml")
    settings.write_text("history = false\n")
    await editor.start(library.parent)
    buffer = editor.open_settings(settings, f"{bom}history = false\r\n")
    buffer.replace("history", "# unsaved\r\nhistory")
    await disable_god_class(editor, library)
    [change] = editor.workspace_edits.pop().document_changes
    assert change.text_document.version == buffer.version
    expected = buffer.text + f"\n{DISABLED}".replace("\n", "\r\n")
    assert apply_text_edits(buffer.text, change.edits) == expected

    buffer.set_text("[rules")
    await disable_god_class(editor, library)
    assert all(part in editor.messages[-1] for part in ("god-class", str(settings), "valid TOML"))
    assert editor.workspace_edits == []

    buffer.close()
    await disable_god_class(editor, library)
    [change] = editor.workspace_edits.pop().document_changes
    assert apply_text_edits(settings.read_text(), change.edits) == f"history = false\n\n{DISABLED}"
    assert editor.published == []


async def test_rejected_edit_is_reported(editor, library):
    await editor.start(library.parent)
    for editor.apply_edit_result in (
        types.ApplyWorkspaceEditResult(applied=False, failure_reason="read-only"),
        JsonRpcInternalError("read-only"),
    ):
        await disable_god_class(editor, library)
    assert ["rejected the edit (read-only)" in message for message in editor.messages] == [True] * 2
    assert editor.client.shown_documents == []
    assert not library.with_name("creak.toml").exists()


@pytest.mark.parametrize(
    ("apply_edit", "feature"), [(False, "workspace/applyEdit"), (True, "creating files")]
)
async def test_missing_capability_is_reported(editor, library, apply_edit, feature):
    settings = library.with_name("creak.toml")
    await editor.start(library.parent, capabilities=build_capabilities(apply_edit=apply_edit))
    await disable_god_class(editor, library)
    assert editor.messages == [
        f"Creak: the editor does not support {feature}; "
        f"set enabled = false under [rules.god-class] in {settings} manually"
    ]
    assert editor.workspace_edits == []
    assert not settings.exists()


async def test_client_without_code_action_literals_gets_working_commands(editor, library):
    settings = library.with_name("creak.toml")
    settings.touch()
    await editor.start(library.parent, capabilities=build_capabilities())
    buffer = await editor.open(library)
    commands = await buffer.get_code_actions("Library {")
    assert {type(command) for command in commands.values()} == {types.Command}

    disable = commands["Turn god-class off for this project"]
    await editor.execute_command(disable.command, *disable.arguments)
    assert apply_text_edits("", editor.workspace_edits.pop().changes[settings.as_uri()]) == DISABLED

    suppress = commands["Suppress god-class on Library"]
    await editor.execute_command(suppress.command, *suppress.arguments)
    buffer.set_text(apply_text_edits(buffer.text, editor.workspace_edits.pop().changes[buffer.uri]))
    assert '@SuppressWarnings("creak:god-class")' in buffer.text
    assert "god-class" not in {
        diagnostic.code for diagnostic in await buffer.wait_for_diagnostics()
    }

    await editor.execute_command(suppress.command, *suppress.arguments)
    assert "cannot suppress god-class: no current finding" in editor.messages[-1]
    assert editor.workspace_edits == []
