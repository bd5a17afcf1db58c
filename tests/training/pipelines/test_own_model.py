import json
import subprocess
import sys
from hashlib import sha256

import pytest
from sklearn.metrics import roc_auc_score

from creak.inference.bundle import open_bundle
from tests.gitrepo import GitRepo
from tests.training.shop import (
    DEFECT_PRONE_COUNT,
    FILE_COUNT,
    build_shop,
    build_source,
    get_class_path,
)

HEAD_NAME = "defect-risk.class.history"


@pytest.fixture(scope="module")
def fitted(fit, shop):
    result = fit(shop.path)
    assert result.exit_code == 0, result.output
    return result


def hash_graphs(result):
    return {file.name: sha256(file.read_bytes()).digest() for file in result.out.glob("*.onnx")}


def read_evaluation(result, section):
    return open_bundle(result.out).manifest.evaluation[section]


def test_report_compares_three_models_and_new_bundle_beats_size(fitted):
    headers = [
        line for line in fitted.output.splitlines() if "Size alone |" in " ".join(line.split())
    ]
    assert len(headers) == 4  # validation and test, for classes and methods
    assert all("Bundle default" in line and "New bundle" in line for line in headers)
    scores = read_evaluation(fitted, HEAD_NAME)["scores"]
    assert scores["New bundle"]["ROC-AUC"]["value"] > 0.9
    assert scores["Size alone"]["ROC-AUC"]["value"] < 0.5


@pytest.mark.parametrize("kind", ["class", "method"])
def test_inference_reproduces_recorded_test_scores(fitted, shop, tmp_path, kind):
    snapshot = shop.git("rev-list", "--grep=SHOP-60$", "HEAD")
    assert snapshot[:10] in read_evaluation(fitted, HEAD_NAME)["method"]
    fixed = shop.git("log", "--grep=^Fix", "--name-only", "--format=", f"{snapshot}..").split()
    clone = shop.clone(tmp_path / "clone")
    clone.git("checkout", "-q", snapshot)
    command = [sys.executable, "-m", "creak", "metrics", "--format=json", "--model", fitted.out]
    output = subprocess.run(command, cwd=clone.path, capture_output=True, check=True).stdout
    units = [unit for unit in json.loads(output)["units"] if unit["kind"] == kind]
    served = roc_auc_score(
        [
            unit["path"] in fixed and (kind == "class" or "step0" in unit["symbol"])
            for unit in units
        ],
        [unit["scores"]["defect-risk"] for unit in units],
    )
    table = read_evaluation(fitted, f"defect-risk.{kind}.history")["scores"]
    assert served == pytest.approx(table["New bundle"]["ROC-AUC"]["value"], abs=0.01)


def list_replaced_heads(result):
    base, new = open_bundle(None).manifest, open_bundle(result.out).manifest
    assert {head.name for head in new.heads} == {head.name for head in base.heads}
    return sorted((head.rule, head.kind) for head in new.heads if head not in base.heads)


def test_only_risk_heads_are_replaced(fitted):
    expected = [("defect-risk", kind) for kind in ("class", "class", "method", "method")]
    assert list_replaced_heads(fitted) == expected


def test_method_risk_is_copied_if_fixes_edit_no_method(fit, shop, tmp_path):
    repo = shop.clone(tmp_path / "fields")
    for revision in range(60):
        path = get_class_path(revision % DEFECT_PRONE_COUNT)
        source = (repo.path / path).read_text("utf-8").removesuffix("}\n")
        repo.commit({path: f"{source}    int field{revision};\n}}\n"}, "Add a field")
    result = fit(repo.path, "--fix-pattern", "field")
    assert "Method risk was copied from the bundle default" in result.output
    assert list_replaced_heads(result) == [("defect-risk", "class")] * 2


@pytest.mark.parametrize("key", ["exclude", "tests"])
def test_files_that_settings_leave_out_are_not_examples(fit, shop, tmp_path, key):
    repo = shop.clone(tmp_path / "configured")
    repo.write({"creak.toml": f'{key} = ["Part4?.java"]'})
    method = read_evaluation(fit(repo.path), HEAD_NAME)["method"]
    assert method.startswith(f"{FILE_COUNT - 8} classes")


