"""The Unified Bug Dataset's spans and OpenStaticAnalyzer metrics for PROMISE releases."""

from collections.abc import Iterator

import pandas as pd

from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import Release
from creak_training.datasets.tables import Origin, SourceTable, read_table

ORIGIN = Origin("gesteves91/artifact-fase-santos-23", "c7e295d6a022dd360eb840cbc13fd37447184e40")


def list_tables(release: Release) -> Iterator[SourceTable]:
    if release.ubd_rows:
        path = f"data/projects/{release.project}/{release.project}-bug.csv"
        yield SourceTable(f"ubd/{release.name}.csv", ORIGIN, path, release.ubd_rows)


def read_ubd_classes(data: DataDirectory, release: Release) -> pd.DataFrame:
    return read_table(data, f"ubd/{release.name}.csv", ["LongName", "Path", "Line", "EndLine"])
