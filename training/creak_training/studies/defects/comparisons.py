"""Paired tests between two models' MCC on the same splits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from creak_training.studies.defects.experiment import ModelId
from creak_training.util.disk_cache import Array


def compare_scores(candidate: Array, baseline: Array) -> dict[str, float]:
    differences = np.round(candidate - baseline, 12)  # floating-point error is not a win
    nonzero_differences = differences[differences != 0]
    u_statistic = stats.mannwhitneyu(candidate, baseline, method="asymptotic").statistic
    return {
        "ΔMCC": differences.mean(),
        "wins": int(np.sum(nonzero_differences > 0)),
        "losses": int(np.sum(nonzero_differences < 0)),
        "Cliff's δ": 2 * u_statistic / (len(candidate) * len(baseline)) - 1,
        "Wilcoxon p": stats.wilcoxon(nonzero_differences).pvalue
        if len(nonzero_differences) > 1
        else 1.0,
    }


def compare_family(scores: pd.DataFrame, pairs: Sequence[tuple[ModelId, ModelId]]) -> pd.DataFrame:
    """Compare each candidate in `pairs` with its baseline.

    Holm's correction is applied per family and scope: across more than 51 pairs, even a win on
    all 11 splits would not be significant.
    """
    families = [candidate.family for candidate, _ in pairs]
    tables = []
    for scope, scope_scores in scores.groupby("scope", sort=False):
        mcc = scope_scores.pivot(index="split", columns=list(ModelId._fields), values="MCC")
        table = pd.DataFrame(
            {"scope": scope, "candidate": str(candidate), "baseline": str(baseline)}
            | compare_scores(mcc[tuple(candidate)].to_numpy(), mcc[tuple(baseline)].to_numpy())
            for candidate, baseline in pairs
        )
        by_family = table["Wilcoxon p"].groupby(families)
        corrected = by_family.transform(lambda group: multipletests(group, method="holm")[1])
        tables.append(table.assign(**{"Holm p": corrected}))
    return pd.concat(tables)
