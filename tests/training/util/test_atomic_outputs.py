import resource
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from creak_training.evaluation.sections import Section
from creak_training.export.model_card import plot_reliability
from creak_training.studies.report import Report
from creak_training.util.disk_cache import save_arrays
from creak_training.util.staging import stage_directory

LONG_TEXT = "x" * 2000


@contextmanager
def limit_file_size(byte_count):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def write_report(directory, title="Study", settings=None, **attributes):
    report = Report(title, settings or {})
    vars(report).update(attributes)
    report.write_files(directory)


def write_directory(directory):
    with stage_directory(directory / "bundle", replace=True) as staged:
        (staged / "graph").write_text(LONG_TEXT)


WRITERS = {
    "report.md": lambda out: write_report(out, title=LONG_TEXT),
    "results.json": lambda out: write_report(out, settings={"name": LONG_TEXT}),
    "rows.csv": lambda out: write_report(out, csv_tables={"rows": pd.DataFrame([LONG_TEXT])}),
    "figures/plot.png": lambda out: write_report(out, figures={"plot": Figure()}),
    "plot.svg": lambda out: plot_reliability(
        [Section("Risk", "", {}, "", [[0.1, 0.2, 30]])], out / "plot.svg"
    ),
    "cache.npz": lambda out: save_arrays(out / "cache.npz", {"values": np.arange(1000)}),
    "bundle/graph": write_directory,
}


@pytest.mark.parametrize("name", WRITERS)
def test_failed_write_keeps_the_previous_output(tmp_path, name):
    WRITERS[name](tmp_path)
    paths, contents = set(tmp_path.rglob("*")), (tmp_path / name).read_bytes()
    with pytest.raises(OSError, match="too large"), limit_file_size(1000):
        WRITERS[name](tmp_path)
    assert (set(tmp_path.rglob("*")), (tmp_path / name).read_bytes()) == (paths, contents)


def test_directory_created_concurrently_is_kept(tmp_path):
    with stage_directory(tmp_path / "encoder") as staged:
        (staged / "second").touch()
        (tmp_path / "encoder" / "first").mkdir(parents=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["encoder", "first"]


@pytest.mark.parametrize("prefix", "=+-@\t")
def test_csv_cells_cannot_be_formulas(tmp_path, prefix):
    write_report(
        tmp_path, csv_tables={"rows": pd.DataFrame({"name": [f"{prefix}A1"], "value": [-1]})}
    )
    assert pd.read_csv(tmp_path / "rows.csv").values.tolist() == [[f"'{prefix}A1", -1]]
