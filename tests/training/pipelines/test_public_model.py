import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster

from creak.api import CreakError
from creak.inference.bundle import BundleError, open_bundle
from creak_training.datasets import corpus, jira
from creak_training.datasets.loader import LabelLoader
from creak_training.datasets.releases import get_releases
from creak_training.encoders.vectors import Encoding
from creak_training.export import bundle as bundles
from creak_training.models import fitting
from creak_training.models.spec import Examples
from creak_training.pipelines import risk_heads
from creak_training.util.parallel import Compute
from tests.checkpoints import save_checkpoint
from tests.gitrepo import GitRepo
from tests.java import FIXTURE_BUNDLE
from tests.training.fake_datasets import CORPUS_SPLITS

COMPARE = "--compare", FIXTURE_BUNDLE


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.fixture(scope="module")
def data(data, server, train):
    """The data directory, with the corpus."""
    result = train("data", "--corpus", "--data", data.root, "--server", server)
    assert result.exit_code == 0, result.output
    return data


@pytest.fixture(scope="module")
def bundle(data, train, tmp_path_factory):
    out = tmp_path_factory.mktemp("exported") / "mine"
    result = train("export", "--data", data.root, "--out", out, *COMPARE)
    assert result.exit_code == 0, result.output
    return open_bundle(out)


@pytest.fixture
def previous(bundle, tmp_path):
    return Path(shutil.copytree(bundle.directory, tmp_path / "mine"))


def rewrite_bundle(bundle, out):
    heads = [bundles.copy_head(bundle, head) for head in bundle.manifest.heads]
    return bundles.write_bundle(out, "newer", Encoding.from_bundle(bundle), heads, {}, {})


def test_model_card_compares_each_head_with_size(bundle):
    card = (bundle.directory / "MODEL_CARD.md").read_text("utf-8")
    evaluation = bundle.manifest.evaluation
    for head in bundle.manifest.heads:
        section = evaluation[head.name]
        assert {"Size alone", "Metrics", "Code", "Fused"} <= set(section["scores"])
        assert f"### {section['title']}" in card
    assert evaluation["defect-risk.class"]["scores"]["Size alone"]["ROC-AUC"]["value"] > 0.8
    assert evaluation["agreement"]["scores"]["Equal values"]["`cyclomatic` and WMC"]["value"] == 1
    # No sample has five methods, so the rule exempts them all.
    recall = {
        model: scores["Recall"]["value"]
        for model, scores in evaluation["god-class.class"]["scores"].items()
    }
    assert recall["As reported"] == 0 < recall["Fused"]


def test_risk_heads_are_scored_on_each_data_set_beside_the_baselines(bundle):
    evaluation = bundle.manifest.evaluation
    for name in (head.name for head in bundle.manifest.heads if head.rule == "defect-risk"):
        for suffix, project_count in (("", 2), (" development", 3), (" JIRA", 3)):
            section = evaluation[name + suffix]
            assert {"Recent commits alone", "Hotspot"} <= set(section["scores"])
            assert f": {project_count} projects" in section["method"]
            assert ("Bundle released" in section["scores"]) is (suffix == "")
    fixed = evaluation["defect-risk.class.history calibration"]["scores"]["Fixed"]
    assert set(fixed) == {f"acme/{name} ({split})" for name, split in CORPUS_SPLITS.items()}
    assert "0da6dbc" in bundle.manifest.provenance["Compared bundle"]


def test_test_split_does_not_affect_the_heads(bundle, data, train, tmp_path, monkeypatch):
    def load_with_flipped_labels(loader, repositories, load_units=corpus.load_units):
        return {
            kind: table.assign(label=table["label"] ^ (table["split"] == "test"))
            for kind, table in load_units(loader, repositories).items()
        }

    monkeypatch.setattr(corpus, "load_units", load_with_flipped_labels)
    assert train("export", "--data", data.root, "--out", tmp_path, *COMPARE).exit_code == 0
    manifest, expected = open_bundle(tmp_path).manifest, bundle.manifest
    assert (manifest.heads, manifest.files) == (expected.heads, expected.files)
    assert manifest.evaluation["defect-risk.class"] != expected.evaluation["defect-risk.class"]


def test_summary_omits_top_20_for_small_releases(bundle):
    summary = bundle.manifest.evaluation["defect-risk.class JIRA"]["summary"]
    assert "PR-AUC" in summary and "20 riskiest" not in summary


def test_evaluate_reproduces_recorded_scores(bundle, data, train, tmp_path):
    options = ["evaluate", "--model", bundle.directory, "--plot", tmp_path / "plot.svg"]
    recorded = train(*options, "--recorded", "--data", tmp_path / "none")
    assert "Size alone" in recorded.stdout
    assert train(*options, "--data", data.root, *COMPARE).stdout == recorded.stdout
    assert (tmp_path / "plot.svg").read_bytes() == read_files(bundle.directory)["reliability.svg"]


def test_dask_cluster_exports_identical_bundle(bundle, data, train, tmp_path):
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        options = ["--data", data.root, "--scheduler", cluster.scheduler_address, *COMPARE]
        assert train("export", "--out", tmp_path / "mine", *options).exit_code == 0
        assert cluster.scheduler.n_tasks > 0
    assert read_files(tmp_path / "mine") == read_files(bundle.directory)


