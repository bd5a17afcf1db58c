"""The protocol that each data set module implements, and the data sets by name."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from creak_training.datasets import crowdsmelling, jira, mlcq, promise
from creak_training.datasets.loader import LabelLoader
from creak_training.datasets.releases import Release
from creak_training.datasets.schema import UnitTables
from creak_training.datasets.tables import SourceTable


class Dataset(Protocol):
    NEEDS_HISTORY: bool  # if false, a shallow clone is sufficient

    def list_tables(self, release: Release) -> Iterator[SourceTable]: ...


class TrainingDataset(Dataset, Protocol):
    def load_units(self, loader: LabelLoader, releases: Sequence[Release]) -> UnitTables:
        """Join the labels to units. The tables' columns are declared in `schema`."""


TRAINING_DATASETS: dict[str, TrainingDataset] = {"mlcq": mlcq, "promise": promise, "jira": jira}
DATASETS: dict[str, Dataset] = {**TRAINING_DATASETS, "crowdsmelling": crowdsmelling}
