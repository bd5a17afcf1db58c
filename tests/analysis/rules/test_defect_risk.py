"""Which of a file's risks are reported, and at which severity."""

import pytest

from creak.api import SETTINGS_FILE, Workspace
from tests.analysis.rules.support import BUNDLE
from tests.gitrepo import GitRepo
from tests.java_builders import build_class, build_long_method

SETTINGS = "[rules.defect-risk]\nthreshold = 0\nmethod-threshold = 0\n"
GETTER = (
    "public Map<String, Order> getOrders() { if (orders == null) { orders = new HashMap<String, "
    "Order>(store.load(first, second, third)); } return Collections.unmodifiableMap(orders); }"
)


@pytest.fixture
def analyze(tmp_path):
    def analyze_members(*members, settings=SETTINGS):
        (tmp_path / SETTINGS_FILE).write_text(settings)
        workspace = Workspace(tmp_path, {"model": BUNDLE}, use_cache=False)
        return workspace.analyze_text(tmp_path / "Shop.java", build_class("Shop", *members))

    return analyze_members


def get_risks(analysis):
    """Return the risk findings by unit name."""
    findings = (finding for finding in analysis.findings if finding.rule == "defect-risk")
    return {analysis.units[finding.unit_index].unit.name: finding for finding in findings}


def get_severities(analysis):
    return {name: finding.severity for name, finding in get_risks(analysis).items()}


def build_methods(*block_counts):
    return [build_long_method(f"sum{count}", count) for count in block_counts]


def test_only_the_three_riskiest_methods_are_reported(analyze):
    analysis = analyze(*build_methods(4, 9, 5, 8, 7))
    assert list(get_risks(analysis)) == ["Shop", "sum9", "sum8", "sum7"]
    assert get_risks(analysis)["Shop"].message.endswith("starting with sum9.")
    assert all(analysis.get_relative_risk(index) for index in analysis.list_checked_indices())


def test_suppressed_method_takes_no_rank_and_its_suppression_is_used(analyze):
    first, *others, last = build_methods(9, 8, 7, 6, 5, 4)
    suppression = "// creak: ignore[defect-risk]\n"
    analysis = analyze(suppression + first, *others, suppression + last)
    assert list(get_risks(analysis)) == ["Shop", "sum8", "sum7", "sum6"]
    assert analysis.to_result().unused_suppressions == ()


def test_getter_is_not_reported(analyze):
    analysis = analyze(GETTER)
    assert not analysis.units[1].unit.is_trivial
    assert list(get_risks(analysis)) == ["Shop"]


def test_redundant_risks_and_those_of_simple_units_are_hints(analyze):
    nested = f"class Inner {{ {' '.join(build_methods(1) * 12)} }}"
    members = *build_methods(2, 4, 25), nested
    assert get_severities(analyze(*members)) == {
        "Shop": "info",
        "sum2": "hint",  # few branches
        "sum4": "info",
        "sum25": "hint",  # has a warning
        "Inner": "hint",  # not the file's riskiest class
    }
    configured = analyze(*members, settings=f'{SETTINGS}severity = "info"')
    assert set(get_severities(configured).values()) == {"info"}


@pytest.mark.parametrize(("odds_ratio", "expected"), [(1.9, "hint"), (2.1, "info")])
def test_info_needs_twice_the_odds_of_the_threshold(odds_ratio, expected, analyze):
    members = build_methods(4, 5, 6)
    score = get_risks(analyze(*members))["Shop"].score
    odds = score / (1 - score) / odds_ratio
    settings = f"rules.defect-risk.threshold = {odds / (1 + odds)}"
    assert get_severities(analyze(*members, settings=settings))["Shop"] == expected


@pytest.mark.parametrize(("fix_count", "expected"), [(2, "hint"), (3, "info")])
def test_with_history_info_needs_recent_fixes_and_quotes_them(
    fix_count, expected, analyze, tmp_path
):
    repo, members = GitRepo(tmp_path), build_methods(4, 5, 6)
    for number in range(30):  # a shorter history is not used
        repo.commit({"Till.java": f"class Till {{ int count{number}; }}"})
    repo.commit({"Shop.java": build_class("Shop", *members)})
    for number in range(fix_count):
        members.append(f"int count{number};\n")
        repo.commit({"Shop.java": build_class("Shop", *members)}, "Fix a crash in the total")
    finding = get_risks(analyze(*members))["Shop"]
    assert finding.severity == expected
    assert ("fixed 3 times" in finding.message) == (expected == "info")
    assert "lines of code" in finding.message
