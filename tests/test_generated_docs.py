"""The pages that docs/generate.py writes are current, and their examples work."""

import re
from pathlib import Path

import click
import pytest

from creak.config.loader import parse_settings
from creak.java.parsed_file import parse_file
from creak.rules.registry import OPTION_TYPES, RULES
from docs.generate import DOCS_DIRECTORY, RULE_EXAMPLES, render_command_sections, render_pages
from tests.command import run_json


def test_generated_pages_are_current():
    stale_names = [
        path.name for path, text in render_pages().items() if path.read_text("utf-8") != text
    ]
    assert not stale_names, "run `python docs/generate.py`"


def test_command_reference_renders_subcommands_and_escapes_table_cells():
    option = click.Option(["--mode"], type=click.Choice(["a", "b"]), help="Implies --dry-run.")
    command = click.Command("run", params=[option, click.Argument(["file"])], help="Run it.")
    group = click.Group(commands=[command], help="A tool.")
    assert list(render_command_sections(group, "tool"))[1].splitlines() == [
        "### `tool run`",
        "",
        "    tool run [OPTIONS] FILE",
        "",
        "Run it.",
        "",
        "| Option | Description |",
        "|---|---|",
        r"| `--mode [a\|b]` | Implies `--dry-run`. |",
    ]


@pytest.mark.parametrize("rule", RULES)
def test_rule_page_command_reports_the_example_unit(rule, monkeypatch):
    monkeypatch.chdir(DOCS_DIRECTORY.parent)
    page = (DOCS_DIRECTORY / "rules" / f"{rule}.md").read_text("utf-8")
    arguments = re.search(r"^    creak (check .*)", page, re.MULTILINE)[1].split()
    reported_units = {
        (finding["rule"], re.split(r"[.#]", finding["symbol"].partition("(")[0])[-1])
        for finding in run_json(*arguments)["findings"]
    }
    assert (rule, RULE_EXAMPLES[rule][1]) in reported_units


def test_settings_page_examples_parse():
    page = (DOCS_DIRECTORY / "settings.md").read_text("utf-8")
    toml, java = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    assert parse_settings(toml.encode(), Path("creak.toml"), OPTION_TYPES).worse.share == 0.1
    suppressed_rules = [
        suppression.rule
        for unit in parse_file(java, "Order").units
        for suppression in unit.suppressions
    ]
    assert suppressed_rules == ["god-class", "long-method", "feature-envy"]
