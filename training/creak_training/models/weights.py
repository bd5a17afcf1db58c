"""Sample weights that keep a large or often-fixed snapshot from dominating a fit."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from creak.inference.classifier import Scores

_HALF_WEIGHT_POSITIVES = 15  # a group with this many positive rows keeps half of its weight


def get_group_weights(groups: pd.Series) -> Scores:
    """Return row weights that sum to 1 in each of `groups`."""
    indexes = pd.factorize(groups)[0]
    return np.asarray(1 / np.bincount(indexes)[indexes])


def equalize_base_rates(labels: NDArray[np.bool_], weights: Scores, groups: pd.Series) -> Scores:
    """Rescale `weights` so that each of `groups` has the overall share of positive `labels`.

    This has the effect of an offset for each group: a model learns which units are riskier than
    the rest of their snapshot, and not which teams fix more. A group with few positives is noisy,
    so it loses weight, and one with a single label gets none. The total weight is unchanged.
    """
    indexes = pd.factorize(groups)[0]
    totals = np.bincount(indexes, weights)
    rates = np.bincount(indexes, weights * labels) / totals
    positive_counts = np.bincount(indexes, labels)
    is_mixed = (positive_counts > 0) & (positive_counts < np.bincount(indexes))
    if not is_mixed.any():
        return weights
    overall_rate = weights @ labels / weights.sum()
    row_rates = rates[indexes]
    factors = np.where(labels, overall_rate, 1 - overall_rate)
    factors /= np.where(labels, row_rates, 1 - row_rates)
    factors *= (is_mixed * positive_counts / (positive_counts + _HALF_WEIGHT_POSITIVES))[indexes]
    return np.asarray(weights * factors * weights.sum() / (weights @ factors))
