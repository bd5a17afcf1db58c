"""Source files and commands that the tests of `--staged` and `--diff` share."""

import json
import os
import re
import sys
from contextlib import chdir
from pathlib import Path

from tests.command import run_command
from tests.java import ROOT
from tests.java_builders import build_class, build_long_method

SHOP = "src/shop/Shop.java"
TILL = "src/shop/Till.java"
NEW = "src/shop/Fresh.java"
OLD_TILL = build_class("Till", build_long_method("total"))
FRESH = build_class("Fresh", build_long_method("weigh", word="mass"))
WEIGH = ("long-method", "shop.Fresh#weigh(int,int)")
TOTAL = ("long-method", "shop.Till#total(int,int)")


def build_till(block_count, method_name="total"):
    """Return a class whose only method has `5 * block_count + 2` statements."""
    return build_class("Till", build_long_method(method_name, block_count))


def invoke_check(directory, *arguments):
    with chdir(directory):
        return run_command("check", *arguments)


def run_check(directory, *arguments):
    """Return the JSON report, with its warnings by rule and symbol under "warnings"."""
    result = invoke_check(directory, "--format", "json", *arguments)
    report = json.loads(result.stdout)
    report["warnings"] = {
        (finding["rule"], finding["symbol"]): finding
        for finding in report["findings"]
        if finding["severity"] == "warning"
    }
    assert result.exit_code == (1 if report["warnings"] else 0), result.output
    return report


def list_warnings(directory, *arguments):
    return list(run_check(directory, *arguments)["warnings"])


def read_recipe(language, prefix):
    """Return the code block of the hook's guide that starts with `prefix`."""
    guide = (ROOT / "docs" / "hook-and-ci.md").read_text("utf-8")
    return re.search(rf"```{language}\n({re.escape(prefix)}.*?)```", guide, re.DOTALL)[1]


def install_hook(repo, name, script):
    path = repo.path / ".git/hooks" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(script)
    path.chmod(0o755)


def get_hook_path():
    """Return a `PATH` on which a hook finds `creak`."""
    return f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
