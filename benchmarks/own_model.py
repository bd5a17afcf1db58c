"""Run `creak-train fit` as of a JIRA release, and score it on that release's real bug labels.

Usage: python benchmarks/own_model.py RELEASE...

The default bundle is no baseline here, because it is fitted on these labels.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from creak.inference.bundle import open_bundle
from creak_training.datasets import jira
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.loader import LabelLoader
from creak_training.datasets.releases import get_releases
from creak_training.encoders.vectors import Encoding
from creak_training.evaluation.comparison import compare_models, predict_with_bundle
from creak_training.evaluation.sections import Section
from creak_training.features.history import COMMITS_COLUMN, HISTORY_COLUMNS
from creak_training.models.spec import Examples
from creak_training.util.parallel import Compute

CREAK_TRAIN = Path(sys.executable).with_name("creak-train")


def format_comparison(data, bundle, kind, units):
    units = units[~units["generated"]].dropna(subset=HISTORY_COLUMNS)
    if kind == "class":
        units = units[units["primary"]]  # JIRA labels files
    encoding = Encoding.from_bundle(bundle)
    vectors = encoding.compute_vectors(units["code"], data.encoder_cache, Compute())
    head = bundle.get_head("defect-risk", kind, with_history=True)
    scores = {
        "Hotspot": (units[COMMITS_COLUMN] * units["loc"]).to_numpy(float),
        "Own model": predict_with_bundle(bundle, head, Examples(units, vectors)),
    }
    return Section("", "", compare_models(units, scores)).format_table()


def main(names):
    data = DataDirectory.locate()
    for release in (release for release in get_releases("jira") if release.name in names):
        with tempfile.TemporaryDirectory() as directory:
            command = [CREAK_TRAIN, "fit", "--repo", data.get_repository_path(release.repository)]
            command += ["--as-of", release.commit, "--out", Path(directory, "own"), "--jobs=1"]
            subprocess.run(command, check=True)
            bundle = open_bundle(Path(directory, "own"))
            for kind, units in jira.load_units(LabelLoader(data), [release]).items():
                print(f"\n{release.name}, {kind} risk, on JIRA's labels")
                print(format_comparison(data, bundle, kind, units), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
