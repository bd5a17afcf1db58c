import shutil

import numpy as np
import pandas as pd
import pytest

from creak.encoding.spec import STRATEGIES
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_releases, get_study_splits
from creak_training.studies.defects import classifiers
from creak_training.studies.defects.experiment import SCOPES, Experiment, create_trials
from creak_training.studies.defects.study import Plan, run_experiment
from creak_training.studies.defects.ubd import read_ubd_population
from creak_training.studies.encoder import Encoder
from creak_training.util.disk_cache import DiskCache
from creak_training.util.parallel import Compute

TABLES = "PROMISE/csv-class"


def test_test_labels_do_not_affect_models_thresholds_or_weights(ubd, roberta, data, tmp_path):
    data_directory = DataDirectory(data)
    sections = ["metrics", "frozen", "fusion", "fine-tuning", "data-flow", "comments"]
    strategies = ["first-window", "chunk-attention"]
    encoders = [Encoder(str(roberta), data_directory, Compute(), int8=False)]
    plan = Plan(
        encoders=encoders,
        sections=sections,
        strategies=strategies,
        splits=(),
        scopes=SCOPES[:1],
        layout="indented",
    )

    def run_with_flipped_labels(release):
        population = read_ubd_population(ubd, data_directory, get_releases("promise"))
        classes = population.classes
        classes["defective"] ^= (classes["release"] == release) & classes["labelled"]
        trials = list(create_trials(classes, get_study_splits()[-1:], plan.scopes))
        # A separate cache forces every model to be refitted.
        experiment = Experiment(population, trials, DiskCache(tmp_path / release), Compute())
        run_experiment(plan, experiment)
        return experiment

    original, flipped = map(run_with_flipped_labels, ["nothing", "synapse-1.2"])

    assert {model.family for model in original.results} >= {
        *("metrics", "control", "frozen", "late", "early linear", "early trees without LOC"),
        *("fine-tuning run", "data flow", "comments kept"),
    }
    for model, (before,) in original.results.items():
        (after,) = flipped.results[model]
        np.testing.assert_array_equal(before.validation, after.validation, str(model))
        np.testing.assert_array_equal(before.test, after.test, str(model))
        assert before.choice == after.choice, model
        assert {**before.details, "seconds": 0} == {**after.details, "seconds": 0}, model
    assert original.get_scores()["MCC"].mean() > flipped.get_scores()["MCC"].mean() + 0.3


def test_run_reports_each_section_and_resumes_from_cache(study, ubd, roberta, monkeypatch):
    sections = ["--section=coverage", "--section=metrics", "--section=frozen", "--section=fusion"]
    result = study("defects", "--ubd", ubd, "--encoder", roberta, *sections)

    assert result.output.strip().endswith("report.md")
    tables = result.tables
    assert tables["population"].loc[0, ["classes", "labelled"]].tolist() == [72, 54]
    frozen_rows = tables["frozen"].query("encoder == 'tiny-roberta' and family == 'frozen'")
    assert frozen_rows["variant"].tolist() == list(STRATEGIES)
    assert frozen_rows[list(SCOPES)].notna().all(axis=None)
    assert frozen_rows["paper"].isna().all()  # the paper has no values for this encoder
    baselines = tables["baselines"].set_index("variant")
    assert baselines.loc["Random Forest", "paper"] == 0.451
    assert baselines.loc["LOC only", "labelled only"] > 0.4
    assert tables["leak"].set_index("variant").loc["has a PROMISE row", "MCC among labelled"] == 0
    assert set(tables["association"]["layout"].dropna()) == {"indented", "collapsed"}
    split = pd.read_csv(result.out / "splits" / "synapse-1.csv")
    assert split.query("family == 'late'")["metric_weight"].between(0, 1).all()
    report = (result.out / "report.md").read_text()
    assert "cannot be compared with the paper's" in report
    assert all(f"figures/{path.name}" in report for path in (result.out / "figures").iterdir())

    monkeypatch.setattr(classifiers.SimpleImputer, "fit", None)
    assert study("defects", "--ubd", ubd, "--encoder", roberta, *sections).exit_code == 0
    assert (result.out / "report.md").read_text() == report


