import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from creak_training.studies.smells import crowdsmelling
from creak_training.studies.smells.samples import SMELLS
from creak_training.studies.smells.validation import assign_folds, deduplicate_snippets
from tests.checkpoints import build_method

PUBLISHED_VECTORS = Path(__file__).parents[4] / "shared" / "data" / "crowdsmelling-codebert"


@pytest.mark.skipif(
    not PUBLISHED_VECTORS.is_dir(), reason="needs the authors' vectors beside the checkout"
)
def test_published_vectors_reproduce_paper_results(study):
    tables = study("smells", "--vectors", PUBLISHED_VECTORS, "--section=classifiers").tables
    measured = tables["overall"].loc[0, ["balanced accuracy", "macro F1", "MCC"]]
    assert measured.tolist() == pytest.approx([0.8929, 0.8619, 0.7940], abs=5e-5)
    assert tables["confusion"]["Long Method"].tolist() == [51, 2, 534]


@pytest.fixture
def votes(data, monkeypatch):
    """Six god classes, each with a long method and a feature envy method, with two votes each."""
    files, tables = {}, {"god-class": [], "long-method": [], "feature-envy": []}
    for index in range(6):
        files[f"C{index}.java"] = (
            f"package shop; class C{index} {{\n"
            f"  void wide(java.util.List<String> a) {{ // note\n"
            f"    new Object() {{ {build_method(9, index)} }};\n  }}\n"
            f"  int nosy(Order o) {{ return o.a() + {index}; }}\n}}"
        ).encode()
        owner = {"project": "shop", "package": "shop", "complextype": f"C{index}"}
        tables["god-class"] += [owner] * 2
        tables["long-method"] += [owner | {"method": "private void wide(List#RAW) "}] * 2
        tables["feature-envy"] += [owner | {"method": f"shop.C{index}::nosy(shop.Order):int"}] * 2
    tables["long-method"].append(owner | {"method": "gone()"})
    for smell, rows in tables.items():
        path = data / "tables" / "crowdsmelling" / f"{smell}-2020+2019+2018.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        labels = {f"is_{smell.replace('-', '_')}": ["TRUE"] * len(rows) + ["FALSE"]}
        pd.DataFrame([*rows, rows[0]]).assign(**labels).to_csv(path, index=False)
    monkeypatch.setattr(crowdsmelling, "read_java_files", lambda data, release: files)


def test_report_from_votes_matches_report_from_saved_vectors(study, votes, roberta, tmp_path):
    result = study("smells", "--encoder", roberta, "--quick")

    tables = result.tables
    assert tables["data"].loc[0, ["rows", "snippets"]].tolist() == [36, 18]
    assert "36 of 37 votes" in (result.out / "report.md").read_text()
    assert pd.read_csv(result.out / "unmapped.csv")["symbol"].tolist() == ["shop.C5#gone()"]
    assert tables["cooccurring_smells"]["methods"].tolist() == [6, 6, 0]
    assert set(tables["seeds"]["embedding"]) == {"tiny-roberta", "size alone"}
    assert tables["overall"].loc[0, "macro F1"] > 0.9
    assert len(list((result.out / "figures").iterdir())) == 4

    vector_directory = shutil.copytree(
        result.out / "vectors" / "tiny-roberta", tmp_path / "tiny-roberta"
    )
    vectors = pd.read_csv(vector_directory / "vectors.csv", index_col="snippet")
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    reloaded = study("smells", "--vectors", vector_directory, "--section=classifiers").tables
    assert reloaded["overall"].loc[0].to_dict() == pytest.approx(tables["overall"].loc[0].to_dict())


@pytest.mark.parametrize(
    ("owner", "signature", "expected"),
    [
        ("Util", "", "p.Util"),
        ("p.Util", "public static void main(java.lang.String[]) ", "p.Util#main(String[])"),
        ("Util", "p.Util::read(p.A.B, HashSet#RAW):int", "p.Util#read(B,HashSet)"),
        ("Util", "private T parse(String s, Map m) throws E", "p.Util#parse(String,Map)"),
    ],
)
def test_signature_formats_map_to_symbol(owner, signature, expected):
    assert crowdsmelling.format_symbol("p", owner, signature) == expected


@pytest.fixture
def rows():
    return pd.DataFrame({"smell": SMELLS * 20, "snippet": np.arange(60) % 18})


@pytest.mark.parametrize("seed", range(3))
def test_rows_of_one_snippet_share_a_fold(rows, seed):
    folds = assign_folds(rows, seed)
    assert folds["fold"].nunique() == 5
    assert (folds.groupby("snippet")["fold"].nunique() == 1).all()


def test_snippet_gets_majority_smell():
    rows = pd.DataFrame({"snippet": [7, 7, 7, 8], "smell": [*"ABBA"]})
    assert deduplicate_snippets(rows).to_numpy().tolist() == [[7, "B"], [8, "A"]]


@pytest.fixture
def vector_directory(rows, tmp_path):
    directory = tmp_path / "stored"
    directory.mkdir()
    assign_folds(rows, 0).to_csv(directory / "rows.csv", index=False)
    vectors = pd.DataFrame(np.random.default_rng(0).random((18, 3))).rename_axis("snippet")
    vectors.to_csv(directory / "vectors.csv")
    return directory


def test_csv_with_bom_crlf_and_blank_rows_gives_same_result(study, vector_directory):
    expected = study("smells", "--vectors", vector_directory, "--section=classifiers").tables[
        "overall"
    ]
    for path in vector_directory.iterdir():
        path.write_text(path.read_text() + ",,\n\n", encoding="utf-8-sig", newline="\r\n")
    actual = study("smells", "--vectors", vector_directory, "--section=classifiers").tables[
        "overall"
    ]
    assert actual.equals(expected)


@pytest.mark.parametrize(
    ("name", "corrupt_text", "message"),
    [
        ("rows.csv", lambda text: "", "not a readable"),
        ("rows.csv", lambda text: text.replace(",", ";"), "separated by commas"),
        ("rows.csv", lambda text: text.replace("God", "Big"), "'Big Class' is not one of"),
        ("rows.csv", lambda text: text + "God Class,1,9\n", "leaks its label"),
        ("rows.csv", lambda text: text + "God Class,99,0\n", "no vector for snippet 99"),
        ("rows.csv", lambda text: text + "God Class,1,\n", "without a fold"),
        ("rows.csv", lambda text: text.replace("God Class", "Long Method"), "needs 5 snippets"),
        ("vectors.csv", lambda text: text + "99,1,x,1\n", "a finite number in every cell"),
        ("vectors.csv", lambda text: text + "1,1,1,1\n", "duplicate snippet"),
    ],
)
def test_invalid_vector_files_report_one_line_error(
    study, vector_directory, name, corrupt_text, message
):
    (vector_directory / name).write_text(corrupt_text((vector_directory / name).read_text()))
    result = study("smells", "--vectors", vector_directory)
    assert result.exit_code == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_code_is_sent_to_openai_only_when_selected(study, votes, roberta, service):
    study("smells", "--encoder", roberta, "--section=cooccurrence")
    assert service.inputs == []
    result = study("smells", "--encoder", "text-embedding-3-small", "--section=classifiers")
    assert result.tables["overall"].loc[0, "embedding"] == "text-embedding-3-small"
    assert len(service.inputs) == 18
    assert all("note" not in code for code in service.inputs)
    assert any("\n" in code for code in service.inputs)
