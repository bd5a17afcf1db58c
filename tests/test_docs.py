"""The links, paths, examples, API names and layers in the Markdown pages match the repository."""

import inspect
import re
import subprocess
import sys
import tomllib
from urllib.parse import unquote, urlsplit

import pytest

from creak import api
from tests.command import run_json, run_process
from tests.java import ROOT

PAGES = sorted(
    path
    for pattern in ("*.md", "docs/**/*.md", "exported/**/*.md", "vscode-client/*.md")
    for path in ROOT.glob(pattern)
)
PAGE_IDS = [path.relative_to(ROOT).as_posix() for path in PAGES]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
REPOSITORY_PATH = re.compile(
    r"(?<![\w./-])(?:analysis|benchmarks|docs|exported|samples|scripts|server|tests|training)"
    r"/[\w./-]*"
)
MAX_EXAMPLE_LINES = 10


def read_page(name):
    return (ROOT / name).read_text("utf-8")


def read_prose(path):
    return CODE_BLOCK.sub("", path.read_text("utf-8"))


def read_code_block(name, language):
    [code] = [code for tag, code in CODE_BLOCK.findall(read_page(name)) if tag == language]
    return code


def read_table_rows(name, heading):
    """Return the code spans of each cell, for the rows under `heading` that start with one."""
    section = read_page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [
        [re.findall(r"`(.+?)`", cell) for cell in line.strip("|").split("|")]
        for line in section.splitlines()
        if line.startswith("| `")
    ]


def list_anchors(path):
    """Return the anchors that GitHub derives from the headings, and one for each source line."""
    if path.suffix != ".md":
        return {f"L{number}" for number, _ in enumerate(path.read_bytes().splitlines(), 1)}
    headings = re.findall(r"^#+ (.+)", read_prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def list_broken_links(page):
    broken_links = []
    for link in re.findall(r"\]\(([^)\s]+)\)", read_prose(page)):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and url.fragment not in list_anchors(target)):
            broken_links.append(link)
    return broken_links


def test_link_check_detects_missing_files_and_anchors(tmp_path):
    (tmp_path / "A.java").write_text("class A {}\n")
    page = tmp_path / "page.md"
    valid_links = ["#its-a-b", "page.md#its-a-b", "A.java#L1", "https://example.invalid/a"]
    broken_links = ["missing.md", "#missing", "#comment", "A.java#L2"]
    links = " ".join(f"[text]({link})" for link in valid_links + broken_links)
    page.write_text(f"# It's `a-b`\n\n```sh\n# comment\n```\n\n{links}\n")
    assert list_broken_links(page) == broken_links


@pytest.mark.parametrize("page", PAGES, ids=PAGE_IDS)
def test_relative_links_and_anchors_resolve(page):
    assert list_broken_links(page) == []


@pytest.mark.parametrize("page", PAGES, ids=PAGE_IDS)
def test_repository_paths_in_code_spans_exist(page):
    code_spans = " ".join(re.findall(r"`([^`]+)`", read_prose(page)))
    assert [
        path for path in REPOSITORY_PATH.findall(code_spans) if not (ROOT / path).exists()
    ] == []


def test_readme_sample_matches_the_command_output():
    command, _, expected_output = read_code_block("README.md", "console").partition("\n")
    status, output, errors = run_process(ROOT, *command.removeprefix("$ creak ").split())
    assert (status, output, errors) == (1, expected_output, "")


def test_api_example_prints_the_same_findings_as_the_command(tmp_path, monkeypatch):
    example = read_code_block("docs/api.md", "python")
    assert len(example.splitlines()) <= MAX_EXAMPLE_LINES
    script_path = tmp_path / "example.py"
    script_path.write_text(example)
    monkeypatch.chdir(ROOT)
    output = subprocess.check_output([sys.executable, script_path], text=True, timeout=120)
    expected_lines = [
        "{path} {line} {rule} {symbol}".format(**finding)
        for finding in run_json("check", "--no-history", "samples")["findings"]
    ]
    assert expected_lines
    assert sorted(output.splitlines()) == sorted(expected_lines)


def test_documented_workspace_parameters_and_methods_exist():
    names = [row[0][0] for row in read_table_rows("docs/api.md", "`Workspace`")]
    calls = dict(name.removesuffix(")").split("(") for name in names if "(" in name)
    parameters = [name for name in names if "(" not in name]
    assert parameters == list(inspect.signature(api.Workspace).parameters)[: len(parameters)]
    assert parameters and calls
    for method, arguments in calls.items():
        signature = inspect.signature(getattr(api.Workspace(), method))
        documented_parameters = arguments.split(", ")
        assert documented_parameters == list(signature.parameters)[: len(documented_parameters)]


def test_documented_result_members_exist():
    rows = read_table_rows("docs/api.md", "Results")
    assert rows
    for [type_name], members, _ in rows:
        result_type = getattr(api, type_name)
        assert set(members) <= {*dir(result_type), *inspect.get_annotations(result_type)}
    assert issubclass(api.SourceError, api.CreakError)


@pytest.mark.parametrize("package", ["creak", "creak_server", "creak_training"])
def test_architecture_layers_match_the_import_contracts(package):
    contracts = tomllib.loads(read_page("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    [layers] = [
        contract["layers"] for contract in contracts if contract.get("containers") == [package]
    ]
    rows = read_table_rows("docs/architecture.md", f"Layers of `{package}`")
    assert [" | ".join(modules) for modules, _ in rows] == layers
