"""Tables of held-out scores. The dataclass field names are manifest keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from creak_training.util.markdown import format_markdown_table

Style = Literal["score", "share", "ratio", "number"]

VARIANTS = {"size": "Size alone", "metrics": "Metrics", "code": "Code", "fused": "Fused"}
_FORMATS: dict[Style, str] = {
    "score": "{:.3f}",
    "share": "{:.1%}",
    "ratio": "{:.2f}×",
    "number": "{:.1f}",
}


@dataclass(frozen=True)
class Estimate:
    value: float
    style: Style = "score"
    interval: Sequence[float] | None = None  # 95%

    @classmethod
    def from_resamples(cls, values: ArrayLike, style: Style = "score") -> Self | None:
        """`values` is the point estimate, followed by its bootstrap resamples."""
        value, *resamples = np.asarray(values, float)
        if not np.isfinite(value):
            return None
        interval = np.nanquantile(resamples, [0.025, 0.975]).round(4).tolist()
        return cls(round(float(value), 4), style, interval)

    def __str__(self) -> str:
        format_value = _FORMATS[self.style].format
        interval = " ({} to {})".format(*map(format_value, self.interval)) if self.interval else ""
        return format_value(self.value) + interval


Estimates = dict[str, Estimate | None]  # by measure


@dataclass(frozen=True)
class Section:
    title: str
    method: str  # a paragraph on the evaluation protocol
    scores: Mapping[str, Mapping[str, Estimate | None]]  # by model, then by measure
    summary: str = ""  # quoted in reports and hovers
    # For each score bin: the mean score, the positive rate and the row count.
    reliability: Sequence[Sequence[float]] = field(default_factory=list)

    @classmethod
    def from_manifest(cls, fields: Mapping[str, Any]) -> Self:
        """Deserialize one entry of a manifest's `evaluation`."""
        scores = {
            model: {
                measure: estimate and Estimate(**estimate)
                for measure, estimate in estimates.items()
            }
            for model, estimates in fields["scores"].items()
        }
        return cls(**{**fields, "scores": scores})

    def format_table(self) -> str:
        """Return Markdown with a row for each measure and a column for each model."""
        measures = dict.fromkeys(name for estimates in self.scores.values() for name in estimates)
        columns = self.scores.values()
        rows = [[name, *(str(column.get(name) or "") for column in columns)] for name in measures]
        return format_markdown_table(["", *self.scores], rows)
