"""The workspace scan and the riskiest code."""

import asyncio
import os
import shutil

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcInternalError

from tests.gitrepo import GitRepo
from tests.server.client import LONG_METHOD_CLASS, run_creak_check, to_findings, wait_until


async def test_scan_matches_creak_check_and_tracks_file_changes(editor, library):
    root = library.parent
    (root / ".gitignore").write_text("Ignored.java\n")
    (root / "Ignored.java").write_text(LONG_METHOD_CLASS)
    (root / "Latin.java").write_bytes(b"/* caf\xe9 */ " + LONG_METHOD_CLASS.encode())
    await editor.start(root)
    await editor.execute_command("creak.scanWorkspace")
    published = {
        params.uri.rpartition("/")[2]: to_findings(params.diagnostics)
        for params in editor.published
    }
    assert published == run_creak_check(root)
    [(begin, *reports, end)] = editor.client.progress_reports.values()
    assert (begin.cancellable, reports[-1].message, end.kind) == (True, "4 of 4 files", "end")

    riskiest = await editor.execute_command("creak.listRiskiest")
    assert [unit["multiple"] for unit in riskiest] == sorted(
        (unit["multiple"] for unit in riskiest), reverse=True
    )
    ranked = next(unit for unit in riskiest if unit["name"] == "Library")
    assert ranked["methods"][0]["name"].startswith("importMembers(")

    # Closing an unsaved buffer restores the on-disk results.
    buffer = await editor.open(library, "class Library {}")
    assert editor.get_diagnostics(library) == []
    buffer.close()
    await wait_until(lambda: editor.get_diagnostics(library))

    added = root / "nested" / "Added.java"
    added.parent.mkdir()
    added.write_text(LONG_METHOD_CLASS)
    library.write_text("class Library {}")
    editor.notify_file_change(added, types.FileChangeType.Created)
    editor.notify_file_change(library, types.FileChangeType.Changed)
    await wait_until(
        lambda: editor.get_diagnostics(added) and editor.get_diagnostics(library) == []
    )

    shutil.rmtree(added.parent)
    editor.notify_file_change(added.parent, types.FileChangeType.Deleted)
    await wait_until(lambda: editor.get_diagnostics(added) == [])

    removal = types.WorkspaceFoldersChangeEvent([], [types.WorkspaceFolder(root.as_uri(), "")])
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(removal)
    )
    await wait_until(lambda: editor.get_diagnostics(root / "Latin.java") == [])


async def test_edits_are_analyzed_during_a_scan_and_cancellation_stops_it(editor, library):
    file_count, text = 2000, library.read_text()
    for index in range(file_count):
        library.with_name(f"Copy{index}.java").write_text(text)
    await editor.start(library.parent, options={"status": True})
    buffer = await editor.open(library)
    editor.client.progress_reports["scan"] = reports = []
    scan = asyncio.ensure_future(editor.execute_command("creak.scanWorkspace", token="scan"))
    await wait_until(lambda: len(reports) > 1)
    buffer.set_text("class Library {}")
    assert await buffer.wait_for_diagnostics() == []

    editor.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams("scan"))
    await scan
    assert reports[-1].kind == "end"
    assert len(editor.published) < file_count
    await wait_until(lambda: editor.statuses and editor.statuses[-1].scan == "partial")
    server = psutil.Process(editor.client._server.pid)
    await wait_until(lambda: not server.children(recursive=True))


async def test_scan_continues_when_progress_creation_is_rejected(editor, library):
    def reject(_):
        raise JsonRpcInternalError("no progress bar")

    editor.client.protocol.fm.features[types.WINDOW_WORK_DONE_PROGRESS_CREATE] = reject
    editor.client.protocol.fm.features[types.PROGRESS] = (progress := []).append
    await editor.start(library.parent)
    await editor.execute_command("creak.scanWorkspace")
    assert editor.get_diagnostics(library)
    assert (editor.messages, progress) == ([], [])


async def test_invalid_settings_in_one_folder_do_not_stop_the_scan(editor, library, tmp_path):
    invalid = shutil.copytree(library.parent, tmp_path / "invalid")
    (invalid / "creak.toml").write_text("[rules")
    library.with_name("Binary.java").write_bytes(bytes(100))
    await editor.start(invalid, library.parent)
    await editor.execute_command("creak.scanWorkspace")
    assert editor.get_diagnostics(library)
    assert "valid TOML" in editor.messages[0]
    assert editor.messages[1:] == ["Creak could not analyze 1 path; see the log."]


async def test_scanned_and_open_files_have_the_same_related_information(editor, library):
    async def scan_and_compare():
        await editor.execute_command("creak.scanWorkspace")
        scanned = editor.get_diagnostics(library)
        buffer = await editor.open(library)
        await wait_until(lambda: editor.get_diagnostics(library) == scanned)
        buffer.close()
        return scanned

    repository = GitRepo(library.parent)
    for index in range(30):
        repository.commit({"Library.java": f"{library.read_text()}// {index}\n"})
    await editor.start(library.parent)
    diagnostics = await scan_and_compare()
    rules = {item.code for item in diagnostics if item.related_information}
    assert rules >= {"long-method", "god-class", "feature-envy", "overflow"}

    # After a commit, an unchanged file is rescored from its cached metrics.
    repository.commit({"Other.java": "class Other {}"})
    assert {item.code for item in await scan_and_compare() if item.related_information} == rules


async def test_scan_reports_an_unreadable_directory(editor, library, capsys):
    # Permissions do not apply to root, but PATH_MAX does.
    path, descriptor = library.parent, os.open(library.parent, os.O_RDONLY)
    while len(bytes(path)) < os.pathconf(library.parent, "PC_PATH_MAX"):
        path /= "d" * 200
        os.mkdir(path.name, dir_fd=descriptor)
        parent, descriptor = descriptor, os.open(path.name, os.O_RDONLY, dir_fd=descriptor)
        os.close(parent)
    os.close(descriptor)
    await editor.start(library.parent)
    await editor.execute_command("creak.scanWorkspace")
    assert editor.get_diagnostics(library)
    assert editor.messages == ["Creak could not analyze 1 path; see the log."]
    await wait_until(lambda: f"WARNING: {path}: " in capsys.readouterr().err)


async def test_skipped_paths_are_not_errors(editor, library):
    root = library.parent
    (root / "creak.toml").write_text('exclude = ["Excluded.java"]\n')
    (root / ".gitignore").write_text("Ignored.java\n")
    (root / "link").symlink_to(root)
    for name in ("Excluded.java", "Ignored.java", "._Metadata.java"):
        (root / name).write_bytes(bytes(100))
    await editor.start(root)
    await editor.execute_command("creak.scanWorkspace")
    assert editor.get_diagnostics(library)
    assert editor.messages == []


async def test_riskiest_units_have_simple_names_and_qualified_symbols(editor, tmp_path):
    await editor.start(tmp_path)
    text = f"package shop; class Outer {{ static {LONG_METHOD_CLASS} }}"
    await editor.open(tmp_path / "Outer.java", text)
    classes = {unit["name"]: unit for unit in await editor.execute_command("creak.listRiskiest")}
    assert classes.keys() == {"Outer", "Sample"}
    assert classes["Sample"]["symbol"] == "shop.Outer.Sample"
    [method] = classes["Sample"]["methods"]
    assert method["name"].startswith("compute(")
    assert method["symbol"] == f"shop.Outer.Sample#{method['name']}"
