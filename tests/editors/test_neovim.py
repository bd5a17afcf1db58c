"""The configuration from docs/editor.md, in headless Neovim."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.editors.workbench import SCRIPTS_DIRECTORY
from tests.gitrepo import GitRepo
from tests.java import ROOT, SAMPLE
from tests.requirements import require_program
from tests.server.client import run_creak_check

PRINT_DIAGNOSTICS = """
vim.cmd.edit("Library.java")
vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)
io.stdout:write(vim.json.encode(vim.tbl_map(function(item)
  return { item.code, item.lnum + 1, item.message }
end, vim.diagnostic.get(0))))
vim.cmd("quitall!")
"""


DISABLE_RULE = """
local function has_rule(buffer, rule)
  return vim.iter(vim.diagnostic.get(buffer)):any(function(item) return item.code == rule end)
end
local function wait_until(condition) assert(vim.wait(60000, condition)) end
local function get_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\\n")
end
local ok, result = pcall(function()
  if vim.uv.fs_stat("creak.toml") then
    vim.cmd.edit("creak.toml")
    vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# unsaved" })
  end
  vim.cmd.edit("Library.java")
  local java = vim.api.nvim_get_current_buf()
  wait_until(function() return has_rule(java, "god-class") end)
  vim.api.nvim_buf_set_lines(java, -1, -1, true, { "// typed" })
  vim.fn.search("class Library")
  vim.lsp.buf.code_action({
    filter = function(action) return action.title:find("Turn god-class", 1, true) end,
    apply = true,
  })
  wait_until(function() return vim.fs.basename(vim.api.nvim_buf_get_name(0)) == "creak.toml" end)
  vim.cmd.write()
  wait_until(function() return not has_rule(java, "god-class") end)
  vim.cmd.undo()
  return { settings = get_text(0), java = get_text(java) }
end)
io.stdout:write(vim.json.encode(ok and result or { error = result }))
vim.cmd("quitall!")
"""


def run_neovim(project, script):
    """Run the Lua `script` with the documented configuration, and parse its JSON output."""
    home = project.parent
    [configuration] = re.findall(
        r"```lua\n(.*?)```", (ROOT / "docs/editor.md").read_text(), re.DOTALL
    )
    (home / "init.lua").write_text(configuration)
    (home / "script.lua").write_text(script)
    xdg_directories = {
        f"XDG_{name}_HOME": str(home) for name in ("CONFIG", "DATA", "STATE", "CACHE")
    }
    process = subprocess.run(
        [require_program("nvim"), "--headless", "-u", "../init.lua", "-S", "../script.lua"],
        cwd=project,
        env={**os.environ, **xdg_directories, "PATH": f"{SCRIPTS_DIRECTORY}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
    return json.loads(process.stdout)


def test_documented_configuration_shows_the_findings_of_creak_check(tmp_path):
    project = shutil.copytree(SAMPLE, tmp_path / "library")
    expected = [
        [rule, line, rest[-1]] for rule, _, line, *rest in run_creak_check(project)["Library.java"]
    ]
    assert expected and sorted(run_neovim(project, PRINT_DIAGNOSTICS)) == sorted(expected)


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (None, b"[rules.god-class]\nenabled = false\n\n"),  # an empty buffer has one line
        (
            b"\xef\xbb\xbfhistory = false\r\n",
            b"\xef\xbb\xbf# unsaved\r\nhistory = false\r\n\r\n"
            b"[rules.god-class]\r\nenabled = false\r\n",
        ),
    ],
    ids=["missing", "unsaved-bom-crlf"],
)
def test_undo_after_disabling_a_rule_reverts_only_the_settings(tmp_path, saved, expected):
    project = shutil.copytree(SAMPLE, tmp_path / "library")
    GitRepo(project).commit({})
    if saved:
        (project / "creak.toml").write_bytes(saved)
    buffers = run_neovim(project, DISABLE_RULE)
    assert "error" not in buffers
    assert (project / "creak.toml").read_bytes() == expected
    assert "god-class" not in buffers["settings"]
    assert buffers["java"] == (project / "Library.java").read_text() + "// typed"
