"""Compare two versions of a Java file by blob id."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from creak.git.repository import GitError, Repository
from creak.java.masking import mask_source

Result = TypeVar("Result")

# The minimum Dice coefficient between the identifier sets of two versions of one file.
_MIN_SIMILARITY = 0.4
_HEADER_LINE = rb"\n(?:package|import) [^;\n]*+;"
_TOKEN = (
    rb'(?s)"""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"|\'(?:[^\'\\\n]|\\.)*+\''
    rb"|[\w$\x80-\xff]++|\+\+|--|&&|\|\||\S"
)
_SEPARATORS_TO_SPACES = bytes(
    byte if byte >= 0x80 or chr(byte).isalnum() or byte in b"_$" else 0x20 for byte in range(256)
)
# Keywords, masked literals and JDK names that unrelated files share.
_COMMON_WORDS = frozenset(
    b"abstract assert boolean break byte case catch char class continue default do double else "
    b"enum extends false final finally float for if implements instanceof int interface long new "
    b"null private protected public record return short static super switch synchronized this "
    b"throw throws true try var void volatile while STR C 0 1 2 i e String Object Override "
    b"Exception List Map Test".split()
)


class ContentComparer:
    """Without `read_blob`, as in a blobless clone, only equal ids are known to be related."""

    def __init__(self, read_blob: Callable[[str], bytes] | None) -> None:
        self._read_blob = read_blob
        self.has_contents = read_blob is not None

    def are_related(self, old_blob: str, new_blob: str, paths: Sequence[str]) -> bool:
        """Whether the blobs share enough identifiers, apart from the class names in `paths`."""
        if old_blob == new_blob or not self.has_contents:
            return old_blob == new_blob
        names = {
            path.rpartition("/")[2].removesuffix(".java").encode(errors="replace") for path in paths
        }
        old, new = (self._read_identifiers(blob) - names for blob in (old_blob, new_blob))
        return 2 * len(old & new) >= _MIN_SIMILARITY * (len(old) + len(new))

    def have_different_tokens(self, old_blob: str, new_blob: str) -> bool:
        """Whether the blobs are known to differ in more than comments and whitespace."""
        return self.has_contents and self._read_tokens(old_blob) != self._read_tokens(new_blob)

    def _read_identifiers(self, blob_id: str) -> set[bytes]:
        code = re.sub(_HEADER_LINE, b"", b"\n" + self._read_code(blob_id, keep_literals=False))
        return set(code.translate(_SEPARATORS_TO_SPACES).split()) - _COMMON_WORDS

    def _read_tokens(self, blob_id: str) -> list[bytes]:
        code = self._read_code(blob_id, keep_literals=True)
        # Stripping lines makes a reindented text block compare equal.
        return re.findall(_TOKEN, b"\n".join(map(bytes.strip, code.split(b"\n"))))

    def _read_code(self, blob_id: str, *, keep_literals: bool) -> bytes:
        assert self._read_blob
        text = self._read_blob(blob_id).decode(errors="replace")
        return mask_source(text, keep_literals=keep_literals).text


def call_with_comparer(
    repository: Repository, function: Callable[[ContentComparer], Result]
) -> tuple[Result, bool]:
    """Return the result, and whether a missing blob forced a retry without blob contents."""
    filters = repository.get_partial_clone_filters()
    if any(spec and not spec.startswith("blob:limit=") for spec in filters):
        # Results must not depend on which blobs a blobless clone has fetched so far.
        return function(ContentComparer(None)), False
    with repository.open_blob_reader() as read_blob, suppress(GitError):
        return function(ContentComparer(read_blob)), False
    return function(ContentComparer(None)), True
