"""RQ1 and RQ2: how much of a class fits the token budget, and how that relates to the label."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from statsmodels.formula.api import logit
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.tools.sm_exceptions import ModelWarning

from creak.api import GRADES, TokenCoverage
from creak_training.studies.defects import paper
from creak_training.studies.defects.context import LAYOUTS, Context
from creak_training.studies.defects.experiment import ALL

_KEYS = ["tokenizer", "layout", "scope"]


def report_coverage(context: Context) -> None:
    report = context.report
    classes = pd.concat(_measure_classes(context))
    groups = classes.groupby(_KEYS, sort=False)

    def build_table(summarize: Any, published: pd.DataFrame) -> pd.DataFrame:
        rows = [
            dict(zip(_KEYS, key, strict=True)) | row
            for key, group in groups
            for row in summarize(group)
        ]
        return pd.concat([pd.DataFrame(rows), published])

    report.add_heading("RQ1: input coverage")
    report.add_paragraph(
        "The paper says that it normalises white space, but its token counts fit only text that "
        "keeps its indentation. That layout is the default here because it fits, so agreement "
        "with the paper is not an independent check of it. Creak itself collapses white space."
    )
    lengths = build_table(_summarize_lengths, paper.COVERAGE)
    report.add_table("coverage", "Tokens in a class.", lengths, digits=1)
    report.add_heading("RQ2: overflow and the label")
    associations = build_table(compute_association, paper.ASSOCIATION)
    report.add_table("association", "Overflow by label.", associations, digits=2)
    grades = build_table(_compute_defect_rates, paper.GRADES)
    caption = "Defective classes in each grade of overflow, in %."
    report.add_table("grades", caption, grades, digits=1)
    report.add_figure("overflow", "Defective classes by grade of overflow", _plot_grades(grades))
    report.add_table(
        "controlled",
        "Logistic models of the label that also hold log lines, log tokens and the release, "
        "which implies the project. A model that does not converge is left out.",
        build_table(fit_controlled_models, paper.CONTROLLED),
    )


def compute_association(classes: pd.DataFrame) -> Iterator[dict[str, float]]:
    is_defective = classes["defective"]
    groups = {"defective": classes[is_defective], "clean": classes[~is_defective]}
    overflows = {label: group["overflow"] for label, group in groups.items()}
    counts = np.array([[flags.sum(), (~flags).sum()] for flags in overflows.values()])
    row = {f"{label}: median": group["tokens"].median() for label, group in groups.items()}
    row |= {f"{label}: overflow %": 100 * flags.mean() for label, flags in overflows.items()}
    if counts.all():
        table = Table2x2(counts)
        low, high = table.oddsratio_confint()
        row |= {"odds ratio": table.oddsratio, "95% from": low, "95% to": high}
        row["Fisher p"] = stats.fisher_exact(counts).pvalue
        row["chi-square p"] = stats.chi2_contingency(counts).pvalue
    yield row


def fit_controlled_models(classes: pd.DataFrame) -> Iterator[dict[str, object]]:
    grades = [grade for grade in GRADES[1:] if (classes["grade"] == grade).any()]
    columns: dict[str, pd.Series] = {grade: classes["grade"] == grade for grade in grades}
    columns |= {name: classes[name] for name in ("defective", "overflow")}
    data = classes.assign(**{name: flags.astype(int) for name, flags in columns.items()})
    for predictors in (["overflow"], grades) if grades else ():
        terms = [*predictors, "np.log1p(loc)", "np.log1p(tokens)", "C(release)"]
        with warnings.catch_warnings():
            warnings.simplefilter("error", ModelWarning)
            warnings.simplefilter("error", RuntimeWarning)
            try:
                model = logit(f"defective ~ {' + '.join(terms)}", data).fit(disp=False)
                intervals = np.exp(model.conf_int().loc[predictors])
            except (ModelWarning, RuntimeWarning, np.linalg.LinAlgError):
                continue
        for predictor, (low, high) in intervals.iterrows():
            yield {
                "predictor": predictor,
                "odds ratio": np.exp(model.params[predictor]),
                "95% from": low,
                "95% to": high,
                "Wald p": model.pvalues[predictor],
            }


def _measure_classes(context: Context) -> Iterator[pd.DataFrame]:
    experiment, population = context.experiment, context.experiment.population
    for encoder in context.encoders:
        for layout in LAYOUTS:
            tokens = encoder.get_tokens(context.get_texts(layout), experiment.cache)
            coverages = [TokenCoverage(len(ids), encoder.spec.budget) for ids in tokens]
            classes = population.classes[["release", "defective", "labelled"]].assign(
                tokenizer=encoder.label,
                layout=layout,
                loc=population.metrics[population.loc],
                tokens=[coverage.tokens for coverage in coverages],
                chunks=[coverage.chunk_count for coverage in coverages],
                grade=[coverage.grade for coverage in coverages],
                lost=[coverage.truncated_share for coverage in coverages],
                overflow=[coverage.chunk_count > 1 for coverage in coverages],
            )
            for scope in dict.fromkeys(trial.scope for trial in experiment.trials):
                yield classes[classes["labelled"] | (scope == ALL)].assign(scope=scope)


def _summarize_lengths(classes: pd.DataFrame) -> Iterator[dict[str, float]]:
    tokens = classes["tokens"]
    yield {
        "median": tokens.median(),
        "mean": tokens.mean(),
        **{f"Q{percentile}": tokens.quantile(percentile / 100) for percentile in (90, 95, 99)},
        "overflow %": 100 * classes["overflow"].mean(),
        "mean chunks": classes["chunks"].mean(),
        "tokens lost %": 100 * (classes["lost"] @ tokens) / tokens.sum(),
        "mean share lost %": 100 * classes["lost"].mean(),
    }


def _compute_defect_rates(classes: pd.DataFrame) -> Iterator[dict[str, float]]:
    yield dict(100 * classes.groupby("grade")["defective"].mean().reindex(GRADES))


def _plot_grades(grades: pd.DataFrame) -> Figure:
    scopes = grades["scope"].dropna().unique()
    figure = Figure(figsize=(5 * len(scopes), 4), layout="constrained")
    panels = figure.subplots(1, len(scopes), sharey=True, squeeze=False)[0]
    for axes, scope in zip(panels, scopes, strict=True):
        for _, row in grades[grades["scope"].fillna(ALL) == scope].iterrows():
            name = ", ".join(row[["tokenizer", "layout"]].dropna())
            style = "o--" if pd.isna(row["scope"]) else "o-"
            axes.plot(GRADES, row[list(GRADES)], style, label=name)
        axes.set(title=scope, xlabel="Overflow", ylabel="Defective classes (%)")
    panels[0].set_ylim(bottom=0)
    panels[0].legend(fontsize=8)
    return figure
