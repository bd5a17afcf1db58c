"""A rule's page, in Markdown."""

from textwrap import fill

from creak.rules.base import Rule

_WIDTH = 100
_PLURALS = {"class": "classes", "method": "methods"}


def render_rule_page(rule: Rule) -> str:
    kinds = " and ".join(_PLURALS[kind] for kind in rule.kinds)
    severity = rule.severity if rule.severity == "hint" else f"{rule.severity} or hint"
    return f"""\
# {rule.id}

{rule.title}. Applies to {kinds}. Default severity: {severity}.

## What it reports

{_wrap_paragraphs(rule.reports)}

## Why it matters

{_wrap_paragraphs(rule.rationale)}

## What to do

{_wrap_paragraphs(rule.remedy)}

## Turning it off

On one declaration and the code inside it, use either of these:

```java
@SuppressWarnings("creak:{rule.id}")
// creak: ignore[{rule.id}]
```

For the whole project, put this in `creak.toml`:

```toml
[rules.{rule.id}]
enabled = false
```
"""


def _wrap_paragraphs(text: str) -> str:
    return "\n\n".join(fill(block, _WIDTH, break_on_hyphens=False) for block in text.split("\n\n"))
