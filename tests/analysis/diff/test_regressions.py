"""`creak check --staged` and `--diff`, on real repositories."""

import os

import pytest

from creak.api import RULES
from creak.util.errors import CreakError
from tests.analysis.diff.support import (
    FRESH,
    NEW,
    OLD_TILL,
    SHOP,
    TILL,
    TOTAL,
    WEIGH,
    build_till,
    invoke_check,
    list_warnings,
    run_check,
)
from tests.gitrepo import GitRepo
from tests.java_builders import build_class, build_god_class, build_long_method


def test_base_commit_has_existing_warnings(repo):
    assert {("god-class", "shop.Shop"), TOTAL} <= set(run_check(repo.path)["warnings"])


def test_new_long_method_is_reported_and_an_existing_one_is_not(check_change):
    report = check_change(
        {
            TILL: build_class(
                "Till", build_long_method("weigh", word="mass"), build_long_method("total")
            )
        }
    )
    ((key, finding),) = report["warnings"].items()
    assert key == ("long-method", "shop.Till#weigh(int,int)")
    assert finding["message"].endswith("It is new.")


def test_small_edits_to_flagged_code_pass(check_change):
    report = check_change(
        {
            SHOP: build_god_class("Shop", 91),
            TILL: build_class("Till", build_long_method("total", 27)),
        }
    )
    assert (report["findings"], report["improved"]) == ([], 0)


def test_growth_is_reported_with_both_sizes_and_the_base(check_change, repo):
    base = repo.git("rev-parse", "--short=7", "HEAD")
    assert check_change({TILL: build_till(35)})["warnings"][TOTAL]["message"].endswith(
        f"Since the base (commit {base}), it grew from 154 to 214 lines "
        "and from 127 to 177 statements."
    )


def test_class_statement_limit_applies_regardless_of_class_size(repo):
    repo.commit({SHOP: build_god_class("Shop", 300), "creak.toml": "worse.days = 0"})
    repo.stage({SHOP: build_god_class("Shop", 315)})
    assert not run_check(repo.path, "--staged")["warnings"]
    repo.stage({SHOP: build_god_class("Shop", 330)})
    assert list_warnings(repo.path, "--staged") == [("god-class", "shop.Shop")]


def test_low_statement_limit_lowers_the_limit_on_added_statements(check_change):
    settings = "[worse]\nshare = 0.01\nstatements = 2\n"
    report = check_change(
        {"creak.toml": settings, TILL: build_class("Till", build_long_method("total", 26))}
    )
    assert TOTAL in report["warnings"]


def test_small_growth_into_a_warning_is_info(repo):
    def get_score(block_count):
        repo.write({"creak.toml": "rules.long-method.threshold = 0", TILL: build_till(block_count)})
        findings = run_check(repo.path, TILL)["findings"]
        return next(f["score"] for f in findings if f["rule"] == "long-method")

    threshold = (get_score(6) + get_score(7)) / 2
    settings = f"[rules.long-method]\nthreshold = 0\nwarning-threshold = {threshold}\n"
    repo.commit({"creak.toml": settings, TILL: build_till(6)})
    repo.stage({TILL: build_till(7)})
    assert TOTAL in list_warnings(repo.path, TILL)
    (finding,) = run_check(repo.path, "--staged")["findings"]
    assert (finding["rule"], finding["severity"]) == ("long-method", "info")
    assert "It became a warning since the base" in finding["message"]


def test_new_hint_on_existing_code_requires_the_minimum_growth(repo):
    def find_overflow(block_count):
        repo.stage({TILL: build_class("Till", build_long_method("total", block_count))})
        return [f for f in run_check(repo.path, "--staged")["findings"] if f["rule"] == "overflow"]

    repo.commit({TILL: build_class("Till", build_long_method("total", 21))})
    assert not [f for f in run_check(repo.path, TILL)["findings"] if f["rule"] == "overflow"]
    assert not find_overflow(24)
    assert [f for f in run_check(repo.path, TILL)["findings"] if f["rule"] == "overflow"]
    assert find_overflow(27)


