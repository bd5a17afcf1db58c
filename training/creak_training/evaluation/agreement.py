"""Compare Creak's metrics with OpenStaticAnalyzer's in the Unified Bug Dataset."""

import pandas as pd

from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_releases
from creak_training.datasets.ubd import read_ubd_classes
from creak_training.evaluation.sections import Estimate, Section

_REFERENCE_METRICS = {"loc": "TLLOC", "methods": "NLM", "cyclomatic": "WMC"}


def evaluate_metric_agreement(data: DataDirectory, classes: pd.DataFrame) -> Section:
    """`classes` is the unit table of the PROMISE releases."""
    reference = pd.concat(
        read_ubd_classes(data, release).assign(release=release.name)
        for release in get_releases("promise")
        if release.ubd_rows
    )
    reference = reference.assign(symbol=reference["LongName"].str.replace("$", "."))
    joined = classes[["release", "symbol", *_REFERENCE_METRICS]].merge(
        reference.drop_duplicates(["release", "symbol"]), on=["release", "symbol"]
    )
    scores: dict[str, dict[str, Estimate]] = {"Spearman": {}, "Equal values": {}}
    for own, other in _REFERENCE_METRICS.items():
        name, correlation = f"`{own}` and {other}", joined[own].corr(joined[other], "spearman")
        equal_share = (joined[own] == joined[other]).mean()
        scores["Spearman"][name] = Estimate(round(float(correlation), 4))
        scores["Equal values"][name] = Estimate(round(float(equal_share), 4), "share")
    method = (
        f"Creak's metrics against OpenStaticAnalyzer's, on {len(joined):,} classes of "
        f"{joined['release'].nunique()} releases in the Unified Bug Dataset (Ferenc et al., "
        "CC BY 4.0). No model learns from that table."
    )
    return Section("Metrics against another tool", method, scores)
