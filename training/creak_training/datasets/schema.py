"""The columns of the tables that data sets return and models consume, apart from the features."""

import pandas as pd

from creak.api import Kind
from creak_training.features.units import UNIT_COLUMNS

UnitTables = dict[Kind, pd.DataFrame]

SOURCE_COLUMNS = ("path", *UNIT_COLUMNS)
DEFECT_COLUMNS = ("project", "release", "label")  # classes also have `primary`
REVIEW_COLUMNS = ("sample_id", "repository")
EXAMPLE_COLUMNS = (
    "target",  # soft label in [0, 1], used for fitting
    "weight",  # sample weight; a row of weight 0 is not fitted
    "label",  # ground truth for calibration, fusion and thresholds
    "evaluated",  # whether `label` is known for the row
    "group",  # rankings are compared within a group, such as a release
)


def add_example_columns(units: pd.DataFrame, weight: pd.Series, **columns: object) -> pd.DataFrame:
    """Use the binary `label` as `target`. `columns` are assigned as given."""
    return units.assign(target=units["label"].astype(float), weight=weight, **columns)
