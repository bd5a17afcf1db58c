"""`.mailmap` and `.git-blame-ignore-revs`, as committed. The working tree is not read."""

import codecs
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from creak.git.repository import REGULAR_MODE_PREFIX, GitError, Repository

MAILMAP = ".mailmap"
IGNORE_REVS = ".git-blame-ignore-revs"

_MAILMAP_ENTRY = r"([^<]*+)<([^>]*+)>(?:([^<#]*+)<([^>]*+)>)?"
_COMMIT_ID = r"(?m)^[ \t]*+([0-9a-f]{7,64})\b"
_BOT_NAME = (
    r"\[bot\]|(?:^|[-_. ])(?:ro)?bot$|^(?:github[- ]actions?|gitlab[- ]ci|travis[- ]ci|jenkins|"
    r"dependabot|renovate|restyled\.io|pre-commit-ci)$"
)
_BOT_EMAIL = r"\[bot\]@|(?:^|[-_.+])bot@|^actions?@github\.com$"


class Mailmap:
    """Canonical author names, in the format of gitmailmap(5).

    Git's own `%aN` reads the working tree and the user's configuration, and rejects a BOM.
    """

    def __init__(self, text: str) -> None:
        # From (commit email, commit name or "") to (canonical name or "", canonical email).
        self._entries: dict[tuple[str, str], tuple[str, str]] = {}
        for line in text.casefold().splitlines():
            if not line.lstrip().startswith("#") and (match := re.match(_MAILMAP_ENTRY, line)):
                name, email, commit_name, commit_email = map(str.strip, match.groups(""))
                key = (email if match[4] is None else commit_email), commit_name
                self._entries[key] = name or self._get_name(key), email

    def resolve_author(self, name: str, email: str) -> str:
        """Return the casefolded canonical name, which is more stable than the email."""
        name, email = name.casefold(), email.casefold()
        entry = self._entries.get((email, name)) or self._entries.get((email, ""))
        return (entry[0] or self._get_name((entry[1], "")) or name) if entry else name

    def _get_name(self, key: tuple[str, str]) -> str:
        return self._entries.get(key, ("", ""))[0]


class IgnoredRevisions:
    """Full or abbreviated commit ids, one on each line."""

    def __init__(self, text: str) -> None:
        self._prefixes = set(re.findall(_COMMIT_ID, text.lower().replace("\r", "\n")))
        self._lengths = set(map(len, self._prefixes))

    def __contains__(self, commit_id: str) -> bool:
        return any(commit_id[:length] in self._prefixes for length in self._lengths)


class Metadata(NamedTuple):
    mailmap: Mailmap
    ignored_revisions: IgnoredRevisions


@lru_cache(maxsize=1024)
def is_bot(name: str, email: str) -> bool:
    return bool(re.search(_BOT_NAME, name.lower()) or re.search(_BOT_EMAIL, email.lower()))


def list_metadata_blobs(repository: Repository, commit: str) -> dict[str, str]:
    """Return the blob id of each metadata file in `commit`, by file name."""
    return repository.list_tree(commit, "--", MAILMAP, IGNORE_REVS, modes=(REGULAR_MODE_PREFIX,))


def read_metadata_texts(repository: Repository, blob_ids: Mapping[str, str]) -> dict[str, str]:
    """Return the text of each metadata file by name, except those that a partial clone lacks."""
    texts = {}
    for name, blob_id in blob_ids.items():
        with suppress(GitError):
            if (data := repository.read_blobs([blob_id])[0]) is not None:
                is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                texts[name] = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return texts


def read_metadata(repository: Repository, blob_ids: Mapping[str, str]) -> Metadata:
    texts = read_metadata_texts(repository, blob_ids)
    return Metadata(Mailmap(texts.get(MAILMAP, "")), IgnoredRevisions(texts.get(IGNORE_REVS, "")))