def test_torch_sections_and_stage_costs_are_reported(study, ubd, roberta, device):
    sections = [f"--section={name}" for name in ("fine-tuning", "data-flow", "cost")]
    options = ["--scope=all", "--split=synapse-1", f"--device={device}"]
    result = study("defects", "--ubd", ubd, "--encoder", roberta, *sections, *options)
    assert "fine-tuned" in set(result.tables["fine_tuning"]["family"])
    seconds = result.tables["cost"].set_index("stage")["seconds"]
    assert {"Random Forest", "chunk encoding", "chunk attention", "late fusion"} < {*seconds.index}
    assert (seconds > 0).all()


def test_quick_run_reports_its_sample_limit(study, ubd, roberta):
    result = study(
        "defects", "--ubd", ubd, "--encoder", roberta, "--quick", "--limit=12", "--section=frozen"
    )
    assert result.tables["population"].loc[0, "classes"] == 36
    assert set(result.tables["measures"]["variant"]) == {"tokens only", "first-window"}
    assert "at most 12 classes of each release" in (result.out / "report.md").read_text()


def test_ubd_rows_are_validated_against_their_span(ubd, data):
    path = ubd / TABLES / "synapse-1.0-Class.csv"
    table = pd.read_csv(path)
    table.loc[0, "Line"] = 3
    table.loc[1, "Path"] = "src/test/shop/Part1.java"
    table.loc[2, "Path"] = "src/shop/Gone.java"
    table.loc[3, "Path"] = r"C:\synapse\src\shop\Part3.java"
    table.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    sources = ubd / "PROMISE" / "src" / "synapse-1.0"
    shutil.make_archive(str(sources), "zip", sources)
    shutil.rmtree(sources)

    population = read_ubd_population(ubd, DataDirectory(data), get_releases("promise"))

    assert population.exclusions == {
        "anonymous, or not declared in its span": 1,
        "test source": 1,
        "no source file": 1,
    }
    assert population.classes.loc[0, "source"].startswith("class Part3 {\n    // part 3\n")
    assert list(population.metrics) == ["LOC", "WMC", "wmc"]
    assert population.promise_metrics == ("wmc",)


@pytest.mark.parametrize(
    ("corrupt_file", "message"),
    [
        (lambda path: path.unlink(), "has no classes of synapse-1.1"),
        (lambda path: path.write_text(""), "not a readable UTF-8 CSV file"),
        (lambda path: path.write_text(path.read_text().replace(",", ";")), "no column 'Name'"),
        (
            lambda path: shutil.copy(path, path.with_name("Synapse 1.1.csv")),
            "match release synapse-1.1",
        ),
        (lambda path: pd.read_csv(path).assign(bug="no").to_csv(path), "'bug' must be numeric"),
        (lambda path: pd.read_csv(path).assign(bug=0).to_csv(path), "both defective and clean"),
    ],
)
def test_invalid_table_reports_one_line_error(study, ubd, roberta, corrupt_file, message):
    corrupt_file(ubd / TABLES / "synapse-1.1-Class.csv")
    result = study("defects", "--ubd", ubd, "--encoder", roberta, "--split=synapse-1")
    assert result.exit_code == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_missing_data_error_names_data_command(study, roberta, tmp_path):
    result = study("defects", "--encoder", roberta, data=tmp_path / "empty")
    assert result.exit_code == 2
    assert "run `creak-train data` first" in result.stderr


def test_invalid_checkpoint_directory_has_no_fallback(study, ubd, tmp_path):
    result = study("defects", "--ubd", ubd, "--encoder", tmp_path)
    assert result.exit_code == 2
    assert "cannot load the checkpoint" in result.stderr
