"""A suggested extraction must compile and preserve behavior."""

import random
import subprocess

import pytest

from creak.core.source import read_source
from creak.java.syntax import parse_syntax
from creak.refactoring.extract_method import find_best_extraction
from tests.java import CASES
from tests.requirements import require_program

# Conditional returns cannot be extracted. They pad the method to a sufficient length.
PADDING = "if (stop()) return;\n" * 8
CALLS = "work();\n" * 4


def suggest_block(body, header="void run(int a, int b)"):
    syntax = parse_syntax(f"class C {{ {header} {{\n{body}\n}} }}")
    assert not syntax.errors
    method = syntax.root.children[0].child_by_field_name("body").named_children[0]
    extraction = find_best_extraction(method)
    return extraction and (
        method.text[extraction.start : extraction.end].decode(),
        extraction.inputs,
        extraction.output,
    )


def test_extraction_lists_its_inputs_and_output():
    block = (
        "int total = 0;\nfor (int i = a; i < b; i++) {\nint square = i * i;\ntotal += square;\n}"
    )
    assert suggest_block(f"{PADDING}{block}\n{PADDING}use(total);") == (block, ("a", "b"), "total")


def test_block_with_two_live_outputs_is_rejected():
    block = "int x = a;\nint y = b;\nx += y;\ny += x;\nx++;"
    assert suggest_block(f"{PADDING}{block}\n{PADDING}use(x, y);") is None
    assert suggest_block(f"{PADDING}{block}\n{PADDING}use(x);") == (block, ("a", "b"), "x")


def test_loop_carried_variable_is_an_output():
    block = f"{CALLS}a = next();"
    body = f"while (a > 0) {{\n{PADDING}{block}\n{PADDING}}}"
    assert suggest_block(body) == (block, ("a",), "a")


def test_uninitialized_variable_is_not_an_input():
    block = f"{CALLS}late = b;"
    assert suggest_block(f"int late;\n{PADDING}{block}\n{PADDING}use(late);") == (
        block,
        ("b",),
        "late",
    )


def test_block_with_too_many_inputs_is_rejected():
    header = "void run(int a, int b, int c, int d, int... e)"
    assert suggest_block(f"{PADDING}{CALLS}use(a, b, c, d, e);\n{PADDING}", header) is None


def test_fields_members_and_lambda_parameters_are_not_inputs():
    block = "this.a = 1;\nother.b();\neach(x -> x + field);\neach(Other::a);\neach((p, q) -> p);"
    assert suggest_block(f"{PADDING}{block}\n{PADDING}") == (block, (), None)


@pytest.mark.parametrize("jump", ["break", "continue", "break outer", "continue outer", "return"])
def test_block_with_an_outgoing_jump_is_rejected(jump):
    body = f"outer: while (more()) {{\n{PADDING}{CALLS}if (done()) {jump};\n{CALLS}{PADDING}}}"
    assert suggest_block(body) is None


def test_block_with_internal_jumps_is_accepted():
    block = (
        "outer: while (more()) {\nif (a > 0) continue outer;\neach(() -> { return; });\nbreak;\n}"
    )
    assert suggest_block(f"{PADDING}{block}\n{PADDING}") == (block, ("a",), None)


def test_a_block_that_always_returns_can_be_extracted():
    block = f"{CALLS}if (a > 0) return;\nreturn;"
    loop = "if (done()) continue;\n" * 8
    assert suggest_block(f"while (more()) {{\n{loop}{block}\n}}") == (block, ("a",), None)


def find_extraction(source):
    method = parse_syntax(source).root.children[0].child_by_field_name("body").named_children[0]
    return method, find_best_extraction(method)


def test_a_void_return_has_to_follow_the_call():
    loop = "if (done()) continue;\n" * 8
    _, extraction = find_extraction(
        f"class C {{ void f() {{ for (;;) {{\n{loop}{CALLS}return;}} }} }}"
    )
    assert extraction.returns_void and not extraction.returns_result


@pytest.mark.parametrize(
    "last",
    [
        "throw new E();",
        "if (a > 0) throw new E(); else throw new F();",
        "while (true) { work(); }",
        "try { work(); } finally { throw new E(); }",
        "switch (a) { case 1: work(); default: throw new E(); }",
    ],
)
def test_range_that_cannot_complete_normally_is_rejected(last):
    assert suggest_block(f"{PADDING}{CALLS}{last}") is None


def test_a_return_before_a_final_throw_is_not_dropped():
    method, extraction = find_extraction(read_source(CASES / "extract_return.java"))
    assert not extraction or b"return" not in method.text[extraction.start : extraction.end]


def test_variable_assigned_only_on_another_path_is_not_an_input():
    _, extraction = find_extraction(read_source(CASES / "extract_unassigned.java"))
    assert (extraction.inputs, extraction.output) == (("a",), "r")


