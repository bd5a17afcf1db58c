from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_releases, get_study_splits
from creak_training.studies.defects import rebuilt
from creak_training.studies.text import mask_indented
from creak_training.util.disk_cache import DiskCache

FILE_COUNT = {
    "src/a/Base.java": "package a; public class Base { interface Hook {} }",
    "src/a/Order.java": """package a;
        /** Outside the span. */
        @Deprecated class Order extends Base {
            // inside the span

            String name() { class Local {} return "é // text"; }
        }""",
    "src/b/Rush.java": "package b; import a.*; class Rush extends Order implements Runnable {}",
    "src/b/TestKit.java": "package b; import java.awt.Base; class TestKit { Base b; a.Order o; }",
    "src/c/Loop.java": "package c; class Loop extends Pool {} class Pool extends Loop {}",
    "src/testcases/a/OrderTest.java": "package a; class OrderTest extends Order {}",
    "target/generated-sources/a/Stub.java": "package a; class Stub {}",
    "proposal/a/Order.java": "package a; class Order {}",
    "tools/a/Order.java": "package a; class Order {}",
}


def build_population(tmp_path, monkeypatch):
    files = {path: text.encode() for path, text in FILE_COUNT.items()}
    monkeypatch.setattr(rebuilt, "read_java_files", lambda data, release: files)
    data = DataDirectory(tmp_path)
    table = data.get_table_path("promise/ant-1.3.csv")
    table.parent.mkdir(parents=True)
    table.write_text(
        "name,version,name,loc,bug\nant,1.3,a.Order,7,2\nant,1.3,a.Base,3,0\nant,1.3,a.Gone,1,0\n"
    )
    return rebuilt.rebuild_population(data, get_releases("promise")[:1], DiskCache(tmp_path))


def test_population_has_named_production_classes_with_unique_labels(tmp_path, monkeypatch):
    population = build_population(tmp_path, monkeypatch)
    classes = population.classes
    assert " ".join(classes["symbol"]) == (
        "a.Base a.Base.Hook a.Order b.Rush b.TestKit c.Loop c.Pool a.Order"
    )
    assert classes.query("labelled")["path"].tolist() == ["src/a/Base.java", "src/a/Order.java"]
    assert classes.query("defective")["path"].tolist() == ["src/a/Order.java"]
    assert population.metrics["promise_loc"].notna().equals(classes["labelled"])
    assert population.exclusions == {
        "file: test source": 1,
        "file: generated source": 1,
        "file: Ant's proposals": 1,
        "local class": 1,
        "PROMISE row without a class": 1,
    }


def test_project_metrics_resolve_imports(tmp_path, monkeypatch):
    population = build_population(tmp_path, monkeypatch)
    metrics = population.metrics[["dit", "noc", "fan_in"]].to_numpy().tolist()
    base, _, order, rush, *_ = metrics
    assert base == [0, 1, 1]  # TestKit imports java.awt.Base
    assert order == [1, 1, 2]
    assert rush == [2, 0, 0]


def test_masking_keeps_indentation_and_removes_comments_literals_and_blank_lines(
    tmp_path, monkeypatch
):
    source = build_population(tmp_path, monkeypatch).classes.loc[2, "source"]
    assert mask_indented(source).splitlines() == [
        "@Deprecated class Order extends Base {",
        '            String name() { class Local {} return "STR"; }',
        "        }",
    ]
    assert "// inside the span" in mask_indented(source, keep_comments=True)
    assert '"é // text"' in mask_indented(source, keep_literals=True)


def test_splits_match_paper_table_3():
    splits = {split.name: split[1:] for split in get_study_splits()}
    assert len(splits) == 11
    assert splits["ant-3"] == (("ant-1.3", "ant-1.4", "ant-1.5"), "ant-1.6", "ant-1.7")
    assert splits["jedit-2"] == (("jedit-3.2", "jedit-4.0"), "jedit-4.1", "jedit-4.2")
