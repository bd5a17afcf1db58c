from dataclasses import replace

import pytest

from creak.core.file_history import Counts, FileHistory
from creak.encoding.tokenizer import Tokenizer
from creak.history.features import FEATURES
from creak.inference.bundle import SCORED_RULES, open_bundle
from creak.inference.scorer import Scorer
from creak.java.parsed_file import parse_file
from tests.java import build_branching_method

RISK = "defect-risk"
NEW = FileHistory(dict.fromkeys(FEATURES, 0.0))
OLD = {"age_days": 2000.0, "age_rank": 80.0}
IDLE = FileHistory(NEW.features | OLD | {"idle_days": 900.0, "idle_rank": 80.0})
ACTIVITY = [name for name, feature in FEATURES.items() if feature.direction > 0]
ACTIVE = FileHistory(dict.fromkeys(FEATURES, 6.0) | OLD, Counts(12, 7, fixes=9, authors=6))
SOURCE = f"class Big {{\n{build_branching_method()}\n    static class Helper {{ int x; }}\n}}\n"
UNITS = parse_file(SOURCE).units
METHOD = UNITS[1].name


@pytest.fixture(scope="module")
def scorer():
    return Scorer(open_bundle())


@pytest.fixture(scope="module")
def source_scorer(scorer):
    tokenizer = Tokenizer(scorer.bundle.tokenizer_path)

    def score_by_name(text, history=None):
        units = parse_file(text).units
        scores = scorer.score_units(units, [tokenizer.encode(unit.code) for unit in units], history)
        return dict(zip((unit.name for unit in units), scores, strict=True))

    return score_by_name


def test_each_unit_gets_a_probability_for_each_rule_of_its_kind(source_scorer):
    scores = source_scorer(SOURCE)
    for unit in UNITS:
        assert tuple(scores[unit.name]) == SCORED_RULES[unit.kind]
        assert all(0 < value < 1 for value in scores[unit.name].values())
    assert source_scorer("") == {}


def test_a_longer_method_is_riskier(source_scorer):
    short, long = (
        source_scorer(f"class A {{\n{build_branching_method(branches=n)}}}") for n in (2, 40)
    )
    assert long["A"][RISK] > short["A"][RISK]
    assert long[METHOD][RISK] > short[METHOD][RISK]
    assert long[METHOD]["long-method"] > 0.5 > short[METHOD]["long-method"]


def test_history_changes_only_risk_and_new_code_outranks_idle_code(source_scorer):
    active, new, idle = (source_scorer(SOURCE, history) for history in (ACTIVE, NEW, IDLE))
    for name in ("Big", METHOD):
        assert active[name].pop(RISK) > new[name].pop(RISK) > idle[name].pop(RISK)
        assert active[name] == idle[name]


def test_history_is_scaled_down_for_a_small_nested_class(source_scorer, scorer):
    scores = source_scorer(SOURCE, ACTIVE)
    threshold = scorer.bundle.get_head(RISK, "class", True).report_threshold
    assert scores["Helper"][RISK] < threshold < scores["Big"][RISK]


def test_a_getter_in_a_busy_file_is_below_the_threshold(source_scorer, scorer):
    source = SOURCE.replace("class Big {", "class Big { int size; int getSize() { return size; }")
    busy = FileHistory(ACTIVE.features | dict.fromkeys(ACTIVITY, 50.0))
    scores = source_scorer(source, busy)
    threshold = scorer.bundle.get_head(RISK, "method", True).report_threshold
    assert scores["getSize"][RISK] < threshold < scores[METHOD][RISK]


def test_attributions_have_phrases_and_are_sorted_by_effect(scorer):
    [attributions] = scorer.attribute_scores(UNITS, [0], RISK, ACTIVE)
    phrases = [attribution.phrase for attribution in attributions]
    assert phrases[0] == "changed 12 times in the last year"
    assert "fixed 7 times in the last year" in phrases
    [size] = [attribution for attribution in attributions if attribution.group == "size"]
    assert size.phrase.startswith(f"{UNITS[0].metrics[size.feature]} {size.label} (typical: ")
    effects = [attribution.effect for attribution in attributions]
    assert effects == sorted(effects, reverse=True) and effects[-1] > 0


def test_history_is_attributed_to_the_file_except_for_the_main_class(scorer):
    for class_name in ("Big", "NoSuchClass"):
        history = replace(ACTIVE, class_name=class_name)
        all_attributions = scorer.attribute_scores(
            UNITS, range(len(UNITS)), RISK, history, include_negative=True
        )
        for unit, attributions in zip(UNITS, all_attributions, strict=True):
            phrases = [
                attribution.phrase
                for attribution in attributions
                if attribution.feature.startswith("history.")
            ]
            names_file = {phrase.startswith("its file was ") for phrase in phrases}
            assert names_file == {unit.name != "Big"}


def test_negative_attributions_require_include_negative(scorer):
    [positive], [signed] = (
        scorer.attribute_scores(UNITS, [0], RISK, IDLE, flag) for flag in (False, True)
    )
    assert "changes" not in {attribution.group for attribution in positive}
    assert {attribution.group: attribution.effect for attribution in signed}["changes"] < 0


def test_a_rule_has_no_attributions_for_another_kind_of_unit(scorer):
    class_attributions, method_attributions = scorer.attribute_scores(
        UNITS, [0, 1], "long-method", None
    )
    assert not class_attributions and method_attributions
