"""VS Code for tests: code-server on loopback with Creak's .vsix, driven through Chromium."""

import json
import os
import re
import subprocess
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tests.java import ROOT
from tests.requirements import require_program

EXTENSION_DIRECTORY = ROOT / "vscode-client"
SCRIPTS_DIRECTORY = sysconfig.get_path("scripts")  # contains creak-server
TIMEOUT_SECONDS = 180
QUICK_FIX_TIMEOUT_SECONDS = 10
USER_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.autoIndent": "none",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.stickyScroll.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.banner": "never",
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "window.commandCenter": False,
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class CodeServer:
    """A code-server installation whose files are all under `home`."""

    def __init__(self, home):
        self.home = home
        self._command = [
            require_program("code-server"),
            *("--config", home / "config.yaml", "--user-data-dir", home / "data"),
            *("--extensions-dir", home / "extensions"),
        ]
        # An empty gallery prevents network requests for extensions.
        self._environment = {**os.environ, "EXTENSIONS_GALLERY": "{}"}

    def install(self, vsix):
        command = [*self._command, "--install-extension", vsix]
        subprocess.run(command, env=self._environment, check=True)

    def configure(self, settings):
        """Write the user settings, and `settings` as the machine settings."""
        for scope, values in (("User", USER_SETTINGS), ("Machine", settings)):
            (self.home / "data" / scope).mkdir(parents=True, exist_ok=True)
            (self.home / "data" / scope / "settings.json").write_text(json.dumps(values))

    @contextmanager
    def run(self, path):
        """Run with `path` as PATH, and yield the URL."""
        log = self.home / "log.txt"
        path = f"{Path(self._command[0]).parent}:{path}"  # for code-server's own Node.js
        options = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check"
        with log.open("w") as output:
            process = psutil.Popen(
                [*self._command, *options.split(), "--disable-proxy"],
                env={**self._environment, "PATH": path, "VSCODE_CLI": "1"},  # skip the login shell
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            yield wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text()))[0]
        finally:
            for child in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            process.wait()


class Window:
    def __init__(self, browser, address, directory):
        self.page = page = browser.new_page(viewport={"width": 1440, "height": 860})
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
        page.goto(f"{address}?folder={directory}")
        self.status = page.locator('[id="creak.creak.creak.status"]')
        self.lenses = page.locator(".codelens-decoration")
        self.hover = page.locator(".monaco-hover:visible")
        self.notifications = page.locator(".notifications-toasts")

    def open_file(self, name):
        self.page.get_by_role("treeitem", name=name).click()
        self.page.locator(".editor-instance .view-lines").click()

    def select_quick_pick(self, prefix, entry):
        """Type `prefix` and `entry` into the quick input, and select the entry."""
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(prefix + entry)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=entry).first.click()

    def run_command(self, title):
        self.select_quick_pick(">", title)

    def move_cursor(self, line, column):
        self.page.keyboard.press("Control+g")
        self.page.locator(".quick-input-box input").fill(f":{line}:{column}")
        expect(self.page.locator(".quick-input-list")).to_contain_text(f"line {line}")
        self.page.keyboard.press("Enter")
        self.expect_cursor(line, column)

    def expect_cursor(self, line, column):
        position = self.page.locator('[id="status.editor.selection"]')
        expect(position).to_contain_text(f"Ln {line}, Col {column}")

    def show_quick_fixes(self, expected_title):
        menu = self.page.locator(".action-widget", has_text=expected_title).first

        def request_menu():
            self.page.keyboard.press("Control+.")
            with suppress(PlaywrightTimeoutError):
                menu.wait_for(timeout=QUICK_FIX_TIMEOUT_SECONDS * 1000)
            return menu.is_visible()

        # VS Code's automatic request after a cursor move cancels a pending manual request.
        wait_until(request_menu)

    def select_quick_fix(self, title):
        rows = self.page.locator(".action-widget .monaco-list-row.action").all_inner_texts()
        for _ in range(next(index for index, row in enumerate(rows) if title in row)):
            self.page.keyboard.press("ArrowDown")
        self.page.keyboard.press("Enter")

    def trust_workspace(self):
        self.run_command("Workspaces: Manage Workspace Trust")
        self.page.get_by_role("button", name="Trust", exact=True).click()
