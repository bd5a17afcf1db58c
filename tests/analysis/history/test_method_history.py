"""A method's own commits, through real git."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from creak.api import HistoryUnavailable, Workspace
from creak.history import method_log
from tests.command import run_command
from tests.gitrepo import GitRepo
from tests.java import build_branching_method

pytestmark = pytest.mark.usefixtures("fixture_bundle")


def build_method(name="total", value=0):
    return (
        f"    int {name}(int count) {{\n"
        f"        int {name}Sum = {name}Price * count + {name}Fee;\n"
        f"        record({name}Sum, {name}Ledger);\n"
        f"        return {name}Sum + {value};\n"
        "    }\n"
    )


def build_class(*members, name="Shop"):
    return f"class {name} {{\n{''.join(members)}}}\n"


def build_shop(total=0, tax=0, name="Shop"):
    return build_class(build_method("total", total), build_method("tax", tax), name=name)


def read_history(repo, name="total", path="Shop.java", text=None, workspace=None, **options):
    workspace, path = workspace or Workspace(), repo.path / path
    history = HistoryUnavailable("not needed")
    analysis = workspace.analyze_text(path, text or path.read_text(), history=history)
    index = next(i for i, scored in enumerate(analysis.units) if name in scored.unit.name)
    return workspace.read_method_history(analysis, index, **options)


def list_subjects(repo, *arguments, **options):
    history = read_history(repo, *arguments, **options)
    assert history.stop_reason is None
    return [change.subject for change in history.changes]


@pytest.fixture
def repo(tmp_path):
    repo = GitRepo(tmp_path / "repo")
    repo.commit({"Shop.java": build_shop()}, "Create")
    return repo


def test_lists_the_last_changes_and_counts_those_of_the_year_before_head(repo):
    repo.commit({"Shop.java": build_shop(1)}, "Fix an old bug")
    commits = [
        repo.commit({"Shop.java": build_shop(value)}, subject, days=100)
        for value, subject in enumerate(["Round", "Fix a crash", "Cap", "Fix the cap"], 2)
    ]
    repo.commit({"Shop.java": build_shop(5, 1)}, "Fix the tax")
    history = read_history(repo)
    assert history.changes == (
        (commits[3], date(2021, 10, 20), "Fix the cap", "fix"),
        (commits[2], date(2021, 7, 12), "Cap", "change"),
        (commits[1], date(2021, 4, 3), "Fix a crash", "fix"),
    )
    assert (history.since, history.change_count, history.fix_count) == (date(2020, 10, 21), 4, 2)
    tax = read_history(repo, "tax")
    assert ([change.kind for change in tax.changes], tax.change_count) == (["fix", "added"], 1)


def test_omits_formatting_comments_moves_and_ignored_revisions(repo):
    repo.commit({"Shop.java": build_shop().replace("    ", "\t").replace("\n", "\r\n")}, "Tabs")
    repo.commit({"Shop.java": build_shop().replace(" * ", "/* each */*\n")}, "Comment")
    repo.commit({"Shop.java": build_class(build_method("tax"), build_method())}, "Reorder")
    ignored = repo.commit({"Shop.java": build_shop(1)}, "Apply a codemod")
    repo.commit({".git-blame-ignore-revs": f"# codemod\n{ignored}\n"})
    assert list_subjects(repo) == ["Create"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('String edited() { return "a b"; }', 'String edited() { return "a  b"; }'),
        ("int edited() { return a - b; }", "int edited() { return b - a; }"),
        ("synchronized int edited() { return 1; }", "int edited() { return 1; }"),
        ("int edited() { return 1; }", "int edited() { throw new Error(); }"),
        ("int edited() { return 1; }", "int edited(int scale) { return 1; }"),
        ("Op edited = x -> x + 1 + 2;", "Op edited = x -> x + 1;"),
        (build_method("sum"), build_method("sum").replace("int sum(", "int edited(")),
    ],
    ids=["literal", "order", "modifier", "rewrite", "parameter", "lambda", "rename"],
)
def test_detects_a_change(repo, old, new):
    repo.commit({"Shop.java": build_class(old)}, "Add")
    repo.commit({"Shop.java": build_class(new)}, "Edit")
    assert list_subjects(repo, "edited") == ["Edit", "Add"]


def test_method_with_the_text_of_another_has_its_own_history(repo):
    first, second = (build_class(build_method(), name=name) for name in ("First", "Second"))
    repo.commit({"Two.java": first}, "Add the first")
    repo.commit({"Two.java": second + first}, "Add the second")
    assert list_subjects(repo, path="Two.java") == ["Add the second"]


def test_extracted_method_is_added(repo):
    lines = [f"use(step{number}, {number});\n" for number in range(12)]
    repo.commit({"Shop.java": build_class("void run() {", *lines, "}")}, "Add")
    extracted = "void run() {", *lines[:8], "part(); }", "void part() {", *lines[8:], "}"
    repo.commit({"Shop.java": build_class(*extracted)}, "Fix by extracting")
    [change] = read_history(repo, "part").changes
    assert (change.subject, change.kind) == ("Fix by extracting", "added")


def test_follows_file_and_class_renames(repo):
    repo.commit({"Shop.java": build_shop(1)}, "Before")
    repo.commit({"Shop.java": None, "a [b]/Shop.java": build_shop(1)}, "Move")
    repo.commit({"a [b]/Shop.java": None, "Störe.java": build_shop(2, name="Störe")}, "Rename")
    assert list_subjects(repo, path="Störe.java") == ["Rename", "Before", "Create"]


def test_unrelated_deleted_file_is_not_followed(repo):
    text = build_class("int total(int size) { return queue.poll(size).weight; }")
    repo.commit({"Shop.java": None, "other/Shop.java": text}, "Replace")
    assert list_subjects(repo, path="other/Shop.java") == ["Replace"]


def test_lists_the_commits_of_both_branches_across_a_rename_but_not_the_merge(repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit({"Shop.java": build_shop().replace("int total(", "long total(")}, "Widen")
    repo.git("checkout", "-q", "main")
    repo.commit({"Shop.java": None, "new/Shop.java": build_shop(1)}, "Move and edit")
    repo.git("merge", "topic", "-m", "Merge the fix")
    assert list_subjects(repo, path="new/Shop.java") == ["Move and edit", "Widen", "Create"]


def test_omits_a_branch_whose_edit_the_merge_discarded(repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit({"Shop.java": build_shop(1, 1)}, "Discarded")
    repo.git("checkout", "-q", "main")
    repo.commit({"Shop.java": build_shop(2)}, "Kept")
    repo.git("merge", "-X", "ours", "topic", "-m", "Merge")
    assert list_subjects(repo) == ["Kept", "Create"]
    assert list_subjects(repo, "tax") == ["Discarded", "Create"]


@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.booleans()), max_size=6))
def test_counts_every_edit_and_revert_across_pages(tmp_path_factory, versions):
    repo = GitRepo(tmp_path_factory.mktemp("edits"))
    expected, previous = [], None
    for total, tax, is_reversed in [(0, 0, False), *versions]:
        methods = [build_method("total", total), build_method("tax", tax)]
        commit = repo.commit({"Shop.java": build_class(*methods[:: -1 if is_reversed else 1])})
        expected = [commit] * (total != previous) + expected
        previous = total
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(method_log, "_COMMITS_PER_PAGE", 2)
        history = read_history(repo)
    assert [change.commit for change in history.changes] == expected[:3]
    assert history.change_count == len(expected) - 1


def test_maps_unsaved_and_renamed_text_to_head(repo):
    text = "\n\n" + build_class(
        build_method("fresh"), build_method("tax"), build_method("total", 7)
    )
    statuses = {"fresh": "new", "tax": "committed", "total": "edited"}
    assert {name: read_history(repo, name, text=text).status for name in statuses} == statuses
    assert read_history(repo, path="Copy.java", text=build_shop()).status == "new"
    repo.write({"Shop.java": None, "Store.java": build_shop(name="Store")})
    assert list_subjects(repo, path="Store.java") == ["Create"]


def test_caches_by_head(repo, monkeypatch):
    workspace = Workspace()
    first = read_history(repo, workspace=workspace)
    with monkeypatch.context() as patch:
        patch.delattr(method_log._Walk, "read_history")
        assert read_history(repo, workspace=workspace, text=f"\n{build_shop(0, 1)}") == first
    repo.commit({"Shop.java": build_shop(1)}, "Edit")
    assert list_subjects(repo, workspace=workspace) == ["Edit", "Create"]


def test_none_for_a_class_disabled_history_and_a_shallow_or_empty_repository(repo, tmp_path):
    repo.commit({"Shop.java": build_shop(1)})
    assert read_history(repo, "Shop") is None
    assert read_history(repo, workspace=Workspace(overrides={"history": False})) is None
    assert read_history(repo.clone(tmp_path / "shallow", "--depth=1")) is None
    assert read_history(GitRepo(tmp_path / "empty"), text=build_shop()) is None


@pytest.mark.parametrize("object_filter", ["blob:none", "tree:0"])
def test_partial_clone_fetches_nothing(repo, tmp_path, object_filter):
    repo.commit({"Shop.java": build_shop(1)})
    clone = repo.clone(tmp_path / "partial", f"--filter={object_filter}")
    objects = clone.git("count-objects", "-v")
    output = run_command("explain", clone.path / "Shop.java:2").stdout
    assert "history       incomplete (this partial clone lacks older versions)\n" in output
    assert clone.git("count-objects", "-v") == objects


def test_runs_no_program_that_the_configuration_names(repo, tmp_path):
    repo.commit({"Shop.java": build_shop(1), ".gitattributes": "* diff=x filter=x\n"}, "Edit")
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n"
    signed = tmp_path / "commit"
    signed.write_text(repo.git("cat-file", "commit", "HEAD").replace("\n\n", signature, 1))
    repo.git("reset", "--soft", repo.git("hash-object", "-w", "-t", "commit", str(signed)))
    repo.git("notes", "add", "-m", "A note")
    program, marker = tmp_path / "program", tmp_path / "marker"
    program.write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    program.chmod(0o755)
    keys = "diff.x.textconv diff.x.command diff.external filter.x.clean filter.x.smudge gpg.program"
    for key in f"{keys} core.pager pager.rev-list pager.diff-tree core.fsmonitor".split():
        repo.git("config", key, str(program))
    for key in ("log.showSignature", "log.follow", "log.mailmap"):
        repo.git("config", key, "true")
    repo.git("config", "notes.displayRef", "refs/notes/*")
    repo.git("config", "i18n.logOutputEncoding", "UTF-16")

    assert list_subjects(repo) == ["Edit", "Create"]
    (repo.path / "Shop.java").rename(repo.path / "Store.java")
    assert list_subjects(repo, path="Store.java") == ["Edit", "Create"]
    assert not marker.exists()
    repo.run("git", "log", "--encoding=UTF-8", "-L2,5:Shop.java")
    assert marker.exists()


def test_unparsable_version_makes_the_count_a_lower_bound(repo):
    repo.commit({"Shop.java": "class Shop { <<<<<<< "}, "Break")
    repo.commit({"Shop.java": build_shop(1)}, "Restore")
    repo.commit({"Shop.java": build_shop(2)}, "Edit")
    output = run_command("explain", repo.path / "Shop.java:2").stdout
    assert "at least 1 change since 2019-09-18; incomplete (a committed version cannot" in output


def test_timeout_is_reported_and_cancellation_propagates(repo, monkeypatch):
    def cancel():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read_history(repo, check_cancelled=cancel)
    monkeypatch.setattr(method_log, "TIMEOUT_SECONDS", 0)
    assert read_history(repo) == HistoryUnavailable("timed out after 0 s")


def test_explain_escapes_and_truncates_subjects_and_names_no_author(repo):
    commit = repo.commit({"Shop.java": build_shop(1)}, "Fix \x1b[31m" + "x" * 200)
    repo.write({"Shop.java": build_shop(2)})
    output = run_command("explain", repo.path / "Shop.java:2").stdout
    assert "1 change since 2019-09-16, including 1 fix; edited since HEAD\n" in output
    assert f" 2020-09-15 {commit[:10]} (fix): Fix \\x1b[31m{'x' * 57}...\n" in output
    assert "Quill" not in output
    assert (
        "  history" not in run_command("explain", "--no-history", repo.path / "Shop.java:2").stdout
    )


def test_explain_bounds_the_histories_of_a_file_and_check_reads_none(repo, monkeypatch):
    methods = [build_branching_method(f"step{number}") for number in range(7)]
    repo.commit({"Shop.java": build_class(*methods)})
    monkeypatch.setattr("creak.cli.explain._HISTORY_TIMEOUT_SECONDS", 600)
    output = run_command("explain", repo.path / "Shop.java").stdout
    assert output.count("(added)") == 5
    assert "The history of 2 methods is omitted" in output
    monkeypatch.delattr(Workspace, "read_method_history")
    assert "long-method" in run_command("check", repo.path / "Shop.java").stdout
