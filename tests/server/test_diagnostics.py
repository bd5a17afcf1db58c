"""Diagnostics while typing."""

import asyncio
import random

import pytest
from lsprotocol import types

from tests.gitrepo import GitRepo
from tests.java import CASES, build_branching_method
from tests.server.client import LONG_METHOD_CLASS, run_creak_check, to_findings, wait_until


async def test_diagnostics_match_creak_check_and_include_related_information(editor, library):
    await editor.start(library.parent)
    buffer = await editor.open(library)
    diagnostics = await buffer.wait_for_diagnostics()
    assert to_findings(diagnostics) == run_creak_check(library.parent)["Library.java"]
    assert {item.source for item in diagnostics} == {"creak"}

    related_by_rule = {item.code: item.related_information for item in diagnostics}
    block = related_by_rule["long-method"][0]
    lines = block.location.range.start.line + 1, block.location.range.end.line + 1
    assert block.message.startswith("Extract lines {}–{} into a method".format(*lines))
    assert len(related_by_rule["god-class"]) >= 2
    envy_target = related_by_rule["feature-envy"][0].location.range.start
    assert buffer.text.split("\n")[envy_target.line][envy_target.character :].startswith("member")
    assert "tokens end on this line" in related_by_rule["overflow"][0].message

    buffer.close()
    await wait_until(lambda: editor.get_diagnostics(library) == [])


async def test_random_edits_ending_in_valid_java_match_creak_check(editor, library):
    generator, directory = random.Random(0), library.parent
    fragments = [
        "{",
        "}",
        '"',
        "/*",
        "(",
        "\n",
        "\r\n",
        "\f",
        "🌲",
        "é",
        "class X ",
        "// ",
        "if (a) ",
    ]
    await editor.start(directory)
    buffer = await editor.open(library)
    findings_by_file = {}
    for round_number in range(12):
        undo = []
        for _ in range(generator.randint(1, 8)):
            start = generator.randrange(len(buffer.text))
            end = min(start + generator.choice([0, 1, 20, 900]), len(buffer.text))
            if "\r" in buffer.text[start - 1 : start] + buffer.text[end - 1 : end]:
                continue  # no position lies inside a CRLF
            inserted = "".join(generator.choices(fragments, k=generator.randint(0, 3)))
            undo.append((start, start + len(inserted), buffer.text[start:end]))
            buffer.splice(start, end, inserted)
            if generator.random() < 0.3:
                await buffer.wait_for_diagnostics()
        for edit in reversed(undo):
            buffer.splice(*edit)
        method = build_branching_method(f"added{round_number}", generator.randint(0, 30))
        prefix = generator.choice(["", "\f\n", "/* 🌲é */", "\r\n\r\n"])
        if generator.random() < 0.3:
            buffer.set_text(
                buffer.text.replace("class Library {", f"class Library {{{prefix}{method}")
            )
        else:
            buffer.replace("class Library {", f"class Library {{{prefix}{method}")
        findings_by_file[f"Round{round_number}.java"] = to_findings(
            await buffer.wait_for_diagnostics()
        )
        (directory / f"Round{round_number}.java").write_bytes(buffer.text.encode())
    assert findings_by_file == run_creak_check(directory, *findings_by_file)
    versions = [item.version for item in editor.published]
    assert versions == sorted(versions)


async def test_syntax_error_keeps_and_shifts_previous_results(editor, library):
    await editor.start(library.parent)
    buffer = await editor.open(library)
    original = to_findings(await buffer.wait_for_diagnostics())
    lenses = [lens.command.title for lens in await buffer.get_lenses()]

    buffer.replace("package", "\n\npackage")
    buffer.replace("class Library {", "class Library { void incomplete() { if (Math.min(")
    shifted = [
        (rule, severity, line + 2, column, end_line + 2, *rest)
        for rule, severity, line, column, end_line, *rest in original
    ]
    assert to_findings(await buffer.wait_for_diagnostics()) == shifted
    assert [lens.command.title for lens in await buffer.get_lenses()] == lenses
    assert "before the syntax error" in await buffer.get_hover("importMembers")

    (library.parent / "creak.toml").write_text("[rules.god-class]\nenabled = false\n")
    await wait_until(lambda: "god-class" not in editor.get_rules(library))
    assert to_findings(editor.get_diagnostics(library)) == [
        finding for finding in shifted if finding[0] != "god-class"
    ]

    # Valid Java that the unpatched grammar rejects does not count as a syntax error.
    pattern = (CASES / "qualified_record_pattern.java").read_text()
    buffer.set_text(pattern + LONG_METHOD_CLASS)
    assert any("compute has" in item.message for item in await buffer.wait_for_diagnostics())


