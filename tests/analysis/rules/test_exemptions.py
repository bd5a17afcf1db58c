"""Rule exemptions on inputs that are generated, or shared with the parser's tests."""

import re

import pytest

from creak.api import SETTINGS_FILE, read_source
from creak.inference.bundle import open_bundle
from tests.analysis.rules.support import BUNDLE, find_findings
from tests.java import CASES
from tests.java_builders import build_class, build_god_class, build_long_method

BEAN = "".join(
    f"    private String {name};\n"
    f"    public String get{name}() {{\n        return {name};\n    }}\n"
    f"    public void set{name}(String value) {{\n        {name} = value;\n    }}\n"
    for name in "ABCDEFGH"
)


TEST_PATH = "src/test/java/ShopTest.java"


@pytest.fixture
def severities(tmp_path):
    """A function from a file's source and path to the severity of each reported rule."""
    return lambda *arguments: {
        finding.rule: finding.severity for finding in find_findings(tmp_path, *arguments)
    }


@pytest.mark.parametrize(
    ("declaration", "is_reported"),
    [
        ("class Shop", True),
        ("@Data class Shop", False),
        ("@jakarta.persistence.Entity class Shop", False),
        ("class ShopDto", False),
        ("class ShopEvent", True),
        ("class Shop extends RuntimeException", False),
    ],
)
def test_data_class_exempts_data_carriers(declaration, is_reported, severities):
    assert ("data-class" in severities(f"{declaration} {{\n{BEAN}}}")) is is_reported


def test_data_class_exempts_a_class_with_many_statements(severities):
    assert "data-class" not in severities(build_class("Shop", BEAN, build_long_method("total", 40)))


def test_test_code_gets_only_a_hint_for_a_very_long_method(severities):
    text = build_god_class("Shop", 90, build_long_method("total"))
    production = severities(text)
    assert production["god-class"] == production["long-method"] == "warning"
    assert {"defect-risk", "overflow"} <= production.keys()
    assert severities(text, TEST_PATH) == {"long-method": "hint"}
    borderline_text = build_class("Shop", build_long_method("total", 5))
    assert severities(borderline_text)["long-method"] == "hint"
    assert severities(borderline_text, TEST_PATH) == {}


@pytest.mark.parametrize(
    "text",
    [
        build_god_class("Shop", 90).replace("public int", "@Override public int"),
        build_god_class(
            "Shop", 39, *(f"static void log{n}() {{ Log{n}.write(); }}" for n in range(4))
        ).replace("public int", "static int"),
        build_god_class("Shop", 10, *(build_long_method(f"sum{n}", 40) for n in range(4))),
    ],
    ids=["overrides", "functions", "few methods"],
)
def test_god_class_with_little_to_split_is_a_hint_whatever_its_score(text, severities, tmp_path):
    assert severities(text)["god-class"] == "hint"
    [score] = [f.score for f in find_findings(tmp_path, text) if f.rule == "god-class"]
    assert score > open_bundle(BUNDLE).get_head("god-class", "class", False).warning_threshold


@pytest.mark.parametrize(
    ("header", "type_name", "is_reported"),
    [
        ("package com.acme.shop;", "Order", True),
        ("package com.acme.shop; import com.acme.model.Order;", "Order", True),
        ("package com.acme.shop; import com.acme.model.*;", "Order", True),
        ("package com.acme.shop; import static org.lib.Checks.*;", "Order", True),
        ("package shop.billing; import shop.model.Order;", "Order", True),
        ("package org.apache.a.b; import org.apache.a.c.Order;", "Order", True),
        ("import org.lib.*; class Order {}", "Order", True),
        ("package com.acme.shop; import javafx.scene.control.ComboBox;", "ComboBox<Order>", False),
        ("package com.acme.shop; import com.acmelib.Order;", "Order", False),
        ("package org.apache.a.b; import org.apache.commons.Order;", "Order", False),
        ("package com.acme.shop; import com.acme.databinding.Order;", "Order", False),
        ("package io.github.a; import io.github.b.Order;", "Order", False),
        ("package com.acme.shop; import java.awt.*;", "Rectangle", False),
        ("package com.acme.shop;", "org.lib.Order", False),
        ("package com.acme.shop;", "StackTraceElement", False),
        ("package com.acme.shop; import org.lib.Base;", "InheritedType", False),
        ("import org.lib.Order;", "Order", False),
        ("", "T", False),
        ("", "Item", False),
        ("", "var", False),
    ],
)
def test_feature_envy_names_only_an_editable_type(header, type_name, is_reported, tmp_path):
    (tmp_path / SETTINGS_FILE).write_text("rules.feature-envy.threshold = 0")
    uses = " + ".join(f"other.getPart{n}()" for n in range(12))
    method = f"int total() {{ {type_name} other = load(); return {uses}; }}"
    source = f"{header} class Shop<T, Item extends Order> extends Base {{ {method} }}"
    findings = [f for f in find_findings(tmp_path, source) if f.rule == "feature-envy"]
    advice = [(finding.severity, finding.message.split()[-1]) for finding in findings]
    assert advice == [("hint", f"{type_name}.")] * is_reported


def test_generated_code_has_no_findings(severities):
    assert severities(f"// Generated by a tool. DO NOT EDIT.\n{build_god_class()}") == {}


def test_long_method_exempts_a_table_of_values(severities):
    entries = "".join(
        f'            {{"key{n}", label(Kind.OF, "text {n}")}},\n' for n in range(200)
    )
    table = f"    Object[][] contents() {{\n        return new Object[][] {{\n{entries}}};\n}}\n"
    assert "long-method" not in severities(build_class("Shop", table))


@pytest.mark.parametrize(("type_count", "expected"), [(1, "hint"), (70, "warning")])
def test_cohesive_god_class_is_a_warning_only_with_many_types(type_count, expected, severities):
    methods = (
        f"public void send{n}() {{\nstore0.open();\nstore0.send(new Event{n % type_count}());\n"
        "store0.flush();\nstore0.close();\n}\n"
        for n in range(70)
    )
    text = re.sub(r"store\d+\.", "store0.", build_god_class("Shop", 25, *methods))
    assert severities(text)["god-class"] == expected


def test_god_class_exempts_an_interface_without_bodies(severities):
    methods = "".join(f"    Result{n} step{n}(Order order, int count);\n" for n in range(300))
    assert "god-class" not in severities(f"interface Shop {{\n{methods}}}")


@pytest.mark.parametrize(
    ("case", "exemption"),
    [("exception_with_data", " extends RuntimeException"), ("lombok_after_nested", "@lombok.Data")],
)
def test_data_class_case_is_reported_only_without_its_exemption(
    case, exemption, severities, tmp_path
):
    (tmp_path / SETTINGS_FILE).write_text("[rules.data-class]\nthreshold = 0.0\n")
    source = read_source(CASES / f"{case}.java")
    for variant in (source, source.replace("private", "public")):
        assert "data-class" not in severities(variant)
    # Lombok's accessors are not in the source, so only public fields expose that class's data.
    assert "data-class" in severities(source.replace("private", "public").replace(exemption, ""))
