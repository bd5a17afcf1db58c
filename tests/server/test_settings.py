"""Per-folder settings and bundles: reloading, and recovery from invalid files."""

import shutil

from lsprotocol import types

from creak.api import DEFAULT_DIRECTORY
from tests.server.client import wait_until


async def test_each_folder_has_its_own_settings(editor, library, tmp_path):
    other = shutil.copytree(library.parent, tmp_path / "other") / library.name
    (other.parent / "creak.toml").write_text(
        'exclude = ["Old.java"]\n[rules.long-method]\nenabled = false\n'
    )
    scope = other.parent.as_uri()
    editor.client.set_configuration({"codeLens": False}, section="creak", scope_uri=scope)
    await editor.start(library.parent, other.parent)
    first, second = await editor.open(library), await editor.open(other)
    assert editor.get_rules(library) - editor.get_rules(other) == {"long-method"}
    assert await first.get_lenses()
    assert not await second.get_lenses()
    assert (
        await (await editor.open(other.with_name("Old.java"), first.text)).wait_for_diagnostics()
        == []
    )

    editor.client.set_configuration({"history": "no"}, section="creak", scope_uri=scope)
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    await wait_until(lambda: editor.messages)
    assert editor.messages == ["Creak: setting creak.history must be true or false, got 'no'"]
    assert await second.get_lenses()


async def test_invalid_settings_are_reported_once_and_reloaded_when_fixed(editor, library):
    settings = library.with_name("creak.toml")
    settings.write_text("histroy = false\n")
    await editor.start(library.parent, options={"status": True})
    buffer = await editor.open(library)
    await editor.open(library.with_name("Loan.java"))
    buffer.replace("package", " package")
    assert await buffer.wait_for_diagnostics() == []
    assert await buffer.get_hover("importMembers") is None
    [message] = editor.messages
    assert f"{settings}: " in message and "'histroy'; did you mean 'history'?" in message
    await wait_until(lambda: editor.statuses and editor.statuses[-1].problems)

    settings.write_text("history = false\n")
    await wait_until(lambda: editor.get_diagnostics(library) and not editor.statuses[-1].problems)
    assert len(editor.messages) == 1


async def test_corrupt_bundle_is_reported_once_and_reloaded_when_fixed(editor, library):
    bundle = shutil.copytree(DEFAULT_DIRECTORY, library.with_name("bundle"))
    graph = next(bundle.glob("god-class*.onnx"))
    original_bytes = graph.read_bytes()
    library.with_name("creak.toml").write_text('model = "bundle"\n')
    await editor.start(library.parent)
    buffer = await editor.open(library)
    assert await buffer.wait_for_diagnostics()

    graph.write_bytes(original_bytes[:100])
    await wait_until(lambda: editor.messages)
    buffer.replace("package", " package")
    assert await buffer.wait_for_diagnostics() == []
    [message] = editor.messages
    assert graph.name in message

    graph.write_bytes(original_bytes)
    await wait_until(lambda: editor.get_diagnostics(library))


async def test_untrusted_workspace_cannot_select_the_bundle(editor, library):
    library.with_name("creak.toml").write_text('model = "missing"\n')
    editor.client.set_configuration({"model": "also-missing"}, section="creak")
    await editor.start(library.parent, options={"trusted": False})
    await editor.execute_command("creak.scanWorkspace")
    assert editor.get_diagnostics(library)
    assert "Model: default" in await (await editor.open(library)).get_hover("importMembers")
    assert editor.messages == []
