"""The report's section on the shape of each embedding space: PCA and t-SNE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import scale

from creak_training.studies.report import Report
from creak_training.studies.smells.paper import PUBLISHED
from creak_training.studies.smells.samples import SMELLS, Samples
from creak_training.util.disk_cache import Array, DiskCache

COLUMNS = ["embedding", "first component", "second component", "components for 80%"]


def report_geometry(report: Report, all_samples: Sequence[Samples], cache: DiskCache) -> None:
    spaces = [samples for samples in all_samples if samples.vectors.shape[1] > 1]
    if not spaces:
        return
    projection_figure = Figure(figsize=(4.4 * len(spaces), 8), layout="constrained")
    variance_figure = Figure(figsize=(6.4, 4), layout="constrained")
    variance_axes = variance_figure.subplots()
    rows, columns = [], projection_figure.subplots(2, len(spaces), squeeze=False).T
    for samples, column in zip(spaces, columns, strict=True):
        vectors = scale(samples.get_matrix())
        pca = PCA(svd_solver="full").fit(vectors)
        cumulative = pca.explained_variance_ratio_.cumsum()
        component_count = int(np.searchsorted(cumulative, 0.8)) + 1
        rows.append((samples.name, *pca.explained_variance_ratio_[:2], component_count))
        curve = cumulative[:40]
        variance_axes.plot(np.arange(len(curve)) + 1, curve, label=samples.name)
        projections = {"PCA": pca.transform(vectors), "t-SNE": _compute_tsne(vectors, cache)}
        for axes, (method, points) in zip(column, projections.items(), strict=True):
            for smell, marker in zip(SMELLS, "os^", strict=True):
                smell_points = points[(samples.rows["smell"] == smell).to_numpy()]
                axes.scatter(*smell_points[:, :2].T, s=18, marker=marker, alpha=0.6, label=smell)
            axes.set_title(f"{method}: {samples.name}", fontsize=10, parse_math=False)
    projection_figure.axes[0].legend()
    variance_axes.axhline(0.8, color="grey", linestyle="--")
    variance_axes.set(xlabel="Principal components", ylabel="Share of the variance")
    variance_axes.legend()
    rows += [
        (name, *published.first_components, published.components_for_80_percent)
        for name, published in PUBLISHED.items()
    ]
    report.add_heading("The embedding spaces")
    caption = "Shares of the variance, after standardising each dimension."
    report.add_table("variance", caption, pd.DataFrame(rows, columns=COLUMNS), digits=4)
    report.add_figure("variance", "Cumulative explained variance", variance_figure)
    report.add_figure("projections", "PCA and t-SNE projections", projection_figure)


def _compute_tsne(vectors: Array, cache: DiskCache) -> Array:
    model = TSNE(perplexity=min(30, len(vectors) / 3), random_state=42)
    arrays = cache.get_or_compute((model, vectors), lambda: {"all": model.fit_transform(vectors)})
    return arrays["all"]
