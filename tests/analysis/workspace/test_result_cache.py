"""A cached result always equals a cold one."""

import json
import os
import resource
import shutil

import pytest

from creak.history.provider import MIN_COMMITS
from tests.command import run_json, run_process
from tests.gitrepo import GitRepo
from tests.java import SAMPLE, build_branching_method, read_jdk_files
from tests.java_builders import build_class, build_god_class, build_long_method


@pytest.fixture
def project(tmp_path, monkeypatch, fixture_bundle):
    monkeypatch.setenv("CREAK_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(shutil.copytree(SAMPLE, tmp_path / "library"))
    return tmp_path / "library"


def test_cached_run_equals_a_cold_run_and_analyzes_nothing(project, monkeypatch):
    cold = run_json("check")
    assert cold == run_json("check", "--no-cache")
    monkeypatch.delattr("creak.workspace.job._analyze_file")
    assert run_json("check") == cold


@pytest.fixture
def repo(project):
    repo = GitRepo(project)
    for index, text in enumerate(read_jdk_files("java.base/", step=150).values()):
        repo.write({f"{'test' if index % 4 == 0 else 'src'}/Real{index}.java": text})
    hidden = build_god_class("Hidden").replace("public class", '@SuppressWarnings("creak") class')
    repo.write({"Hidden.java": f"{hidden}// creak: ignore\n", "Broken.java": "class B { int }"})
    for index in range(MIN_COMMITS):
        repo.commit({"Shop.java": build_god_class("Shop", 60 + index)}, "Fix the shop")
    return repo


@pytest.mark.parametrize("command", [("check", "--unused-suppressions"), ("metrics",)])
def test_commit_causes_rescoring_without_parsing(repo, monkeypatch, command):
    before = run_json(*command)
    repo.commit({"Gone.java": "class Gone {}"}, days=400)
    repo.commit({"Gone.java": None})
    cold = run_json(*command, "--no-cache")
    monkeypatch.delattr("creak.engine.analyzer.parse_file")
    assert before != run_json(*command) == cold

    repo.commit({"README": "A commit that touches no Java."})
    monkeypatch.delattr("creak.workspace.job._analyze_file")
    assert run_json(*command) == cold


def test_reset_to_an_earlier_commit_restores_its_results(repo):
    before = run_json("check")
    repo.commit({"Shop.java": build_god_class()}, days=400)
    assert run_json("check") != before
    repo.git("reset", "--hard", "HEAD~")
    assert run_json("check") == before


def test_edit_with_the_same_size_and_mtime_invalidates_the_result(project):
    path = project / "Library.java"
    before, stat = run_json("check"), path.stat()
    path.write_text(path.read_text().replace("importMembers", "importReaders"))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert before != run_json("check") == run_json("check", "--no-cache")


def test_changed_settings_invalidate_the_result(project):
    (project / "Tangle.java").write_text(f"class Tangle {{\n{build_branching_method()}}}")
    before = run_json("check")
    (project / "creak.toml").write_text("[rules.long-method]\nenabled = false\n")
    assert before != run_json("check") == run_json("check", "--no-cache")


def test_fully_cached_check_loads_neither_the_models_nor_the_grammar(repo):
    def list_native_imports():
        _, _, stderr = run_process(repo.path, "check", program=("-X", "importtime", "-m", "creak"))
        packages = {line.rpartition("|")[2].strip().split(".")[0] for line in stderr.splitlines()}
        return packages & {"numpy", "onnxruntime", "tree_sitter"}

    assert list_native_imports() == {"numpy", "onnxruntime", "tree_sitter"}
    assert list_native_imports() == set()


@pytest.mark.parametrize("command", [("check",), ("metrics",), ("check", "--staged")])
def test_non_utf8_file_name_survives_caching_and_rescoring(repo, command):
    name = os.fsdecode(b"Gr\xf6\xdfe.java")  # also the symbol of a compact source file's class
    repo.commit({name: build_long_method("total")})
    for _ in range(2):
        repo.stage({name: build_long_method("total", 60)})
        cold = run_json(*command, "--no-cache")
        assert json.dumps(name) in json.dumps(cold)
        assert run_json(*command) == run_json(*command) == cold
        repo.git("reset", "--hard")
        repo.commit({"Shop.java": build_god_class("Shop", repo.day)}, days=400)


@pytest.mark.parametrize("mode", [("--staged",), ("--diff", "HEAD")])
@pytest.mark.parametrize("new_path", ["Till.java", "moved/Till.java"], ids=["edited", "renamed"])
def test_cached_review_equals_a_cold_review(repo, monkeypatch, mode, new_path):
    def build_till(block_count):
        return build_class("Till", "void open() {}\n", build_long_method("total", block_count))

    repo.commit({"Till.java": build_till(25)}, "Fix the till")
    for _ in range(2):
        repo.stage({"Till.java": None, new_path: build_till(40)})
        cold = run_json("check", *mode, "--no-cache")
        assert "it grew from 154" in json.dumps(cold) and cold["history"]["files_with"] == 1
        assert run_json("check", *mode) == cold
        with monkeypatch.context() as patch:
            patch.delattr("creak.inference.models.load_models")
            assert run_json("check", *mode) == cold
        repo.git("reset", "--hard")
        repo.commit({"Shop.java": build_god_class("Shop", repo.day)}, days=400)


def test_cached_review_uses_the_current_history(repo):
    def list_reviewed_risks():
        repo.stage({"Loan.java": build_class("Loan", build_long_method("total", 60))})
        report = run_json("check", "--staged")
        assert report == run_json("check", "--staged", "--no-cache")
        repo.git("reset", "--hard")
        return [entry["score"] for entry in report["findings"] if entry["rule"] == "defect-risk"]

    repo.commit({"creak.toml": "rules.defect-risk = {threshold = 0, method-threshold = 0}"})
    before = list_reviewed_risks()
    original = (repo.path / "Loan.java").read_text()
    for index in range(10):
        repo.commit({"Loan.java": f"{original}// {index}"}, "Fix a crash")
    repo.commit({"Loan.java": original})  # both versions are in the cache again
    assert [] != before != list_reviewed_risks()


def test_full_disk_or_unusable_cache_directory_changes_no_result(project, monkeypatch):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    expected = run_process(project, "check", "--no-cache")
    assert run_process(project, "check", preexec_fn=limit_file_size) == expected
    assert run_process(project, "check") == expected
    monkeypatch.setenv("CREAK_CACHE", str(project / "Loan.java" / "cache"))
    assert run_process(project, "check") == expected
