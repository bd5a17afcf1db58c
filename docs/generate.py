"""Write the pages on settings, metrics and rules from the code: `python docs/generate.py`."""

import json
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from textwrap import dedent

from creak.explanation.rule_page import rule_page
from creak.java.extract import extract
from creak.metrics import METRICS
from creak.rules import RULES
from creak.settings import RuleSettings, Settings, WorseSettings
from creak.settings_file import KINDS

DOCS = Path(__file__).parent
SAMPLES = "samples/library"
# The file and the name of a unit that each rule reports.
EXAMPLES = {
    "defect-risk": ("Library.java", "importMembers"),
    "overflow": ("Library.java", "Library"),
    "god-class": ("Library.java", "Library"),
    "long-method": ("Library.java", "importMembers"),
    "feature-envy": ("Library.java", "letterTo"),
    "data-class": ("Member.java", "Member"),
}
LONGEST_QUOTED = 40  # lines
PIPE = r"\|"  # in a table's cell
NOTE = "<!-- Written by docs/generate.py. Edit that, or the code that it reads. -->\n"

SETTINGS = """\
# Settings

The command and the editor read the nearest `creak.toml`, looking upward from each Java file. It
alone applies: files further up are not merged in. Flags win over it. An unknown key is an error
that names the nearest valid one. Save it as UTF-8; a byte order mark and any line ends are fine.

```toml
exclude = ["build/", "/legacy/**/*Stub.java"]
fail-on = "warning"

[rules.long-method]
warning-threshold = 0.95

[rules.data-class]
enabled = false

[worse]
share = 0.1
```

## Top level

{top}

## `[rules.NAME]`

The rules are {names}. `creak metrics` shows each unit's scores, for choosing a threshold.

{rules}

## `[worse]`

When [`--staged` and `--diff`](hook-and-ci.md) count a flagged unit's growth as worse.

{worse}

## Test code and generated code

A file is test code if, below the project's root, it is in a folder named `test`, `tests` or
`testcases`, or in a source set such as `src/it` or `src/integrationTest`, and not under `src/main`.
It gets no `defect-risk` and no `feature-envy`. A god class or a long method is reported there only
if it would be a warning elsewhere, and then as information.

Code is generated if it is annotated `@Generated`, or if a comment before the file's first
declaration says so. It is skipped unless `check-generated` is set.

## Suppression

Put either form on a class or method. It also covers the units inside that declaration. Without a
rule's name, `@SuppressWarnings("creak")` and `// creak: ignore` hide every rule.

```java
@SuppressWarnings("creak:god-class")
class Order {{

    // creak: ignore[long-method, feature-envy]
    void print(Invoice invoice) {{ }}
}}
```

`creak check --unused-suppressions` lists those that hide nothing or name no rule, as problems.
They do not change the exit status.
"""

METRICS_PAGE = """\
# Metrics

`creak metrics --format json` and `--format csv` give all of these for every class and method. The
table format shows the main ones.

A class is any named type, nested and local ones too. A method is any method or constructor with a
body. A lambda belongs to its host, and the branches of an anonymous or local class do not count
toward the method around it. Unless its definition says otherwise, a class's figure covers its own
methods and initialisers.

Everything is measured from one file, without a build. Names are resolved by scope and declared
type, so the members that a class inherits from another file are unknown.

Beside its metrics, each unit has:

| Key | Meaning |
|---|---|
| `tokens`, `overflow` | Its length for a code model, and the [grade](rules/overflow.md) of that |
| `scores` | The calibrated chance, from 0 to 1, for each [rule](rules/README.md) with a model |
| `risk` | In JSON, `defect-risk` as a multiple of the typical unit's, where that rule applies |

{groups}

## Beside other tools

The [model card](../exported/creak_models/default/MODEL_CARD.md#metrics-against-another-tool)
compares three metrics with OpenStaticAnalyzer's. `loc` is its TLLOC, and `methods` its NLM. Its WMC
counts one for a method without a body, and Creak counts none, so the two differ mainly on
interfaces and abstract classes.
"""


def metric_tables():
    for group, metrics in groupby(METRICS, lambda metric: metric.group):
        rows = (
            f"| `{each.name}` | {', '.join(each.kinds)} | {each.definition.replace('|', PIPE)} |\n"
            for each in metrics
        )
        heading = f"## {group.capitalize()}\n\n| Metric | Of | Definition |\n|---|---|---|\n"
        yield heading + "".join(rows)


def settings_table(holder):
    lines = ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
    for field in fields(holder):
        if not field.metadata:
            continue
        kind, doc, rules = (field.metadata[key] for key in ("kind", "doc", "rules"))
        value = KINDS[kind][0] if kind in KINDS else ", ".join(f'`"{word}"`' for word in kind)
        default = "unset" if field.default is None else f"`{json.dumps(field.default)}`"
        if rules:
            doc += f" Only for {', '.join(f'`{rule}`' for rule in rules)}."
        lines.append(f"| `{field.name.replace('_', '-')}` | {value} | {default} | {doc} |")
    return "\n".join(lines)


def example(rule):
    file, name = EXAMPLES[rule]
    path = f"{SAMPLES}/{file}"
    text = (DOCS.parent / path).read_text("utf-8")
    unit = next(unit for unit in extract(text, Path(file).stem).units if unit.name == name)
    lines = text.splitlines()[unit.span.line - 1 : unit.span.end_line]
    quoted = dedent("\n".join(lines))
    code = f"\n```java\n{quoted}\n```\n" if len(lines) <= LONGEST_QUOTED else ""
    return (
        f"## Example\n\nThis rule reports `{name}` in [{file}](../../{path}#L{unit.span.line}):\n\n"
        f"    creak check --hints --no-history {path}\n{code}"
    )


def pages():
    """Each page's text, by its path."""
    settings = SETTINGS.format(
        top=settings_table(Settings),
        names=", ".join(f"[`{name}`](rules/{name}.md)" for name in RULES),
        rules=settings_table(RuleSettings),
        worse=settings_table(WorseSettings),
    )
    index = "".join(f"| [`{name}`]({name}.md) | {rule.title} |\n" for name, rule in RULES.items())
    texts = {
        "settings.md": settings,
        "metrics.md": METRICS_PAGE.format(groups="\n".join(metric_tables()).rstrip()),
        "rules/README.md": f"# Rules\n\n| Rule | Reports |\n|---|---|\n{index}",
        **{f"rules/{n}.md": f"{rule_page(rule)}\n{example(n)}" for n, rule in RULES.items()},
    }
    return {DOCS / name: NOTE + text for name, text in texts.items()}


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, "utf-8", newline="\n")
