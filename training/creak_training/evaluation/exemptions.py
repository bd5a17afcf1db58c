"""Mark the reviewed samples whose finding a rule decides regardless of their score."""

from collections.abc import Mapping

import pandas as pd

from creak.api import RULES, Repository, Unit, decode_source, parse_file
from creak_training.util.blobs import read_blobs


def add_exemptions(
    repository: Repository, tables: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """Add `exempt` and `severe` to each rule's table.

    `severe` is whether a unit's metrics make it a warning, or NA if its score decides.
    Not cached: rules change more often than metrics.
    """
    columns = ["blob", "symbol", "line"]
    sample_keys = {tuple(row) for table in tables.values() for row in table[columns].to_numpy()}
    units: dict[tuple[object, ...], Unit] = {}
    for blob, contents in read_blobs(repository, {blob for blob, _, _ in sample_keys}):
        for unit in parse_file(decode_source(contents)).units:
            if (key := (blob, str(unit.symbol), unit.span.line)) in sample_keys:
                units[key] = unit
    marked_tables = {}
    for rule, table in tables.items():
        samples = [units[tuple(row)] for row in table[columns].to_numpy()]
        fixed = map(RULES[rule].get_fixed_severity, samples)
        marked_tables[rule] = table.assign(
            exempt=[not RULES[rule].is_reportable(unit) for unit in samples],
            severe=pd.array([severity and severity == "warning" for severity in fixed], "boolean"),
        )
    return marked_tables
