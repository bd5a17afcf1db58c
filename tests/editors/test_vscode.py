"""The .vsix in real VS Code. Set SCREENSHOTS to a directory to save screenshots."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editors.workbench import (
    EXTENSION_DIRECTORY,
    SCRIPTS_DIRECTORY,
    CodeServer,
    Window,
    wait_until,
)
from tests.gitrepo import GitRepo
from tests.java import SAMPLE, build_branching_method
from tests.requirements import skip_or_fail

SYSTEM_PATH = "/usr/bin:/bin"


@pytest.fixture(scope="module")
def code_server(tmp_path_factory):
    vsix = EXTENSION_DIRECTORY / "creak.vsix"
    if not vsix.exists():
        skip_or_fail("the extension: run `npm ci && npm run package` in vscode-client")
    installation = CodeServer(tmp_path_factory.mktemp("code"))
    installation.install(vsix)
    return installation


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "library")


def save_screenshot(window, name):
    if directory := os.environ.get("SCREENSHOTS"):
        window.page.screenshot(path=Path(directory, f"{name}.png"))


def test_diagnostics_lenses_hover_scan_and_quick_fix(code_server, browser, project):
    GitRepo(project).commit({})
    code_server.configure({})
    with code_server.run(f"{SCRIPTS_DIRECTORY}:{SYSTEM_PATH}") as address:
        window = Window(browser, address, project)
        page = window.page
        window.open_file("Loan.java")
        expect(window.status).to_contain_text("Creak: 0")
        window.run_command("View: Toggle Problems")
        problems = page.locator(".markers-panel")
        page.locator(".editor-instance .view-lines").click()
        page.keyboard.press("Control+End")
        page.keyboard.insert_text(f"class Shelf {{\n{build_branching_method('compute')}}}")
        expect(problems).to_contain_text("compute has")
        save_screenshot(window, "typed")

        window.open_file("Library.java")
        window.move_cursor(22, 16)
        expect(window.lenses.first).to_contain_text(re.compile(r"risk\s\d+\.\d×\stypical"))
        page.get_by_role("tab", name="Creak").click()
        window.run_command("Creak: Scan Workspace")
        expect(page.get_by_role("treeitem", name="Member").first).to_be_visible()
        page.get_by_role("treeitem", name="library.Member").click()
        window.expect_cursor(5, 14)
        page.get_by_role("treeitem", name="library.Library").first.click()
        window.expect_cursor(22, 14)

        page.locator(".editor-instance .view-lines").click()
        window.move_cursor(82, 20)
        window.run_command("Show or Focus Hover")
        expect(window.hover).to_contain_text("chance of needing a fix")
        save_screenshot(window, "hover")
        page.keyboard.press("Escape")

        window.show_quick_fixes("Suppress long-method")
        save_screenshot(window, "quick-fix")
        window.select_quick_fix("Suppress long-method")
        expect(page.locator(".editor-instance .view-lines")).to_contain_text("creak:long-method")
        expect(problems).not_to_contain_text("importMembers has")
        page.close()


def test_undo_after_disabling_a_rule_reverts_only_the_settings(code_server, browser, project):
    settings, java = project / "creak.toml", project / "Library.java"
    expected_java = java.read_text() + "// typed"
    code_server.configure({})
    with code_server.run(f"{SCRIPTS_DIRECTORY}:{SYSTEM_PATH}") as address:
        window = Window(browser, address, project)
        page = window.page
        active_tab, text = page.locator(".tab.active"), page.locator(".editor-instance .view-lines")
        problems = page.locator(".markers-panel")

        def disable_rule(rule, line, column):
            page.get_by_role("tab", name="Library.java").click()
            text.click()
            window.move_cursor(line, column)
            window.show_quick_fixes(f"Turn {rule} off")
            window.select_quick_fix(f"Turn {rule} off")
            expect(active_tab).to_contain_text("creak.toml")
            expect(text).to_contain_text(f"[rules.{rule}]")

        window.open_file("Library.java")
        page.keyboard.press("Control+End")
        page.keyboard.insert_text("// typed")
        window.run_command("View: Toggle Problems")
        expect(problems).to_contain_text("god-class")

        disable_rule("god-class", 22, 16)  # creates and saves creak.toml
        expect(problems).not_to_contain_text("god-class")
        page.keyboard.press("Control+z")
        wait_until(lambda: not settings.exists())
        expect(problems).to_contain_text("god-class")

        disable_rule("god-class", 22, 16)
        expect(problems).not_to_contain_text("god-class")
        saved = settings.read_text()
        assert saved == "[rules.god-class]\nenabled = false\n"

        page.keyboard.press("Control+Home")
        page.keyboard.insert_text("# unsaved\n")
        disable_rule("long-method", 82, 20)  # edits the unsaved text, and does not save it
        expect(window.notifications).to_contain_text("to turn long-method off")
        assert settings.read_text() == saved

        page.keyboard.press("Control+z")
        expect(text).not_to_contain_text("long-method")
        window.run_command("File: Save All Files")
        wait_until(lambda: settings.read_text() == f"# unsaved\n{saved}")

        disable_rule("long-method", 82, 20)  # the buffer is clean, so the edit is saved
        expect(problems).not_to_contain_text("long-method")
        page.keyboard.press("Control+z")
        expect(text).not_to_contain_text("long-method")
        window.run_command("File: Save All Files")
        expect(problems).to_contain_text("long-method")
        wait_until(lambda: java.read_text() == expected_java)
        page.close()


def test_untrusted_workspace_cannot_select_the_server_and_bundled_wheel_installs(
    code_server, browser, project, tmp_path
):
    marker, workspace_server = tmp_path / "executed", project / "server.sh"
    workspace_server.write_text(
        f"#!/bin/sh\ntouch '{marker}'\nexec '{SCRIPTS_DIRECTORY}/creak-server'\n"
    )
    workspace_server.chmod(0o755)
    (project / ".vscode").mkdir()
    (project / ".vscode/settings.json").write_text(
        json.dumps({"creak.path": str(workspace_server)})
    )
    code_server.configure({"creak.python": sys.executable})
    with code_server.run(SYSTEM_PATH) as address:
        window = Window(browser, address, project)
        window.open_file("Library.java")
        window.notifications.get_by_role("button", name="Install").click()
        expect(window.status).to_contain_text(re.compile("Creak: [1-9]"))
        assert not marker.exists()

        window.trust_workspace()
        wait_until(marker.exists)
        window.page.close()