def test_output_contains_no_code_or_author(fitted):
    for file in [*fitted.out.iterdir(), *filter(type(fitted.data).is_file, fitted.data.rglob("*"))]:
        contents = file.read_bytes().lower()
        assert not any(secret in contents for secret in (b"part13", b"ada quill", b"ada@")), file


def test_test_period_fixes_affect_only_test_scores(fit, fitted, tmp_path):
    other = fit(
        build_shop(tmp_path / "shop", range(FILE_COUNT - DEFECT_PRONE_COUNT, FILE_COUNT)).path
    )
    assert hash_graphs(other) == hash_graphs(fitted)
    assert open_bundle(other.out).manifest.heads == open_bundle(fitted.out).manifest.heads
    assert read_evaluation(other, HEAD_NAME)["scores"]["New bundle"]["ROC-AUC"]["value"] < 0.5
    assert ("Recommended:" in other.output) == ("Recommended:" in fitted.output)


def test_as_of_ignores_later_commits_in_bare_clone(fit, fitted, shop, tmp_path):
    later = shop.clone(tmp_path / "later")
    later.git("tag", "release")
    for index in range(20, 30):
        later.commit({get_class_path(index): "class Rewritten {}"}, "Fix everything")
    bare = later.clone(tmp_path / "shop.git", "--bare")
    assert hash_graphs(fit(bare.path, "--as-of", "release")) == hash_graphs(fitted)


def test_fix_pattern_and_commit_list_are_equivalent(fit, fitted, shop, tmp_path):
    assert hash_graphs(fit(shop.path, "--fix-pattern", r"^closes shop-\d+")) == hash_graphs(fitted)
    lines = ["# from the tracker", "", *shop.git("log", "--oneline", "--grep=^Fix").splitlines()]
    listing = tmp_path / "fixes.txt"
    listing.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert hash_graphs(fit(shop.path, "--fix-commits", listing)) == hash_graphs(fitted)


def test_tied_bundle_is_not_recommended(fit, fitted, shop):
    result = fit(shop.path, "--model", fitted.out)
    assert "Not recommended" in result.output
    assert "creak check --model" not in result.output


def test_bundle_with_best_validation_score_is_recommended(fit, shop, tmp_path):
    inverted = build_shop(tmp_path / "inverted")
    # With feature commits counted as fixes, the base bundle learns inverted labels.
    for revision in range(80):
        index = DEFECT_PRONE_COUNT + revision % 34
        inverted.commit({get_class_path(index): build_source(index, 99 + revision)}, "Extend")
    base_result = fit(inverted.path, "--fix-pattern", "extend")
    result = fit(shop.path, "--model", base_result.out)
    assert f"creak check --model {result.out}" in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--as-of", "HEAD~60"], "too little history: 32 fix commits"),
        (["--fix-pattern", "JIRA-"], "too little history: 0 fix commits"),
        (["--fix-pattern", "("], "not a regular expression"),
        (["--as-of", "v9"], "v9 does not resolve"),
        (["--fix-pattern", "x", "--fix-commits", __file__], "mutually exclusive"),
        (["--fix-commits", __file__], "'import' does not resolve"),
    ],
)
def test_invalid_arguments_report_cause_and_write_nothing(fit, shop, arguments, message):
    result = fit(shop.path, *arguments)
    assert result.exit_code == 2
    assert message in result.output.splitlines()[-1]
    assert not result.out.exists()


def test_directories_without_history_are_rejected(fit, shop, tmp_path):
    assert "--unshallow" in fit(shop.clone(tmp_path / "shallow", "--depth=5").path).output
    assert "does not resolve" in fit(GitRepo(tmp_path / "empty").path).output
    assert "git repository" in fit(tmp_path).output


def test_out_never_overwrites_other_files_or_base_bundle(fit, fitted, shop):
    before = hash_graphs(fitted)
    assert "not a bundle file" in fit(shop.path, out=shop.path).output
    assert "choose another" in fit(shop.path, "--model", fitted.out, out=fitted.out).output
    assert hash_graphs(fitted) == before
    assert not shop.git("status", "--porcelain")
