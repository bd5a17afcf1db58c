"""MLCQ smell reviews (Madeyski and Lewowski)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import LabelLoader, classify_paths
from creak_training.datasets.releases import Release
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.tables import Origin, SourceTable, read_table

NEEDS_HISTORY = False
ORIGIN = Origin("KamruzzamanAsif/MLCQ", "040e5647c4bb93e4310c583a10312b717fb1ac60")
REVIEWS_FILE = "MLCQCodeSmellSamples.xlsx"
_SEVERITIES = ("none", "minor", "major", "critical")
_RULE_BY_SMELL = {
    "blob": "god-class",
    "data class": "data-class",
    "long method": "long-method",
    "feature envy": "feature-envy",
}


def list_tables(release: Release) -> Iterator[SourceTable]:
    yield SourceTable(f"mlcq/{REVIEWS_FILE}", ORIGIN, REVIEWS_FILE)


def read_reviews(data: DataDirectory) -> pd.DataFrame:
    """Return one row for each review, with its `rule` and its `severity` from 0 (none) to 3."""
    columns = ["sample_id", "reviewer_id", "smell", "severity", "type", "code_name", "repository"]
    columns += ["path", "start_line", "end_line"]
    table = read_table(data, f"mlcq/{REVIEWS_FILE}", columns, pd.read_excel)[columns]
    return table.drop(columns="smell").assign(
        rule=table["smell"].map(_RULE_BY_SMELL), severity=table["severity"].map(_SEVERITIES.index)
    )


def load_units(loader: LabelLoader, releases: Sequence[Release]) -> UnitTables:
    """Return the reviewed units. Labels depend on the rule, so the caller adds them."""
    reviews = read_reviews(loader.data).drop_duplicates("sample_id")
    samples = reviews[["sample_id", "repository"]].assign(
        path="data/code/" + reviews["sample_id"].astype(str) + ".java",
        kind=np.where(reviews["type"] == "class", "class", "method"),
        first_line=reviews["start_line"],
        end_line=reviews["end_line"],
    )
    [(_, paths, units)] = loader.measure_releases(releases, lambda _, p: p.isin(samples["path"]))
    tables: UnitTables = {}
    for kind, table in units.items():
        rows = table.merge(samples, on=["path", "kind", "end_line"])
        rows = rows[rows["first_line"].between(rows["line"], rows["name_line"])]
        tables[kind] = rows.drop_duplicates("sample_id").drop(columns="first_line")
    mapped = pd.concat([table["path"] for table in tables.values()])
    statuses = classify_paths(samples["path"], paths, mapped, "no unit has its lines")
    loader.count_statuses("MLCQ samples", statuses)
    return tables
