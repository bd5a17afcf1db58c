"""The values published in the smell study, all for Logistic Regression."""

from typing import NamedTuple


class PublishedResult(NamedTuple):
    overall: dict[str, float]
    f1: dict[str, float]
    first_components: tuple[float, float]  # their shares of the variance
    components_for_80_percent: int


PUBLISHED = {
    "paper: CodeBERT": PublishedResult(
        overall={
            "accuracy": 0.9121,
            "balanced accuracy": 0.8929,
            "macro F1": 0.8619,
            "MCC": 0.7940,
            "ROC-AUC": 0.9880,
        },
        f1={"Feature Envy": 0.7552, "God Class": 0.8864, "Long Method": 0.9439},
        first_components=(0.2755, 0.1372),
        components_for_80_percent=9,
    ),
    "paper: text-embedding-3-small": PublishedResult(
        overall={"balanced accuracy": 0.7915, "macro F1": 0.7622, "MCC": 0.6079},
        f1={"Feature Envy": 0.5770, "God Class": 0.8471, "Long Method": 0.8625},
        first_components=(0.1336, 0.1051),
        components_for_80_percent=16,
    ),
}