@pytest.mark.parametrize(
    "files",
    [
        {TILL: OLD_TILL.replace(" ", "\n").replace("\n", "\r\n")},
        {TILL: None, "lib/Till.java": OLD_TILL.replace("shop", "lib")},
        {SHOP: None, "src/shop/Market.java": build_god_class("Market")},
        {TILL: build_class("Till", build_long_method("sum", parameters="long count, long limit"))},
        {TILL: build_class("Till"), NEW: build_class("Fresh", build_long_method("total"))},
    ],
    ids=["reformatted", "moved file", "renamed class", "new signature", "moved method"],
)
def test_moved_renamed_or_reformatted_code_is_not_reported(check_change, files):
    assert check_change(files)["findings"] == []


def test_reformatting_alone_does_not_create_a_warning(repo):
    text = build_class("Fresh", build_long_method("weigh", 20))
    repo.commit({NEW: text.replace("\n", "")})
    assert WEIGH in run_check(repo.path)["warnings"]
    repo.stage({NEW: text})
    assert run_check(repo.path, "--staged")["findings"] == []


def test_rank_among_the_riskiest_methods_is_neither_worse_nor_improved(repo):
    def build_source(**block_counts):
        methods = (build_long_method(name, n, word=name) for name, n in block_counts.items())
        return build_class("Till", *methods)

    def stage_methods(**block_counts):
        repo.stage({TILL: build_source(**block_counts)})
        report = run_check(repo.path, "--staged")
        return [f["symbol"].partition("#")[2][0] for f in report["findings"]], report["improved"]

    disabled = "".join(f"rules.{rule}.enabled = false\n" for rule in RULES if rule != "defect-risk")
    risk = "rules.defect-risk = {threshold = 1, method-threshold = 0}\n"
    repo.commit({"creak.toml": disabled + risk, TILL: build_source(a=40, b=30, c=21, d=20)})
    assert stage_methods(a=40, b=30, c=21, d=22) == ([], 0)  # d displaces c
    assert stage_methods(b=30, c=21, d=20) == ([], 1)  # d enters, because a is deleted
    assert stage_methods(a=40, b=30, c=21, d=20, e=50) == (["e"], 0)  # e displaces c
    assert stage_methods(a=40, b=30, c=21, d=20, e=10) == ([], 0)  # e is not reported
    assert stage_methods(a=40, b=30, c=21) == ([], 0)  # d was not reported


def test_splitting_and_deleting_count_as_improvements(check_change, repo):
    shop_finding_count = len(run_check(repo.path, SHOP)["findings"])
    assert check_change({SHOP: None})["improved"] == shop_finding_count
    split_method = build_long_method("total").replace(
        "if (count > 12 ", "} void rest() { if (count > 12 "
    )
    report = check_change({TILL: build_class("Till", split_method)})
    assert not report["warnings"] and report["improved"] > shop_finding_count
    assert "improved" in invoke_check(repo.path, "--diff", "main").stdout


def test_staged_reads_the_index_and_not_the_working_tree(repo):
    repo.stage({NEW: FRESH})
    repo.write(
        {NEW: build_class("Fresh"), TILL: build_class("Till", build_long_method("total", 60))}
    )
    assert list_warnings(repo.path, "--staged") == [WEIGH]
    (repo.path / NEW).unlink()
    assert list_warnings(repo.path, "--staged", NEW) == [WEIGH]


def test_diff_starts_at_the_merge_base(repo, monkeypatch):
    repo.git("switch", "-c", "topic")
    repo.commit({NEW: FRESH})
    repo.git("switch", "main")
    repo.commit({TILL: build_class("Till")})
    repo.git("switch", "topic")
    assert list_warnings(repo.path, "--diff", "main") == [WEIGH]
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    assert list_warnings(repo.path, "--staged") == [WEIGH]


def test_diff_reads_files_outside_a_sparse_checkout(repo):
    repo.commit({"lib/Fresh.java": FRESH})
    repo.git("sparse-checkout", "set", "src")
    assert list_warnings(repo.path, "--diff", "HEAD~") == [WEIGH]


