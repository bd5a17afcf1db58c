"""The smell study, from votes or stored vectors to its report."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from creak.api import escape_markdown
from creak_training.datasets.directory import DataDirectory
from creak_training.studies.encoder import Encoder
from creak_training.studies.report import Report, sanitize_file_name
from creak_training.studies.smells import openai_vectors
from creak_training.studies.smells.cooccurrence import report_cooccurrence
from creak_training.studies.smells.crowdsmelling import load_true_votes
from creak_training.studies.smells.geometry import report_geometry
from creak_training.studies.smells.performance import report_classifiers, report_seeds
from creak_training.studies.smells.samples import SMELLS, Samples, read_samples
from creak_training.studies.smells.validation import assign_folds
from creak_training.util.disk_cache import DiskCache

SEED = 42
PAPER_ROWS = {"embedding": "the paper's data", "rows": 911, "snippets": 75} | dict(
    zip(SMELLS, (191, 166, 554), strict=True)
)


def run_study(
    data: DataDirectory,
    encoders: Sequence[Encoder],
    vector_directories: Sequence[Path],
    sections: Collection[str],
    seed_count: int,
) -> Report:
    cache = DiskCache(data.get_cache_path("studies"))
    settings = {"study": "smells", "sections": list(sections), "seed": SEED, "draws": seed_count}
    report = Report("The smell study", settings)
    report.add_paragraph(
        "Can an embedding tell Feature Envy, God Class and Long Method apart? Every row is a "
        "TRUE vote from Crowdsmelling (Reis, Brito e Abreu and Carneiro). No row is clean code, "
        "so none of these models can find a smell."
    )
    report.add_heading("Data")
    all_samples = [read_samples(directory) for directory in vector_directories]
    if vector_directories:
        report.add_paragraph("Stored vectors come with their folds.")
    if encoders:
        votes = load_true_votes(data)
        all_samples += _embed_votes(report, votes, encoders, cache)
    counts = [
        {"embedding": samples.name, "rows": len(samples.rows)}
        | {"snippets": samples.rows["snippet"].nunique(), **samples.rows["smell"].value_counts()}
        for samples in all_samples
    ]
    table = pd.DataFrame([*counts, PAPER_ROWS])
    report.add_table("data", "Rows, and their distinct snippets.", table)

    if "classifiers" in sections:
        report_classifiers(report, all_samples, cache)
    if "geometry" in sections:
        report_geometry(report, all_samples, cache)
    if "cooccurrence" in sections:
        if encoders:
            report_cooccurrence(report, votes.dropna(subset="code"))
        else:
            report.add_paragraph(
                "Co-occurrence is left out: stored vectors name no classes or methods."
            )
    if "seeds" in sections:
        report_seeds(report, all_samples, seed_count, cache)
    return report


def _embed_votes(
    report: Report, votes: pd.DataFrame, encoders: Sequence[Encoder], cache: DiskCache
) -> list[Samples]:
    mapped = votes.dropna(subset="code")
    snippet_indices, unique_code = pd.factorize(mapped["code"])
    snippets = list(unique_code)
    rows = assign_folds(mapped[["smell", "symbol"]].assign(snippet=snippet_indices), SEED)
    report.add_paragraph(
        f"{len(mapped)} of {len(votes)} votes name a class or a method signature that is in the "
        "sources. Comments are removed; line breaks and literals stay."
    )
    report.add_csv_table("unmapped", votes[votes["code"].isna()].drop(columns="code"))
    all_samples = []
    for encoder in encoders:
        if encoder.name in openai_vectors.MODELS:
            vectors, truncated_count = openai_vectors.fetch_vectors(encoder.name, snippets, cache)
            origin = "OpenAI's interface"
        else:
            spec, tokens = encoder.spec, encoder.get_tokens(snippets, cache)
            vectors = encoder.embed(tokens, ["first-window"]).get_vectors("first-window")
            truncated_count = sum(len(ids) > spec.budget for ids in tokens)
            description = encoder.get_description()
            origin = "{checkpoint} ({kind}, {pooling} pooling)".format_map(description)
        report.add_paragraph(
            f"{escape_markdown(encoder.label)} is from {escape_markdown(origin)}. "
            f"{truncated_count} of {len(snippets)} snippets were cut to fit it."
        )
        table = pd.DataFrame(normalize(vectors)).add_prefix("e").rename_axis("snippet")
        all_samples.append(Samples(encoder.label, rows, table))
        prefix = f"vectors/{sanitize_file_name(encoder.label)}"
        report.add_csv_table(f"{prefix}/rows", rows)
        report.add_csv_table(f"{prefix}/vectors", table.reset_index())
    report.add_paragraph("Size alone, the control, is the logarithm of a snippet's lines.")
    lines = pd.DataFrame({"lines": np.log([code.count("\n") + 1 for code in snippets])})
    return [*all_samples, Samples("size alone", rows, lines)]
