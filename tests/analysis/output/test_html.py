"""`creak report`, opened_urls in Chromium."""

import resource
from contextlib import chdir
from pathlib import Path

import pytest
from playwright.sync_api import expect

from creak.core.results import FileResult, UnitResult
from creak.core.symbol import Symbol
from creak.inference.bundle import open_bundle
from creak.output.html.page import render_page
from creak.output.run import Run
from creak.util.errors import CreakError
from tests.command import run_command, run_json, run_process
from tests.java import FIXTURE_BUNDLE
from tests.java_builders import build_class, build_god_class, build_long_method

MARKUP = "<img src=x onerror=alert(1)><!--<script>{a|b}&amp;"
FILES = {
    "creak.toml": f"model = '{FIXTURE_BUNDLE}'",
    "core/Shop.java": build_god_class(),
    "core/Till.java": build_class(
        "Till", build_long_method("total"), "class Drawer { int cash; }\n"
    ),
    "core/test/TillTest.java": build_class("TillTest", "void run() {}"),
    f"{MARKUP}</script>/{MARKUP}.java": build_class("Odd", build_long_method("odd", 12)) + "}",
}
expect.set_options(timeout=60_000)  # allows for a loaded machine


@pytest.fixture
def open_page(browser):
    """Open a page offline, and assert that it logs nothing and requests no other URL."""
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(60_000)
    events, opened_urls = [], []
    page.on("request", lambda request: events.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda payload: events.append(str(payload)))

    def open_file(path):
        page.goto(path.as_uri())
        opened_urls.append(page.url)
        return page

    yield open_file
    page.close()
    assert events == opened_urls


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reports") / MARKUP
    for name, text in FILES.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    with chdir(directory):
        assert run_command("report", "-o", "out/report.html").stderr.endswith(
            "Wrote out/report.html\n"
        )
    return directory


@pytest.fixture
def page(open_page, project):
    return open_page(project / "out/report.html")


def get_row_names(page):
    return page.locator("#rows td:first-child b").all_inner_texts()


def get_tiles(page):
    """Return the leaf nodes of the treemap's ECharts option."""
    nodes = page.evaluate("treemap.getOption().series[0].data")
    for node in nodes:
        nodes += node.get("children", [])
    return {node["id"]: node for node in nodes if "children" not in node}.values()


def click_largest_tile(page):
    page.evaluate("new Promise(requestAnimationFrame)")  # wait for the paint
    page.locator("#treemap").click(position={"x": 60, "y": 120})


def test_table_and_treemap_match_the_json_output(page, project):
    with chdir(project):
        units, findings = run_json("metrics")["units"], run_json("check")["findings"]
    rated = [unit for unit in units if unit["kind"] == "class" and unit["risk"] is not None]
    rated.sort(key=lambda unit: -unit["risk"])
    assert get_row_names(page) == [unit["symbol"].removeprefix("shop.") for unit in rated]
    table = page.locator("#rows").text_content()
    assert all(finding["message"] in table for finding in findings)
    by_name = {node["name"]: node for node in get_tiles(page)}
    areas = {name: node["value"] for name, node in by_name.items()}
    assert areas == {"Shop": 902, "Till": 156, "Till.Drawer": 1, "Odd": 78}
    assert by_name["Shop"]["itemStyle"] != by_name["Till.Drawer"]["itemStyle"]
    expect(page.locator("#concentration")).to_contain_text("of 4 rated classes")


def test_sorting_searching_and_filtering(page):
    page.get_by_role("button", name="Lines").click()
    assert get_row_names(page) == ["Shop", "Till", "Odd", "Till.Drawer"]
    page.get_by_role("button", name="Lines").click()
    assert get_row_names(page) == ["Till.Drawer", "Odd", "Till", "Shop"]
    page.get_by_label("Search").fill("TOTAL 154")
    assert get_row_names(page) == ["Till"]
    page.get_by_label("Search").fill("")
    page.get_by_label("Rule").select_option("god-class")
    assert get_row_names(page) == ["Shop"]
    expect(page.locator("#rows td > p")).to_contain_text("warning god-class")


def test_test_classes_are_shown_on_request(page):
    page.get_by_label("Show tests").check()
    assert get_row_names(page)[-1] == "TillTest"
    assert "TillTest" in [node["name"] for node in get_tiles(page)]


def test_treemap_click_zooms_and_selects_a_row(page):
    click_largest_tile(page)
    expect(page.locator("#breadcrumbs button")).to_have_text(["All", "core"])
    assert "Odd" not in get_row_names(page)
    click_largest_tile(page)
    assert get_row_names(page) == ["Shop"]
    page.get_by_role("button", name="All").click()
    assert len(get_row_names(page)) == 4


