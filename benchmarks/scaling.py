"""Time `creak check` on inputs of one size and of ten times that size, and print a Markdown table.

Usage: python benchmarks/scaling.py

The last column subtracts the startup time from both, since it can hide superlinear growth.
"""

import resource
import subprocess
import tempfile
from pathlib import Path


def repeat_template(template, count):
    return "".join(template.replace("#", str(index)) for index in range(count))


STATEMENT = "if (a > # && other.getSize() < #) { int v# = a * #; total += other.weigh(v#); }\n"
METHOD = "int f#; int m#(int a, Other other) { f# = a;\n" + STATEMENT + "return total; }\n"


def wrap_in_class(members):
    return ["class A { int total;\n" + members + "}\n"]


def wrap_in_method(statements):
    return wrap_in_class("void m(int a, Other other) {\n" + statements + "}\n")


# Each maps a size `n` to the texts of its files.
SHAPES = {
    "files": lambda n: wrap_in_class(repeat_template(METHOD, 20)) * (n // 20),
    "methods in a class": lambda n: wrap_in_class(repeat_template(METHOD, n)),
    "methods on one line": lambda n: wrap_in_class(
        repeat_template(METHOD, n).replace("\n", " /* é */ ")
    ),
    "statements in a method": lambda n: wrap_in_method(repeat_template(STATEMENT, n)),
    "classes in a file": lambda n: [repeat_template("class C# { int total; " + METHOD + "}\n", n)],
    "anonymous classes": lambda n: wrap_in_method(
        repeat_template("new Job() { " + METHOD + "};\n", n)
    ),
    "nested blocks": lambda n: wrap_in_method(
        repeat_template("if (a > #) { a--;\n", n * 2) + "}" * n * 2
    ),
    "terms in an expression": lambda n: wrap_in_method(
        "a = " + repeat_template("a * # + ", n * 10) + "1;"
    ),
    "calls in a chain": lambda n: wrap_in_method(
        "other" + repeat_template(".getA#()\n", n * 5) + ";"
    ),
    "syntax errors": lambda n: wrap_in_class(
        repeat_template(METHOD.replace("return", "return +* "), n)
    ),
}
BASE_SIZE = 2_000


def measure_cpu_seconds(texts, run_count):
    with tempfile.TemporaryDirectory() as directory:
        for index, text in enumerate(texts):
            Path(directory, f"A{index}.java").write_text(text, "utf-8")
        command = ["creak", "check", "--no-cache", "--jobs", "1", "--fail-on", "never", directory]
        times = []
        for _ in range(run_count):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(command, check=True, capture_output=True)
            times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        return min(times)


def main():
    startup = measure_cpu_seconds(wrap_in_class(repeat_template(METHOD, 1)), 5)
    print("| Ten times the | Before | After | Growth | Less start-up |\n|---|--:|--:|--:|--:|")
    for name, shape in SHAPES.items():
        small, large = (
            measure_cpu_seconds(shape(BASE_SIZE), 3),
            measure_cpu_seconds(shape(BASE_SIZE * 10), 1),
        )
        growth = f"{large / small:.1f}× | {(large - startup) / (small - startup):.1f}×"
        print(f"| {name} | {small:.2f} s | {large:.2f} s | {growth} |", flush=True)


if __name__ == "__main__":
    main()
