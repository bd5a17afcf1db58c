"""The inputs of a bundle, as recorded in its manifest and model card."""

from importlib.metadata import version

import sklearn
import xgboost

from creak.inference.bundle import Bundle
from creak_training.datasets import jira, mlcq
from creak_training.datasets.releases import get_releases
from creak_training.export.heads import ExportedHead
from creak_training.pipelines.public_model import TrainingPipeline

SEED = "Seed"
LIMIT = "Row limit"

_CREDITS = {
    "JIRA file labels (Yatish et al.), PROMISE (Jureczko and Madeyski)": jira.ORIGIN,
    "JIRA defective lines (Wattanakriengkrai et al., CC0)": jira.LINES_ORIGIN,
    "MLCQ reviews (Madeyski and Lewowski, CC BY 4.0)": mlcq.ORIGIN,
}


def build_provenance(training: TrainingPipeline, heads: list[ExportedHead]) -> dict[str, object]:
    releases = {
        f"{dataset.upper()} sources": ", ".join(
            f"{release.name.rstrip('-')} ({release.commit[:8]})"
            for release in get_releases(dataset)
        )
        for dataset in ("jira", "promise", "mlcq")
    }
    splits = {"development": training.development_repositories, "test": training.test_repositories}
    repositories = {
        f"Corpus, {split} split": ", ".join(f"{e.name} ({e.commit[:8]})" for e in entries)
        for split, entries in splits.items()
        if entries
    }
    difference = max(head.largest_difference for head in heads)
    return {
        SEED: training.seed,
        **({LIMIT: training.limit} if training.limit else {}),
        **{name: f"{origin.repository} at {origin.commit}" for name, origin in _CREDITS.items()},
        **releases,
        **repositories,
        **({"Compared bundle": _describe_bundle(training.compared)} if training.compared else {}),
        "Made with": f"Creak {version('creak')}, scikit-learn {sklearn.__version__}, "
        f"xgboost {xgboost.__version__}",
        "Largest difference between ONNX and the estimators": f"{difference:.0e}",
    }


def _describe_bundle(bundle: Bundle) -> str:
    name, purpose = bundle.manifest.name, bundle.manifest.provenance.get("Purpose", "")
    return f"{name}, whose manifest has SHA-256 {bundle.fingerprint[:12]}. {purpose}".rstrip()


def is_reproducible(bundle: Bundle) -> bool:
    """Whether `bundle` was fitted on the public data only, and not by `creak-train fit`."""
    return all(key in bundle.manifest.provenance for key in (SEED, *_CREDITS))