def test_intent_to_add_entry_is_not_staged(repo):
    repo.write({NEW: FRESH})
    repo.git("add", "--intent-to-add", NEW)
    assert run_check(repo.path, "--staged")["findings"] == []
    assert list_warnings(repo.path, "--diff", "main") == [WEIGH]


def test_root_commit_is_compared_with_the_empty_tree(tmp_path, fixture_bundle):
    repo = GitRepo(tmp_path / "empty")
    assert run_check(repo.path, "--staged")["findings"] == []
    repo.stage({NEW: FRESH})
    assert list_warnings(repo.path, "--staged") == [WEIGH]


def test_merge_reports_only_regressions_against_every_parent(repo):
    repo.git("switch", "-c", "topic")
    repo.commit({NEW: FRESH, SHOP: build_god_class("Shop", 91)})
    repo.git("switch", "main")
    repo.commit({SHOP: build_god_class("Shop", 92)})
    assert repo.run("git", "merge", "topic").returncode == 1
    with pytest.raises(CreakError, match=r"Shop\.java.*git add"):
        invoke_check(repo.path, "--staged")
    repo.stage({SHOP: build_god_class("Shop", 92)})
    assert run_check(repo.path, "--staged")["findings"] == []
    assert run_check(repo.path, "--diff", "topic")["findings"] == []
    repo.stage({TILL: build_class("Till", build_long_method("total", 60))})
    assert list_warnings(repo.path, "--staged") == [TOTAL]


def test_linked_worktree_uses_its_own_index(repo, tmp_path):
    repo.git("worktree", "add", str(tmp_path / "linked"))
    linked = GitRepo(tmp_path / "linked", create=False)
    linked.stage({NEW: FRESH})
    assert list_warnings(linked.path, "--staged") == [WEIGH]
    assert run_check(repo.path, "--staged")["findings"] == []


def test_non_ascii_paths_are_relative_to_the_working_directory(repo):
    repo.stage({"mön dule/Fresh 𝒳.java": FRESH})  # noqa: RUF001
    for mode in (["--staged"], ["--diff", "main"]):
        finding = run_check(repo.path / "src", *mode)["warnings"][WEIGH]
        assert finding["path"] == "../mön dule/Fresh 𝒳.java"  # noqa: RUF001
        assert run_check(repo.path / "src", *mode, ".")["findings"] == []


def test_excludes_and_suppressions_apply(check_change):
    suppressed = FRESH.replace("int weigh", '@SuppressWarnings("creak:long-method") int weigh')
    files = {"creak.toml": 'exclude = ["/vendor/"]', "vendor/Fresh.java": FRESH, NEW: suppressed}
    assert not check_change(files, "vendor/Fresh.java", NEW)["warnings"]


def test_ignored_files_and_symlinks_are_skipped(check_change, repo):
    (repo.path / "Link.java").symlink_to("build/Fresh.java")
    report = check_change({".gitignore": "build/", "build/Fresh.java": FRESH})
    assert (report["findings"], report["problems"]) == ([], [])


def test_undecodable_file_does_not_hide_other_findings(repo):
    repo.stage({TILL: OLD_TILL.encode("utf-16"), NEW: FRESH})
    result = invoke_check(repo.path, "--staged")
    assert result.exit_code == 2
    assert "encoding" in result.stderr and "weigh" in result.stdout
    assert "0 findings improved" in result.stdout


def test_renamed_file_keeps_its_history(repo):
    for number in range(30):
        repo.commit({TILL: f"{OLD_TILL}// {number}"}, "Fix the total")
    repo.stage({TILL: None, "lib/Till.java": build_class("Till", build_long_method("total", 40))})
    report = run_check(repo.path, "--staged")
    assert report["history"] == {"files_with": 1, "files_without": {}}


