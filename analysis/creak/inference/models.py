"""A loaded bundle: tokenizes and scores the units of a file."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

from creak.core.file_history import FileHistory
from creak.core.rule_id import RuleId
from creak.core.token_coverage import TokenCoverage
from creak.core.units import Kind, ScoredUnit, Unit
from creak.encoding.tokenizer import Tokenizer
from creak.inference.bundle import Bundle
from creak.inference.manifest import Head
from creak.inference.scorer import ScoreFilter, Scorer

_WORD = re.compile(rb"\S++")


class Models:
    """Thread-safe. With `use_cache`, a transformer's vectors are cached on disk."""

    def __init__(self, bundle: Bundle, use_cache: bool) -> None:
        self.bundle = bundle
        self.scorer = Scorer(bundle, use_cache)
        self.tokenizer = Tokenizer(bundle.tokenizer_path)

    def score_units(
        self,
        units: Sequence[Unit],
        history: FileHistory | None,
        score_filter: ScoreFilter,
        use_transformer: bool,
        check_cancelled: Callable[[], None] | None,
    ) -> list[ScoredUnit]:
        token_ids = [self.tokenizer.encode(unit.masked) for unit in units]
        scores = self.scorer.score_units(
            units, token_ids, history, use_transformer, check_cancelled, score_filter
        )
        budget = self.bundle.manifest.token_budget
        return [
            ScoredUnit(unit=unit, coverage=TokenCoverage(len(ids), budget), scores=unit_scores)
            for unit, ids, unit_scores in zip(units, token_ids, scores, strict=True)
        ]

    def get_head(self, rule: str, kind: Kind, history: FileHistory | None) -> Head:
        return self.bundle.get_head(rule, kind, history is not None)

    def get_relative_risk(self, scored: ScoredUnit, history: FileHistory | None) -> float:
        """Return the unit's defect risk as a multiple of the typical unit's."""
        head = self.get_head(RuleId.DEFECT_RISK, scored.unit.kind, history)
        return scored.scores[head.rule] / head.typical_score

    def find_window_end_line(self, scored: ScoredUnit) -> int:
        """Return the line on which the unit's first window of tokens ends."""
        code = scored.unit.masked
        word_count = self.tokenizer.count_words_within(code, scored.coverage.budget)
        *_, last_word = islice(_WORD.finditer(code), word_count)
        return scored.unit.span.line + code.count(b"\n", 0, last_word.start())


@lru_cache(maxsize=8)
def load_models(bundle: Bundle, use_cache: bool) -> Models:
    """Load `bundle` once per process. A bundle that changes on disk gets a new fingerprint."""
    return Models(bundle, use_cache)
