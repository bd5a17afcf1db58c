"""Fill the report's template."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from operator import add

from click import unstyle
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from msgspec import structs

from creak.core.token_coverage import GRADES
from creak.inference.manifest import Manifest
from creak.output import text
from creak.output.html.rows import Row, create_rows, list_classes
from creak.output.run import Run
from creak.rules.registry import RULES
from creak.util.text import escape_control_characters, format_count

_HIGH_RISK = 2  # the relative risk from which a tile is orange


def render_page(run: Run, title: str, manifests: Sequence[Manifest]) -> str:
    checked = [file for file in run.files if not file.generated]
    rows = [row for file in checked for row in create_rows(file)]
    class_grades = Counter(unit.overflow for file in checked for unit in list_classes(file))
    overflow = {"Classes": [class_grades[grade] for grade in GRADES], "Methods": [0] * len(GRADES)}
    for file in checked:
        overflow["Methods"] = list(map(add, overflow["Methods"], file.method_grade_counts))
    severities = run.count_severities()
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_read_asset("assets/report.html")).render(
        read_asset=_read_asset,
        title=escape_control_characters(title),
        summary=map(unstyle, text.render_summary(run, list_hints=True)),
        totals={
            "Classes": sum(overflow["Classes"]),
            "Methods": sum(overflow["Methods"]),
            "Lines of code": sum(row.area for row in rows),
            "Warnings": severities["warning"],
            "Info": severities["info"],
        },
        concentration=_describe_concentration(rows),
        rules=RULES,
        budgets=sorted({manifest.token_budget for manifest in manifests}),
        models={manifest.name: _summarize_evaluations(manifest) for manifest in manifests},
        problems=[
            escape_control_characters(f"{problem.path}: {problem.message}")
            for problem in run.problems
        ],
        data={
            "classes": list(map(structs.asdict, rows)),
            "overflow": {"grades": GRADES, "counts": overflow},
        },
    )


def _describe_concentration(rows: Sequence[Row]) -> str:
    """Describe the number of high_risk_areas-risk classes and their share of the rated lines."""
    rated = [(row.risk, row.area) for row in rows if row.risk is not None]
    if not rated:
        return ""
    high_risk_areas = [area for risk, area in rated if risk >= _HIGH_RISK]
    share = sum(high_risk_areas) / sum(area for _, area in rated)
    return (
        f"At {_HIGH_RISK}× the typical risk or more: {len(high_risk_areas):,} of "
        f"{format_count(len(rated), 'rated class', 'rated classes')}, which hold "
        f"{share:.0%} of the rated lines."
    )


def _summarize_evaluations(manifest: Manifest) -> dict[str, str]:
    heads = sorted(manifest.heads, key=lambda head: list(RULES).index(head.rule))
    labels = (f"{head.rule}, {head.kind}{', with history' * head.with_history}" for head in heads)
    return dict(zip(labels, map(manifest.get_evaluation_summary, heads), strict=True))


def _read_asset(name: str) -> Markup:
    return Markup(files("creak.output.html").joinpath(name).read_text("utf-8"))
