"""The report's section on smells that occur in the same method or its class."""

import pandas as pd

from creak_training.studies.report import Report
from creak_training.studies.smells.samples import SMELLS

FEATURE_ENVY, GOD_CLASS, LONG_METHOD = SMELLS
_SMELL_PAIRS = ((GOD_CLASS, LONG_METHOD), (GOD_CLASS, FEATURE_ENVY), (FEATURE_ENVY, LONG_METHOD))


def report_cooccurrence(report: Report, votes: pd.DataFrame) -> None:
    """`votes` has a `symbol` and a `smell` for each vote."""
    report.add_heading("Co-occurrence")
    counts = pd.crosstab(votes["symbol"], votes["smell"]).reindex(columns=SMELLS, fill_value=0)
    methods = counts[counts.index.str.contains("#")].copy()
    owners = methods.index.map(lambda symbol: symbol.partition("#")[0])
    methods[GOD_CLASS] = counts[GOD_CLASS].reindex(owners, fill_value=0).to_numpy()
    pairs = []
    for first, second in _SMELL_PAIRS:
        matches = methods[(methods[first] > 0) & (methods[second] > 0)]
        vote_count = matches[list({first, second} - {GOD_CLASS})].to_numpy().sum()
        pairs.append((f"{first} + {second}", len(matches), vote_count))
    report.add_table(
        "cooccurring_smells",
        "Methods with two smells, counting their class's, and the votes on those methods. The "
        "paper ranks the pairs in this order, and finds the last one rare.",
        pd.DataFrame(pairs, columns=["smells", "methods", "votes"]),
    )
    multi_smell = methods[(methods > 0).sum(axis="columns") > 1]
    most_voted = (multi_smell[FEATURE_ENVY] + multi_smell[LONG_METHOD]).nlargest(10).index
    caption = "The most voted of those methods, with their votes."
    report.add_table("cooccurring_methods", caption, multi_smell.loc[most_voted].reset_index())
    repeats = (methods[[FEATURE_ENVY, LONG_METHOD]] > 0).groupby(owners.rename("class")).sum()
    report.add_table(
        "repeated_smells",
        "Classes in which several methods have the same smell, with the number of methods.",
        repeats[repeats.max(axis="columns") > 1].reset_index(),
    )
