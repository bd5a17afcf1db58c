import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from creak.inference.bundle import DEFAULT_DIRECTORY, BundleError, hash_file, open_bundle
from creak.inference.scorer import Scorer
from creak.java.parsed_file import parse_file

GRAPH_NAME = "defect-risk.class.metrics.onnx"


@pytest.fixture
def bundle_directory(tmp_path):
    return Path(shutil.copytree(DEFAULT_DIRECTORY, tmp_path / "copy"))


def edit_manifest(directory, change):
    manifest = json.loads((directory / "manifest.json").read_bytes())
    change(manifest)
    (directory / "manifest.json").write_text(json.dumps(manifest))


def get_open_error(directory):
    with pytest.raises(BundleError) as error_info:
        open_bundle(directory)
    message = str(error_info.value)
    assert str(directory) in message and "\n" not in message
    return message


def rename_feature(manifest, name):
    head = manifest["heads"][0]
    head["features"][0] = name
    head["typical"] = dict.fromkeys(head["features"], 0)


def set_fusion(manifest, mode="late", weight=0.5):
    head = manifest["heads"][0]
    head["fusion"] = {"mode": mode, "weight": weight, "classifier": head["classifier"]}


def test_the_default_bundle_is_small_and_has_held_out_scores_for_every_head():
    sizes = [path.stat().st_size for path in DEFAULT_DIRECTORY.iterdir()]
    assert sum(sizes) < 15e6 and max(sizes) < 5e6
    manifest = open_bundle().manifest
    assert all("size alone" in manifest.get_evaluation_summary(head) for head in manifest.heads)


@pytest.mark.parametrize("name", [GRAPH_NAME, "tokenizer.json", "encoder.onnx", "manifest.json"])
def test_error_names_a_truncated_or_missing_file(bundle_directory, name):
    (bundle_directory / name).write_bytes((bundle_directory / name).read_bytes()[:-9])
    assert name in get_open_error(bundle_directory)
    (bundle_directory / name).unlink()
    assert f"no file named {name}" in get_open_error(bundle_directory)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda m: m.update(format=99), "format 99"),
        (lambda m: m.update(token_budget="510"), "$.token_budget"),
        (lambda m: m.update(heads=7), "$.heads"),
        (lambda m: m.pop("files"), "missing required field `files`"),
        (lambda m: m["files"].pop(GRAPH_NAME), "has no hash"),
        (lambda m: m["files"].update({"../copy/tokenizer.json": ""}), "no file named ../"),
        (lambda m: m.pop("format"), "format None"),
        (lambda m: m.update(name=7), "$.name"),
        (lambda m: m.update(token_budget=0), "$.token_budget"),
        (lambda m: m.update(strategy="middle"), "$.strategy"),
        (lambda m: m.update(attention=["x"]), "$.attention"),
        (lambda m: m.update(evaluation={"a": 1}), "$.evaluation"),
        (lambda m: m.update(extra=1), "unknown field `extra`"),
        (lambda m: m["heads"][0].update(extra=1), "unknown field `extra`"),
        (lambda m: m["heads"][0].update(kind="field"), "$.heads[0].kind"),
        (lambda m: m["heads"][0].update(typical_score=0), "$.heads[0].typical_score"),
        (lambda m: m["heads"][0]["typical"].update(loc=math.inf), "$.heads[0].typical"),
        (lambda m: m["heads"][0]["classifier"].update(intercept=10**400), "intercept"),
        (lambda m: set_fusion(m, mode="middle"), "$.heads[0].fusion.mode"),
        (lambda m: set_fusion(m, weight=0), "$.heads[0].fusion.weight"),
        (lambda m: m["heads"].pop(), "there is no"),
        (lambda m: m["heads"][0].update(report_threshold=2), "$.heads[0].report_threshold"),
        (lambda m: m["heads"][0].update(warning_threshold=""), "$.heads[0].warning_threshold"),
        (lambda m: m["heads"][0].update(with_history={}), "with_history"),
        (lambda m: m["heads"][0].update(rule=[]), "$.heads[0].rule"),
        (
            lambda m: m["heads"][0]["classifier"].update(slope=math.nan),
            "$.heads[0].classifier.slope",
        ),
        (lambda m: m["heads"][0]["features"].reverse(), "order"),
        (lambda m: rename_feature(m, "unknown_metric"), "unknown_metric"),
        (lambda m: rename_feature(m, "history.age_days"), "history.age_days"),
    ],
)
def test_invalid_manifest_is_rejected_with_the_field_name(bundle_directory, change, reason):
    edit_manifest(bundle_directory, change)
    assert reason in get_open_error(bundle_directory)


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m.update(name="caf\udce9", provenance={"caf\udce9": ["caf\udce9", None]}),
        lambda m: m.update(evaluation={"a": {"rows": [[math.nan, math.inf, None]]}}),
        lambda m: m.update(definitions="metrics 0, history 0"),
        lambda m: m.update(strategy="chunk-attention", attention=[0, -0.5]),
        lambda m: m["heads"][0].update(report_threshold=0, warning_threshold=1, typical_score=1),
        lambda m: m["heads"][0].update(warning_threshold=None, fusion=None),
        lambda m: set_fusion(m, weight=1),
    ],
)
def test_boundary_values_are_accepted_and_round_trip(bundle_directory, change):
    edit_manifest(bundle_directory, change)
    expected = json.loads((bundle_directory / "manifest.json").read_bytes(), parse_constant=str)
    text = open_bundle(bundle_directory).manifest.to_json()
    assert json.loads(text, parse_constant=str) == expected


def test_numpy_floats_are_serialized():
    manifest = structs.replace(open_bundle().manifest, provenance={"auc": np.float64(0.75)})
    assert json.loads(manifest.to_json())["provenance"] == {"auc": 0.75}


def test_missing_directory_is_rejected(tmp_path):
    assert "no such directory" in get_open_error(tmp_path / "none")


def test_a_manifest_saved_with_a_bom_and_crlf_still_opens(bundle_directory):
    path = bundle_directory / "manifest.json"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert open_bundle(bundle_directory).manifest == open_bundle().manifest


def test_graph_with_wrong_input_width_is_rejected_despite_a_valid_hash(bundle_directory):
    shutil.copy(bundle_directory / "god-class.class.metrics.onnx", bundle_directory / GRAPH_NAME)
    edit_manifest(
        bundle_directory,
        lambda manifest: manifest["files"].update(
            {GRAPH_NAME: hash_file(bundle_directory / GRAPH_NAME)}
        ),
    )
    with pytest.raises(BundleError, match=f"{GRAPH_NAME} is not a classifier"):
        Scorer(open_bundle(bundle_directory)).attribute_scores(
            parse_file("class A {}").units, [0], "defect-risk", None
        )
