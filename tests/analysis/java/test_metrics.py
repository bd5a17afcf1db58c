import random
from itertools import groupby

import pytest

from creak.java.parsed_file import parse_file


def parse_unit(source, name):
    return next(unit for unit in parse_file(source).units if unit.name == name)


def parse_method(body, parameters="", members=""):
    return parse_unit(f"class Host {{ {members} void f({parameters}) {{ {body} }} }}", "f")


def get_metrics(unit, *names):
    return tuple(unit.metrics[name] for name in names)


@pytest.mark.parametrize(
    ("body", "cyclomatic", "cognitive", "nesting"),
    [
        ("g();", 1, 0, 0),
        ("if (a) g(); else if (b) h(); else i();", 3, 3, 1),
        ("for (X x : xs) { while (a) { if (b) g(); } }", 4, 6, 3),
        ("if (a && b && c || d) g();", 5, 3, 1),
        ("x = a || b && c || d && e;", 5, 4, 0),
        ("x = (a && b) && (c && ((d && e)));", 5, 1, 0),
        ("x = a && (b || c) && d;", 4, 3, 0),
        ("x = a && !(b && c);", 3, 2, 0),
        ("x = a && g(b && c) && (d && e) == f;", 5, 3, 0),
        ("switch (a) { case B _, C(D _, _), E<F, G> _ when b -> g(); default -> {} }", 5, 1, 1),
        ("try { g(); } catch (A | B e) { if (a) h(); } finally { i(); }", 3, 3, 2),
        ("switch (a) { case 1, 2 -> g(); case 3 -> h(); default -> i(); }", 4, 1, 1),
        ("switch (a) { case B b when b.ok() -> g(); default -> h(); }", 3, 1, 1),
        ("out: do { continue out; } while (a);", 2, 2, 1),
        ("run(() -> a ? 1 : 2);", 2, 2, 2),
    ],
)
def test_complexity_metrics(body, cyclomatic, cognitive, nesting):
    assert get_metrics(parse_method(body), "cyclomatic", "cognitive", "nesting") == (
        cyclomatic,
        cognitive,
        nesting,
    )


def test_cognitive_complexity_counts_operator_runs_under_any_parentheses():
    generator = random.Random(0)

    def build_expression(depth):
        if not depth or generator.random() < 0.2:
            return "a"
        operator = generator.choice(["&&", "||"])
        text = f"{build_expression(depth - 1)} {operator} {build_expression(depth - 1)}"
        return generator.choice([text, f"({text})"])

    for _ in range(200):
        expression = build_expression(4)
        run_count = len(list(groupby(expression.split()[1::2])))
        assert parse_method(f"x = {expression};").metrics["cognitive"] == run_count, expression


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        ("int get() { return x; }", 1),
        ("int get() { return (this.x); }", 1),
        ("T get() { return (T) x; }", 1),
        ("void set(int x) { this.x = x; }", 1),
        ("A set(int y) { x = y; return this; }", 1),
        ("int get() { return x / 2; }", 0),
        ("int get() { return -x; }", 0),
        ("int get() { return x[0]; }", 0),
        ("int get() { return x.length; }", 0),
        ("short get() { return (short) x; }", 0),
        ("boolean get() { return x instanceof B; }", 0),
        ("Supplier get() { return () -> x; }", 0),
        ("void set(int y) { x += y; }", 0),
        ("void set(int y) { x = y * 2; }", 0),
        ("void set(int y) { x = 0; }", 0),
        ("void set(int y) { x++; }", 0),
        ("void set(int y) { y = x; }", 0),
        ("void set(int y) { x[0] = y; }", 0),
        ("int set(int y) { x = y; return x + 1; }", 0),
    ],
)
def test_only_a_plain_getter_or_setter_is_an_accessor(member, expected):
    assert parse_unit(f"class A {{ int x; {member} }}", "A").metrics["noam"] == expected


def test_size_and_documentation_metrics():
    source = """class A {
        /** Documented. */
        @Override
        int f(int a, int b) {
            // one
            int sum = a + b, other = 0;

            /* two
               three */
            return sum;
        }
    }"""
    names = ("loc", "lines", "statements", "parameters", "locals", "comment_lines", "documented")
    assert get_metrics(parse_unit(source, "f"), *names) == (5, 9, 2, 2, 2, 3, 1)
    assert get_metrics(parse_unit(source, "A"), "loc", "documented") == (7, 0)