async def test_edits_are_debounced_per_document(editor, tmp_path):
    await editor.start(tmp_path)
    edited, idle = [
        await editor.open(tmp_path / name, LONG_METHOD_CLASS) for name in ("A.java", "B.java")
    ]
    await edited.get_lenses()
    editor.published.clear()
    for _ in range(20):
        edited.replace("class", " class")
    await edited.wait_for_diagnostics()
    assert [item.version for item in editor.published if item.uri == edited.uri] == [21]

    idle.replace("class", " class")
    while not idle.get_publications():
        edited.replace("class", " class")
        await asyncio.sleep(0.02)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 18), ("utf-16", 14), ("utf-32", 12)])
async def test_positions_use_the_negotiated_encoding(editor, encoding, column):
    await editor.start(encoding=encoding)
    assert editor.capabilities.position_encoding == encoding
    method = build_branching_method("compute").removeprefix("    int ")
    text = f"class A {{\n\f\n/*🌲🌲*/\t int {method}}}\n"
    buffer = await editor.open("untitled:Untitled-1", text)
    name = types.Position(2, column)
    buffer.send_change(types.TextDocumentContentChangePartial(types.Range(name, name), "re"))
    diagnostic = next(
        item for item in await buffer.wait_for_diagnostics() if item.code == "long-method"
    )
    assert diagnostic.message.startswith("recompute has")
    assert diagnostic.range == types.Range(name, types.Position(2, column + len("recompute")))


async def test_equivalent_windows_uris_identify_one_document(editor):
    await editor.start()
    buffer = await editor.open("file:///C:/My%20Code/Sample.java", LONG_METHOD_CLASS)
    original_uri, buffer.uri = buffer.uri, "file:///c%3A/My%20Code/Sample.java"
    buffer.set_text("class Sample {}")
    await wait_until(lambda: editor.get_diagnostics(original_uri) == [])


async def test_deleted_or_renamed_file_is_cleared(editor, library):
    await editor.start(library.parent)
    text = (await editor.open(library)).text
    library.unlink()
    editor.notify_file_change(library, types.FileChangeType.Deleted)
    await wait_until(lambda: editor.get_diagnostics(library) == [])

    library.write_text(text)
    editor.notify_file_change(library, types.FileChangeType.Created)
    await wait_until(lambda: editor.get_diagnostics(library))

    renamed = library.parent.rename(library.parent.with_name("renamed"))
    rename = types.FileRename(library.parent.as_uri(), renamed.as_uri())
    editor.client.workspace_did_rename_files(types.RenameFilesParams([rename]))
    await wait_until(lambda: editor.get_diagnostics(library) == [])


async def test_history_matches_creak_check_and_follows_head(editor, library):
    repository, text = GitRepo(library.parent), library.read_text()
    for index in range(30):
        repository.commit({"Other.java": f"class Other {{ int v{index}; }}"})
    await editor.start(library.parent)
    buffer = await editor.open(library)
    before = run_creak_check(library.parent)["Library.java"]
    await wait_until(lambda: to_findings(editor.get_diagnostics(library)) == before)
    assert "git history" in await buffer.get_hover("Library {")

    for index in range(8):
        repository.commit({"Library.java": f"{text}// {index}\n"}, "Fix a bug")
    after = run_creak_check(library.parent)["Library.java"]
    assert after != before
    await wait_until(lambda: to_findings(editor.get_diagnostics(library)) == after)
