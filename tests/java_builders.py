"""Generate Java source with smells of a given size."""


def build_long_method(name, blocks=25, *, word="price", parameters="int count, int limit"):
    """Return a method with six lines and five statements per block. `word` names its locals."""
    body = "".join(
        f"        if (count > {n} && {word} < limit) {{\n"
        f"            for (int {word}{n} = 0; {word}{n} < count; {word}{n}++) {{\n"
        f"                {word} += {word}{n} * {n};\n"
        f"            }}\n"
        f"            {word} -= {word} / {n + 2};\n"
        f"        }}\n"
        for n in range(blocks)
    )
    header = f"    int {name}({parameters}) {{\n        int {word} = 0;\n"
    return f"{header}{body}        return {word};\n    }}\n"


def build_class(name, *members, package="shop"):
    return f"package {package};\n\npublic class {name} {{\n{''.join(members)}}}\n"


def build_god_class(name="Shop", methods=90, *extra_members):
    """Return a class of unrelated methods with five statements each."""
    members = (
        f"    private Store{n} store{n};\n\n"
        f"    public int handle{n}(Order order, int count) {{\n"
        f"        if (order == null || count < {n}) {{\n"
        f"            throw new IllegalStateException(store{n}.describe());\n"
        f"        }}\n"
        f"        while (store{n}.has(count)) {{\n"
        f"            count = store{n}.take(order, count);\n"
        f"        }}\n"
        f"        return count > {n} ? count : store{n}.size();\n"
        f"    }}\n\n"
        for n in range(methods)
    )
    return build_class(name, *members, *extra_members)