def test_markup_in_names_is_escaped(page):
    assert page.title() == page.locator("h1").inner_text() == f"Creak: {MARKUP}"
    for selector in ("#rows", "#problems"):
        expect(page.locator(selector)).to_contain_text(f"{MARKUP}</script>/{MARKUP}.java")
    page.locator("#treemap").hover(position={"x": 1200, "y": 8})
    expect(page.locator(".tooltip")).to_contain_text(MARKUP)
    page.locator("#treemap").click(position={"x": 1200, "y": 250})
    expect(page.locator("#breadcrumbs")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_overflow_chart_and_evaluation_table_match_their_data(page, project):
    with chdir(project):
        units = run_json("metrics")["units"]
    chart = page.evaluate("overflowChart.getOption()")
    for series, kind in zip(chart["series"], ("class", "method"), strict=True):
        grades = [unit["overflow"] for unit in units if unit["kind"] == kind]
        shares = [100 * grades.count(grade) / len(grades) for grade in chart["xAxis"][0]["data"]]
        assert series["data"] == pytest.approx(shares)
    manifest = open_bundle(FIXTURE_BUNDLE).manifest
    assert page.locator(".evaluation td").count() == len(manifest.heads)
    evaluation = page.locator(".evaluation").inner_text()
    assert all(manifest.get_evaluation_summary(head) in evaluation for head in manifest.heads)


@pytest.mark.parametrize("directory_count", [1, 700])
def test_tile_and_row_counts_are_bounded_for_20000_classes(open_page, tmp_path, directory_count):
    def create_result(index):
        lines, risk = (30, 9.0) if index == 7 else (50 + index % 400, index % 100 / 100)
        unit = UnitResult(
            kind="class",
            symbol=Symbol("p", (f"C{index}",)),
            start_line=1,
            end_line=9,
            line=1,
            column=1,
            tokens=9,
            overflow="none",
            risk=risk,
            metrics={"loc": lines},
            scores={},
        )
        package = index % directory_count
        return FileResult(path=f"m{package % 9}/p{package}/C.java", units=(unit,))

    run = Run(files=list(map(create_result, range(20_000))))
    html = render_page(run, "Large", [open_bundle(FIXTURE_BUNDLE).manifest])
    (tmp_path / "large.html").write_text(html, "utf-8")
    page = open_page(tmp_path / "large.html")
    tiles = get_tiles(page)
    assert len(tiles) < 3_000 and "C7" in [node["name"] for node in tiles]
    assert sum(node["value"] for node in tiles) == sum(50 + n % 400 for n in range(20_000)) - 27
    expect(page.locator("#count")).to_have_text("15 of 20,000 classes")
    page.get_by_role("button", name="Show more").click()
    assert len(get_row_names(page)) == 30 and get_row_names(page)[0] == "C7"
    page.get_by_label("Search").fill("c19999")
    assert get_row_names(page) == ["C19999"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("package-info.java", "package shop;", []),
        ("Script.java", build_long_method("main"), ["Script"]),
        ("test/ShopTest.java", build_class("ShopTest"), ["ShopTest"]),
    ],
    ids=["no class", "compact source file", "only tests"],
)
def test_page_renders_without_rated_classes(open_page, tmp_path, monkeypatch, name, text, expected):
    monkeypatch.chdir(tmp_path)
    Path("test").mkdir()
    Path(name).write_text(text)
    assert run_command("report").exit_code == 0
    assert get_row_names(open_page(tmp_path / "creak-report.html")) == expected


def test_dash_means_standard_output(project):
    with chdir(project):
        assert run_command("report", "-o", "-").stdout == Path("out/report.html").read_text("utf-8")


def test_usage_error_overwrites_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.html").write_text("old")
    with pytest.raises(CreakError, match="no Java files"):
        run_command("report", "typo", "-o", "old.html")
    Path("Till.java").write_text("class Till {}")
    with pytest.raises(CreakError, match="would overwrite"):
        run_command("report", "-o", "Till.java")
    assert (Path("old.html").read_text(), Path("Till.java").read_text()) == ("old", "class Till {}")


def test_failed_write_keeps_the_previous_report(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    files = {"Till.java": "class Till {}", "report.html": "previous"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    status, _, errors = run_process(
        tmp_path, "report", "--no-cache", "-o", "report.html", preexec_fn=limit_file_size
    )
    assert status == 2 and "report.html" in errors
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_output_may_be_a_symlink_or_a_device(tmp_path):
    (tmp_path / "Till.java").write_text("class Till {}")
    (tmp_path / "private.html").touch(0o600)
    (tmp_path / "link.html").symlink_to("private.html")
    assert run_process(tmp_path, "report", "-o", "link.html")[0] == 0
    assert (tmp_path / "private.html").stat().st_mode & 0o777 == 0o600
    page = (tmp_path / "private.html").read_text("utf-8")
    assert "Till" in page and run_process(tmp_path, "report", "-o", "/dev/stdout")[1] == page