def test_transformer_bundle_inference_matches_training(
    data, server, train, tmp_path, monkeypatch, device
):
    fitted = {}

    def export_head(head, examples, export_head=risk_heads.export_head):
        fitted[head.models.spec.name] = head
        return export_head(head, examples)

    monkeypatch.setattr(risk_heads, "export_head", export_head)
    monkeypatch.setattr(fitting, "_MIN_FUSION_GAIN", 0)  # so that every head fuses
    checkpoint, out = save_checkpoint("bert", tmp_path / "tiny"), tmp_path / "out"
    options = ["--encoder", checkpoint, "--strategy", "chunk-attention", "--limit", 150]
    options += ["--device", device]
    result = train("export", "--data", data.root, "--out", out, *options)
    assert result.exit_code == 0, result.output
    assert "Corpus, test split" not in open_bundle(out).manifest.provenance

    release = get_releases("jira")[0]
    GitRepo(tmp_path, create=False).git("clone", f"{server}/{release.repository}", "code")
    GitRepo(tmp_path / "code", create=False).git("checkout", release.commit)
    # The fake project has fewer commits than history features require.
    program = "from creak.history import provider; provider.MIN_COMMITS = 0; "
    program += "from creak.cli.main import main; main()"
    command = [sys.executable, "-c", program, "metrics", "--format=json", "--model", out]
    encoding = Encoding.from_bundle(open_bundle(out))
    tables = jira.load_units(LabelLoader(data), [release])
    for suffix, flags in (("", ["--no-history"]), (".history", [])):
        process = subprocess.run([*command, *flags], cwd=tmp_path / "code", capture_output=True)
        units = json.loads(process.stdout)["units"]
        served = {unit["symbol"]: unit["scores"]["defect-risk"] for unit in units}
        for kind, table in tables.items():
            examples = Examples(table, encoding.compute_vectors(table["code"], tmp_path, Compute()))
            scores = fitted[f"defect-risk.{kind}{suffix}"].predict_scores(examples)
            assert table["symbol"].map(served).tolist() == pytest.approx(scores["fused"], abs=1e-4)
            assert scores["metrics"] != pytest.approx(scores["fused"], abs=1e-4)

    # A fused score needs the code, so cached metrics cannot be rescored after a commit.
    GitRepo(tmp_path / "code", create=False).commit({"New.java": "class New {}"}, days=4000)
    cached, cold = (
        subprocess.run([*command, *flags], cwd=tmp_path / "code", capture_output=True).stdout
        for flags in ([], ["--no-cache"])
    )
    served, expected = (
        [unit["scores"] for unit in json.loads(output)["units"]] for output in (cached, cold)
    )
    assert served == [pytest.approx(scores, abs=1e-4) for scores in expected]

    manifest = json.loads((out / "manifest.json").read_text())
    invalid_fields = {"strategy": {"strategy": "sideways"}, "attention": {"attention": [1]}}
    for reason, change in invalid_fields.items():
        (out / "manifest.json").write_text(json.dumps(manifest | change))
        with pytest.raises(BundleError, match=reason):
            open_bundle(out)


def test_too_few_rows_for_attention_reports_error(data, train, tmp_path):
    options = ["--encoder", save_checkpoint("bert", tmp_path / "tiny"), "--limit", 1]
    options += ["--strategy", "chunk-attention"]
    result = train("export", "--data", data.root, "--out", tmp_path / "out", *options)
    assert result.exit_code == 2 and "--limit" in result.stderr.splitlines()[-1]


def test_export_replaces_bundle_without_temporary_files(bundle, previous):
    (previous / "old.late.onnx").write_bytes(b"")
    assert rewrite_bundle(bundle, previous).manifest.name == "newer"
    assert "old.late.onnx" not in read_files(previous)
    assert list(previous.parent.iterdir()) == [previous]


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize("step", ["hash_file", "write_card", "swap"])
def test_interrupted_export_keeps_previous_bundle(bundle, previous, monkeypatch, step, error_type):
    def raise_error(*_):
        raise error_type

    def rename_or_fail(source, target, rename=Path.rename):
        return raise_error() if source.name == "new" else rename(source, target)

    monkeypatch.setattr(
        *((Path, "rename", rename_or_fail) if step == "swap" else (bundles, step, raise_error))
    )
    with pytest.raises(error_type):
        rewrite_bundle(bundle, previous)
    assert read_files(previous) == read_files(bundle.directory)
    assert list(previous.parent.iterdir()) == [previous]


def test_directory_with_other_files_is_rejected_before_training(previous, train, tmp_path):
    (previous / "notes.txt").write_text("mine")
    before = read_files(previous)
    result = train("export", "--data", tmp_path / "none", "--out", previous)
    assert (result.exit_code, read_files(previous)) == (2, before)
    assert "notes.txt" in result.stderr


def test_unrelated_manifest_is_not_a_bundle(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(CreakError, match="not a bundle file"):
        bundles.check_destination(tmp_path)


@pytest.mark.parametrize("is_fetched", [False, True])
def test_unmined_corpus_error_names_data_command(bundle, data, train, tmp_path, is_fetched):
    if is_fetched:
        (tmp_path / "repositories").symlink_to(data.root / "repositories")
    for command in (
        ("export", "--out", tmp_path / "out"),
        ("evaluate", "--model", bundle.directory),
    ):
        result = train(*command, "--data", tmp_path)
        assert result.exit_code == 2 and "run `creak-train data --corpus` first" in result.stderr
    assert not (tmp_path / "out").exists()


def test_compare_is_rejected_with_a_row_limit(train, tmp_path):
    result = train("export", "--data", tmp_path, "--out", tmp_path / "out", "--limit", 9, *COMPARE)
    assert result.exit_code == 2 and "--limit" in result.stderr