@pytest.mark.parametrize(
    ("before", "last", "after"),
    [
        ("int x;", "if (a > 0) x = 1;", "x = 2; use(x);"),
        ("int x; x = 0;", "if (a > 0) x = 1;", "use(x);"),
        ("int x; x = 0;", "{ if (a > 0) x = 1; use(x); }", ""),
        ("class Local {}", "new Local();", ""),
    ],
)
def test_range_without_definite_assignment_or_with_a_local_class_is_rejected(before, last, after):
    assert suggest_block(f"{before}\n{PADDING}{CALLS}{last}\n{PADDING}{after}") is None


def test_another_case_group_skips_an_initializer():
    block = f"{CALLS}x = b;"
    body = (
        f"switch (a) {{ case 1: int x = 0; break; default:\n{PADDING}{block}\n{PADDING}use(x); }}"
    )
    assert suggest_block(body) == (block, ("b",), "x")


def build_statements(generator, is_assigned, depth):
    """Valid random statements, and whether the local `x` is definitely assigned after them."""
    lines = []
    for _ in range(generator.randint(1, 4)):
        kind = generator.randrange(7 if depth else 4)
        if kind < 4:
            read = "t = t * 3 + x;" if is_assigned else "t++;"
            lines.append(["x = t + 1;", read, read, "if (t % 7 == 3) return t;"][kind])
            is_assigned |= kind == 0
            continue
        first, first_assigns = build_statements(generator, is_assigned, depth - 1)
        second, second_assigns = build_statements(generator, is_assigned, depth - 1)
        if kind == 4:
            lines.append(f"if (a % 2 == {depth % 2}) {{\n{first}\n}} else {{\n{second}\n}}")
            is_assigned = first_assigns and second_assigns
        elif kind == 5:
            jump = generator.choice(["", "return -t;", "throw new Error();"])
            lines.append(f"if (t % 3 == 0) {{\n{first}\n{jump}\n}}")
        else:
            lines.append(f"for (int i{depth} = 0; i{depth} < 2; i{depth}++) {{\n{first}\n}}")
    return "\n".join(lines), is_assigned


def apply_extraction(text, extraction):
    """The method `text`, followed by the extracted method `g`. Every variable is an `int`."""
    body = text[extraction.start : extraction.end]
    call, result_type, suffix = f"g({', '.join(extraction.inputs)});", "int", ""
    if extraction.returns_result:
        call = f"return {call}"
    elif extraction.output:
        call, suffix = f"{extraction.output} = {call}", f"return {extraction.output};"
    else:
        result_type = "void"
    if "int x;" in body:
        call = f"int x; {call}"
    elif "x" not in extraction.inputs:
        body = f"int x; {body}"
    parameters = ", ".join(f"int {name}" for name in extraction.inputs)
    caller = text[: extraction.start] + call + text[extraction.end :]
    return f"{caller} {result_type} g({parameters}) {{ {body} {suffix} }}"


def test_extractions_from_random_methods_compile_and_keep_behavior(tmp_path):
    generator, classes, comparisons = random.Random(0), [], []
    for index in range(200):
        body, is_assigned = build_statements(generator, False, 3)
        result = "t + x" if is_assigned else "t"
        text = f"public int f(int a, int t) {{\nint x;\n{body}\nreturn {result};\n}}"
        if extraction := find_extraction(f"class C {{ {text} }}")[1]:
            classes.append(f"class Old{index} implements F {{ {text} }}")
            classes.append(
                f"class New{index} implements F {{ {apply_extraction(text, extraction)} }}"
            )
            comparisons.append(f"compare(new Old{index}(), new New{index}());")
    assert len(comparisons) > 50
    path = tmp_path / "Main.java"
    path.write_text(
        """class Main {
            static long call(F f, int a, int t) {
                try { return f.f(a, t); } catch (Error e) { return Long.MIN_VALUE; }
            }
            static void compare(F before, F after) {
                for (int n = 0; n < 100; n++)
                    if (call(before, n, n / 2) != call(after, n, n / 2))
                        throw new AssertionError(after);
            }
            public static void main(String[] arguments) {"""
        + "\n".join([*comparisons, "}} interface F { int f(int a, int t); }", *classes])
    )
    subprocess.run([require_program("java"), path], check=True)


def test_assignment_that_a_catch_may_read_is_not_extracted():
    body = f"try {{\n{PADDING}a = 1;\n{CALLS}{PADDING}}} catch (Exception e) {{ use(a); }}\n"
    assert suggest_block(body) is None


def test_a_constructor_keeps_its_super_call_and_its_field_assignments():
    body = f"super(a);\n{CALLS}this.size = a;\n{CALLS}count = b;\n{CALLS}"
    assert suggest_block(body, "C(int a, int b)") is None


def test_deeply_nested_method_does_not_overflow_the_stack():
    assert suggest_block("{\n" * 3000 + CALLS + "}\n" * 3000) is not None


def test_extraction_is_never_inside_a_method_of_an_anonymous_class():
    body = f"{PADDING}{CALLS}{CALLS}{PADDING}"
    assert suggest_block(body) is not None
    assert suggest_block(f"return new Task() {{ void run() {{\n{body}}} }};") is None
