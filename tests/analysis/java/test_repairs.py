"""Valid Java that the grammar rejects is measured like its plain equivalent."""

import pytest

from creak.java.parsed_file import parse_file


def wrap_statements(statements):
    return f"class A {{ int n; void f(Object o, int x) {{ {statements} }} }}"


def wrap_label(label):
    return wrap_statements(f"switch (o) {{ case {label}: g(); default: h(); }}")


def describe_units(source):
    parsed = parse_file(source)
    assert parsed.syntax.errors == []
    assert len(parsed.syntax.parsed) == len(parsed.syntax.masked.text)
    # The two spellings need not have the same number of words.
    return [
        (unit.form, {name: value for name, value in unit.metrics.items() if "words" not in name})
        for unit in parsed.units
    ]


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("class A { void f(String @B @c.D(1)... e) {} }", "class A { void f(String... e) {} }"),
        ("@\ninterface A { int b() default 1; }", "@interface\nA { int b() default 1; }"),
        ("class A { A(int x) { g(); super(x); } }", "class A { A(int x) { super(x); g(); } }"),
        ("module m { requires transitive; }", "module m { requires n; }"),
        *(
            (wrap_statements(source), wrap_statements(plain))
            for source, plain in [
                ("g(0_755, 0x1__F, 0b1__0, 1__0L);", "g(1, 2, 3, 4);"),
                ("g(0__2_4f, 01.5e-0__1, 0x2__3.4__AP00_0f);", "g(1f, 2f, 3f);"),
                ("(x) += 1; if (b) ((this.n)) = (x);", "x += 1; if (b) this.n = (x);"),
                ("try (this; B b = g(); this) {}", "try (C; B b = g(); C) {}"),
                ("int a€ = a£, ‿b = a€;", "int a = c, b = a;"),
                ("g(o instanceof Bb(@C(@D(1)) final Ee e));", "g(o instanceof Bb(Ee e));"),
            ]
        ),
        (wrap_label("@B Cc c"), wrap_label("Cc c")),
        (wrap_label("Bb when when when.c()"), wrap_label("Bb b when b.c()")),
        (wrap_label("Bb(int when) when when > 0"), wrap_label("Bb(int b) when b > 0")),
        (wrap_label("Bb _, Cc<Dd> _, Ee(Ff _)"), wrap_label("Bb _: case Cc<Dd> _: case Ee(Ff _)")),
    ],
)
def test_a_repair_changes_no_metric(source, plain):
    assert describe_units(source) == describe_units(plain)


def test_an_annotation_type_with_a_record_keeps_its_form_and_span():
    source = "@interface A { int[] b() default {1}; record C(int d) {} }"
    annotation, record = parse_file(source).units
    assert (annotation.form, annotation.span) == ("annotation", (1, 1, 1, len(source) + 1))
    assert (annotation.metrics["methods"], record.form) == (1, "record")


def test_symbols_keep_their_currency_signs():
    symbols = [str(unit.symbol) for unit in parse_file("class A€ { void f€() {} }").units]
    assert symbols == ["A€", "A€#f€()"]


@pytest.mark.parametrize(
    "source",
    [
        *map(wrap_statements, ["g(1_);", "g(0x_1);", "g(1_.5);", "g(x) = 1;", "int a×b;"]),
        wrap_statements("try (this this) {}"),
        wrap_label("B _, C _ +"),
        wrap_label("B _,"),
        wrap_label("@B"),
        "interface A { int b() default 1; record C() {} }",
    ],
)
def test_a_repair_preserves_real_syntax_errors(source):
    assert parse_file(source).syntax.errors
