"""Offline links to the rule documentation, which is written to the user's cache."""

import logging
from collections.abc import Mapping
from functools import cache

from creak.api import RULES, get_cache_directory, render_rule_page

_DIRECTORY_NAME = "creak-rules"  # the extension opens files under this name as previews


@cache
def get_rule_links() -> Mapping[str, str]:
    directory = get_cache_directory().absolute() / _DIRECTORY_NAME
    pages = {name: directory / f"{name}.md" for name in RULES}
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name, page in pages.items():
            page.write_text(render_rule_page(RULES[name]), encoding="utf-8")
    except OSError as error:
        logging.warning("Rule links are disabled: cannot write to %s: %s", directory, error)
        return {}
    return {name: page.as_uri() for name, page in pages.items()}