@pytest.mark.parametrize(
    ("body", "atfd", "own_accesses"),
    [
        ("order.total = order.getTotal() + order.getTax();", 2, 0),
        ("count++; this.count++; inherited++;", 0, 3),
        ("int count = 0; count++;", 0, 0),
        ("{ int count = 0; } count++;", 0, 1),
        ("items.forEach(count -> use(count));", 0, 2),
        ("order.ship(); order.getLine(1);", 0, 0),  # behavior, not data
        ("Host other = null; other.count++;", 0, 1),  # its own class's data
        ("var other = new Host(); other.count++;", 0, 1),
        ("int[] all = {}; int n = all.length + Order.LIMIT;", 0, 0),
        ("String s = null; s.isEmpty(); order.getClass();", 0, 0),
        ("java.util.Locale.getDefault();", 0, 0),
        ("Object o = null; if (o instanceof Order count) count.getTax();", 1, 0),
        ("Point p = null; int sum = p.x() + p.y();", 2, 0),  # a record's accessors
    ],
)
def test_names_resolve_by_scope(body, atfd, own_accesses):
    unit = parse_method(body, "Order order", "int count; record Point(int x, int y) {}")
    assert get_metrics(unit, "atfd", "own_accesses") == (atfd, own_accesses)


def test_the_envied_object_is_the_most_used_one():
    unit = parse_method("a.getX(); b.getX(); b.getY(); b.z = count;", "A a, Bill b", "int count;")
    assert unit.envy[:4] == ("b", "Bill", 3, 1)
    assert get_metrics(unit, "atfd", "fdp", "laa") == (4, 2, 1 / 5)


def test_coupling_cohesion_and_exposure_of_a_class():
    account = parse_unit(
        """class Account extends Base {
            static final int LIMIT = 1;
            public int balance; private List<Entry> entries;
            Account() {}
            public int getBalance() { return balance; }
            public void setBalance(int value) { this.balance = value; }
            public void book(Entry entry) { entries.add(entry); Audit.log(entry); check(); }
            void check() { if (entries.size() > LIMIT) throw new Overdrawn(); }
        }""",
        "Account",
    )
    assert get_metrics(account, "methods", "fields", "constants", "cyclomatic") == (5, 2, 1, 6)
    assert get_metrics(account, "cbo", "rfc") == (5, 8)
    assert get_metrics(account, "tcc", "lcom") == pytest.approx((2 / 6, 2 / 3))
    assert get_metrics(account, "nopa", "noam", "woc") == (1, 2, 1 / 4)


def test_methods_group_by_the_fields_they_share():
    shop = parse_unit(
        """class Shop { int stock, shelves, cash;
            void restock() { stock++; shelves++; } void clear() { stock = shelves = 0; }
            void count() { print(stock); } void pay() { cash--; } void earn() { cash++; }
        }""",
        "Shop",
    )
    assert [(len(group.methods), set(group.fields)) for group in shop.responsibilities] == [
        (3, {"stock", "shelves"}),
        (2, {"cash"}),
    ]


@pytest.mark.parametrize(
    ("cases", "statements", "cyclomatic"),
    [
        ("case 1, 2 -> g(); case 3 -> { h(); } default -> throw e;", 1, 2),
        ("case 1: case 2: return; case 3: x = 1; break; case 4: { g(); } break; default:", 1, 2),
        ("case 1: g(); h(); break; case 2: g(); break; case 3: break;", 4, 3),
        ("case 1 -> { if (a) g(); } case 2 -> run(() -> { g(); });", 5, 4),
        ("case 1 -> x = a ? 1 : 2; case 2 -> g();", 1, 3),
    ],
)
def test_table_rows_of_a_switch_count_as_one_branch_and_no_statement(cases, statements, cyclomatic):
    method = parse_method(f"switch (a) {{ {cases} }}")
    names = "non_table_statements", "non_table_cyclomatic"
    assert get_metrics(method, *names) == (statements, cyclomatic)


def test_words_are_identifiers_keywords_and_literals():
    method = parse_method('größe_1 = g("a b", 12); /* c d */ switch (a) { case 1 -> h(); }')
    assert get_metrics(method, "code_words", "non_table_words") == (11, 8)


def test_logical_lines_count_each_nested_class_once():
    anonymous = "new Task() { Task inner = new Task() {}; void run() { g(); } }"
    source = f"class Host {{ int x; void f() {{ try {{ g({anonymous}); }} catch (E e) {{}} }} }}"
    logical_lines = {unit.name: unit.metrics["logical_lines"] for unit in parse_file(source).units}
    assert logical_lines == {"Host": 11, "f": 9, "run": 2}