@pytest.mark.parametrize("path", [TILL, NEW])
@pytest.mark.parametrize("block_count", [25, 26], ids=["identical copy", "edited copy"])
@pytest.mark.parametrize("edit", ["", "price++;"], ids=["original kept", "original edited"])
def test_copied_method_is_new_although_its_source_file_changes(repo, path, block_count, edit):
    original = build_long_method("total").replace("return", f"{edit} return")
    copy = build_long_method("total", block_count)
    if path == TILL:
        repo.stage({TILL: build_class("Till", f"class Fresh {{ {copy} }}", original)})
    else:
        repo.stage({TILL: build_class("Till", original, "// x\n"), NEW: build_class("Fresh", copy)})
    (symbol,) = [s for rule, s in list_warnings(repo.path, "--staged") if rule == "long-method"]
    assert symbol.endswith("Fresh#total(int,int)")


def test_lock_and_metadata_files_are_ignored(check_change):
    report = check_change({"src/shop/._Till.java": bytes(99), "src/shop/.#Till.java": FRESH})
    assert (report["findings"], report["problems"]) == ([], [])


@pytest.mark.parametrize("mode", [["--staged"], ["--diff", "HEAD"], ["--diff", "HEAD~.."]])
def test_naming_a_submodule_is_an_error(repo, tmp_path, mode):
    library = GitRepo(tmp_path / "library")
    library.commit({"A.java": "class A {}"})
    library.commit({"B.java": "class B {}"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "lib")
    repo.commit({})
    assert list_warnings(repo.path / "lib", *mode, ".") == []
    for paths in (["lib"], ["src", "lib"], ["lib/A.java"]):
        with pytest.raises(CreakError, match="belongs to a submodule"):
            invoke_check(repo.path, *mode, *paths)
    repo.git("submodule", "deinit", "lib")
    with pytest.raises(CreakError, match="belongs to a submodule"):
        invoke_check(repo.path, *mode, "lib")


def test_hook_without_java_files_still_validates_the_settings(repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    repo.stage({".pre-commit-config.yaml": "repos: [{hooks: [{id: creak}]}]", NEW: FRESH})
    assert list_warnings(repo.path, "--staged") == []
    repo.stage({"creak.toml": "histroy = false"})
    with pytest.raises(CreakError, match="histroy"):
        invoke_check(repo.path, "--staged")


def test_error_messages_give_the_remedy(repo, tmp_path):
    def get_error(directory, *arguments):
        with pytest.raises(CreakError) as error:
            invoke_check(directory, *arguments)
        return str(error.value)

    assert "git fetch" in get_error(repo.path, "--diff", "origin/mian")
    assert "'--output=written'" in get_error(repo.path, "--diff", "--output=written")
    assert "''" in get_error(repo.path, "--diff", "")
    assert "no such file" in get_error(repo.path, "--staged", "typo")
    assert "needs a git repository" in get_error(tmp_path, "--staged")
    assert invoke_check(repo.path, "--staged", "--diff", "main").exit_code == 2
    repo.git("branch", "old")
    repo.commit({TILL: build_class("Till")})
    shallow = repo.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    assert "--unshallow" in get_error(shallow.path, "--diff", "origin/old")
    partial = repo.clone(tmp_path / "partial", "--filter=blob:none")
    assert "--filter" in get_error(partial.path, "--diff", "origin/old")


def test_review_writes_no_file_and_runs_no_program_from_the_git_config(repo, tmp_path):
    repo.stage({NEW: FRESH, ".gitattributes": "*.java filter=a=b diff=custom"})
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    # Git runs the filter on a file that is no older than the index, to see whether it changed.
    os.utime(repo.path / ".git/index", (1, 1))
    keys = (
        "core.fsmonitor core.pager diff.external diff.custom.textconv filter.a=b.clean gpg.program"
    )
    for key in keys.split():
        repo.git("config", key, str(program))
    repo.git("config", "filter.a=b.required", "true")

    def take_snapshot():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = take_snapshot()
    assert list_warnings(repo.path, "--staged") == [WEIGH]
    assert list_warnings(repo.path, "--diff", "main") == [WEIGH]
    assert take_snapshot() == before
    repo.run("git", "diff-index", "-c", "HEAD")
    assert (tmp_path / "ran").exists()
