"""Crowdsmelling's smell votes. The smell study uses them; no head is fitted on them."""

from collections.abc import Iterator

import pandas as pd

from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import Release
from creak_training.datasets.tables import Origin, SourceTable, read_table

NEEDS_HISTORY = False
ORIGIN = Origin("dataset-cs-surveys/Crowdsmelling", "9e7c6b0e6a0b2b48112a15513f136cf88e5db6d6")
CROWDSMELLING_SMELLS = ("god-class", "long-method", "feature-envy")
_FILE = "{}-2020+2019+2018.csv"


def list_tables(release: Release) -> Iterator[SourceTable]:
    for name in map(_FILE.format, CROWDSMELLING_SMELLS):
        yield SourceTable(f"crowdsmelling/{name}", ORIGIN, f"Datasets 2020/{name}")


def read_smell_votes(data: DataDirectory, smell: str) -> pd.DataFrame:
    """Return one row for each team's vote on `smell`, as published."""
    name = f"crowdsmelling/{_FILE.format(smell)}"
    return read_table(data, name, ["project", "package", "complextype"])
