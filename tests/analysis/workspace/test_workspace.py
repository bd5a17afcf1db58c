"""`Workspace`, as the servers and training call it."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec import structs

from creak.api import Detail, FileHistory, Workspace
from creak.history.provider import MIN_COMMITS
from tests.gitrepo import GitRepo
from tests.java import SAMPLE
from tests.java_builders import build_god_class


@pytest.fixture
def project(tmp_path, monkeypatch, fixture_bundle):
    monkeypatch.setenv("CREAK_CACHE", str(tmp_path / "cache"))
    project = shutil.copytree(SAMPLE, tmp_path / "library")
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def repo(project):
    repo = GitRepo(project)
    repo.write({"creak.toml": "rules.defect-risk = {threshold = 0, method-threshold = 0}"})
    for index in range(MIN_COMMITS):
        repo.commit({"Shop.java": build_god_class("Shop", 60 + index)}, "Fix the shop")
    return repo


def check_project(workspace, project, detail=Detail.SUMMARY):
    results = workspace.check_files(workspace.discover_files([project]).files, detail)
    return {result.path: result for result in results}


def replace_in_findings(result, **changes):
    findings = tuple(structs.replace(finding, **changes) for finding in result.findings)
    return structs.replace(result, findings=findings)


def rename_bundle(directory, name):
    path = directory / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"name": name}))


@pytest.mark.parametrize("detail", [Detail.RELATED, Detail.METRICS, Detail.SUMMARY])
def test_analyze_text_agrees_with_check_files(repo, detail):
    workspace = Workspace()
    results = check_project(workspace, repo.path, detail)
    assert len(results) == 4 and all(result.with_history for result in results.values())
    for name, result in results.items():
        path = Path(name)
        expected = workspace.analyze_text(path, path.read_text()).to_result(detail)
        if detail is not Detail.RELATED:
            expected = replace_in_findings(expected, related_locations=())
        if detail is not Detail.METRICS:  # a summary's indices may skip trivial methods
            result, expected = (replace_in_findings(r, unit_index=0) for r in (result, expected))
        assert result == expected


def test_related_locations_are_cached_and_survive_rescoring(repo, monkeypatch):
    before = check_project(Workspace(), repo.path, Detail.RELATED)
    assert any(finding.related_locations for finding in before["Library.java"].findings)
    summary = check_project(Workspace(), repo.path)
    assert not any(finding.related_locations for finding in summary["Library.java"].findings)
    with monkeypatch.context() as patch:
        patch.delattr("creak.workspace.job._analyze_file")
        assert check_project(Workspace(), repo.path, Detail.RELATED) == before

    repo.commit({"Gone.java": "class Gone {}"}, days=400)
    repo.commit({"Gone.java": None})
    cold = check_project(Workspace(use_cache=False), repo.path, Detail.RELATED)
    monkeypatch.delattr("creak.engine.analyzer.parse_file")
    assert before != check_project(Workspace(), repo.path, Detail.RELATED) == cold


def test_with_root_has_its_own_settings_and_shares_bundles(project):
    workspace, path = Workspace(project), project / "test/A.java"
    other = workspace.with_root(project / "test", {"fail_on": "never"})
    settings, other_settings = workspace.get_settings(path), other.get_settings(path)
    assert (settings.fail_on, settings.is_test(path)) == ("warning", True)
    assert (other_settings.fail_on, other_settings.is_test(path)) == ("never", False)
    assert other.get_bundle(other_settings) is workspace.get_bundle(settings)


def test_invalidate_paths_reloads_settings_and_keeps_overrides(project):
    workspace, path = Workspace(overrides={"history": False}), project / "Loan.java"
    assert workspace.get_settings(path).fail_on == "warning"
    (project / "creak.toml").write_text("fail-on = 'info'\nhistory = true")
    workspace.invalidate_paths([path])
    assert workspace.get_settings(path).fail_on == "warning"
    workspace.invalidate_paths([project / "creak.toml"])
    settings = workspace.get_settings(path)
    assert (settings.fail_on, settings.history) == ("info", False)


@pytest.mark.parametrize("changed_path", ["bundle", "bundle/manifest.json"])
def test_invalidate_paths_reloads_a_bundle(project, fixture_bundle, changed_path):
    bundle = shutil.copytree(fixture_bundle, project / "bundle")
    workspace = Workspace(overrides={"model": bundle})
    assert check_project(workspace, project)["Loan.java"].model == "released"
    rename_bundle(bundle, "retrained")
    assert check_project(workspace, project)["Loan.java"].model == "released"
    workspace.invalidate_paths([project / changed_path])
    assert check_project(workspace, project)["Loan.java"].model == "retrained"


def test_invalidate_paths_resolves_head_again(repo):
    workspace, path = Workspace(), repo.path / "New.java"
    assert workspace.get_history(path).reason == "not committed yet"
    repo.commit({"New.java": "class New {}"})
    assert workspace.get_history(path).reason == "not committed yet"
    workspace.invalidate_paths([])
    assert isinstance(workspace.get_history(path), FileHistory)
    assert workspace.read_committed_text(path) == "class New {}"


def test_invalidation_during_a_check_changes_none_of_its_results(repo, fixture_bundle):
    bundle = shutil.copytree(fixture_bundle, repo.path / "bundle")
    workspace = Workspace(overrides={"model": bundle})
    expected = check_project(Workspace(use_cache=False), repo.path)
    files = workspace.discover_files([repo.path]).files
    list(workspace.check_files(files[:1]))
    results = workspace.check_files(files)
    cached_result = next(results)  # the other files are not analyzed yet
    repo.commit({"Other.java": "class Other {}"}, days=400)
    workspace.invalidate_paths([bundle])
    assert {result.path: result for result in (cached_result, *results)} == expected
