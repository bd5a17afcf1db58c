"""The inputs and reporting helpers that the defect study's sections share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from creak.api import collapse_whitespace
from creak.encoding.spec import Strategy
from creak.encoding.strategies import TokenIds
from creak.encoding.windowed import Embeddings
from creak_training.studies.defects import paper
from creak_training.studies.defects.comparisons import compare_family
from creak_training.studies.defects.experiment import Experiment, ModelId
from creak_training.studies.encoder import Encoder
from creak_training.studies.report import Report
from creak_training.studies.text import mask_indented

INDENTED, COLLAPSED = LAYOUTS = ("indented", "collapsed")


@dataclass
class Context:
    report: Report
    experiment: Experiment
    encoders: Sequence[Encoder]
    strategies: Sequence[Strategy]
    layout: str
    _texts: dict[tuple[str, bool], list[str]] = field(default_factory=dict)
    _embeddings: dict[Encoder, Embeddings] = field(default_factory=dict)

    def get_texts(self, layout: str, keep_comments: bool = False) -> list[str]:
        """Return the source of each class, with literals masked."""
        if (layout, keep_comments) not in self._texts:
            sources = self.experiment.population.classes["source"]
            texts = [mask_indented(source, keep_comments=keep_comments) for source in sources]
            if layout == COLLAPSED:
                texts = [collapse_whitespace(text.encode()) for text in texts]
            self._texts[layout, keep_comments] = texts
        return self._texts[layout, keep_comments]

    def get_tokens(self, encoder: Encoder, keep_comments: bool = False) -> list[TokenIds]:
        """Tokenize each class. A bundle's encoder always gets collapsed text, as in analysis."""
        layout = self.layout if encoder.is_checkpoint else COLLAPSED
        return encoder.get_tokens(self.get_texts(layout, keep_comments), self.experiment.cache)

    def embed_classes(
        self, encoder: Encoder, strategies: Sequence[Strategy], keep_comments: bool = False
    ) -> Embeddings:
        """Embed every class. One that no trial uses is replaced by an empty token list."""
        pairs = zip(self.get_tokens(encoder, keep_comments), self.experiment.used_mask, strict=True)
        return encoder.embed([ids if is_used else ids[:0] for ids, is_used in pairs], strategies)

    def get_embeddings(self, encoder: Encoder) -> Embeddings:
        """Return the cached embeddings for `strategies`, which always include first-window."""
        if encoder not in self._embeddings:
            self._embeddings[encoder] = self.embed_classes(encoder, self.strategies)
        return self._embeddings[encoder]

    def report_mean_mcc(self, name: str, caption: str, models: Sequence[ModelId]) -> None:
        """Report the mean MCC of `models` per scope, with the paper's values for their families."""
        scores = self.experiment.get_scores()
        means = {
            key: model_scores.groupby("scope")["MCC"].mean().to_dict()
            for key, model_scores in scores.groupby(list(ModelId._fields))
        }
        families = {model.family for model in models if model.encoder}
        paper_models = [ModelId(*key) for key in paper.MCC if key[0] in families - {"control"}]
        table = pd.DataFrame(
            model._asdict() | {"paper": paper.MCC.get(model, float("nan"))} | means.get(model, {})
            for model in dict.fromkeys([*models, *paper_models])
        )
        self.report.add_table(name, caption, table)

    def report_comparisons(self, name: str, pairs: Sequence[tuple[ModelId, ModelId]]) -> None:
        """Report a paired test for each (candidate, baseline) in `pairs`."""
        if pairs:
            table = compare_family(self.experiment.get_scores(), pairs)
            caption = "Paired by split. Holm's correction spans each family of models in a scope."
            self.report.add_table(name, caption, table)
