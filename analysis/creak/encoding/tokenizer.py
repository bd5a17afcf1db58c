"""Tokenize masked code with the bundle's tokenizer, caching the ids of each word.

Caching by word is exact because no supported tokenizer has a token that spans a space.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import numpy as np
import tokenizers
from numpy.typing import NDArray

from creak.util.errors import CreakError

_ID_BYTES = 4
_MAX_CACHE_ENTRIES = 16_000  # more saves no time, and costs each process megabytes
# Byte-level tokens never mix letters, digits and punctuation, except in contractions such as 's.
_PIECE = re.compile(rb" ?[A-Za-z]+| ?[0-9]+| ?[^ A-Za-z0-9]+")
_CONTRACTION_OR_NON_ASCII = re.compile(rb"'[a-z]|[^ -~]")
_SPACE_MARK = "\u0120"  # a space in a byte-level vocabulary


class _TokenCache(dict[bytes, bytes]):
    """Packed token ids by text. Computes missing entries, and is cleared when full."""

    def __init__(self, compute: Callable[[bytes], bytes]) -> None:
        self._compute = compute

    def __missing__(self, text: bytes) -> bytes:
        if len(self) >= _MAX_CACHE_ENTRIES:
            self.clear()
        ids = self[text] = self._compute(text)
        return ids


class Tokenizer:
    def __init__(self, path: Path) -> None:
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(path))
        except Exception as error:  # the library raises nothing narrower
            raise CreakError(f"{path}: not a usable tokenizer: {error}") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # `List<s>` and `a<pad>b` are code, not special tokens.
        self._tokenizer.encode_special_tokens = True
        pre_tokenizer = self._tokenizer.pre_tokenizer
        self._is_byte_level = (
            isinstance(pre_tokenizer, tokenizers.pre_tokenizers.ByteLevel)
            and pre_tokenizer.use_regex
            and not pre_tokenizer.add_prefix_space
            and self._tokenizer.normalizer is None
            and all(token.special for token in self._tokenizer.get_added_tokens_decoder().values())
        )
        self._model = self._tokenizer.model
        self._first_word_cache = _TokenCache(self._encode_word)
        self._word_cache = _TokenCache(lambda word: self._encode_word(b" " + word))
        self._piece_cache = _TokenCache(self._encode_piece)

    def encode(self, code: str | bytes) -> NDArray[np.uint32]:
        """Return the token ids of `code` with whitespace collapsed, without special tokens."""
        words = (code.encode() if isinstance(code, str) else code).split()
        return np.frombuffer(b"".join(self._encode_words(words)), np.uint32)

    def count_words_within(self, code: bytes, budget: int) -> int:
        """Count the words that the first `budget` tokens cover, in whole or in part."""
        byte_offsets = accumulate(map(len, self._encode_words(code.split(None, budget)[:budget])))
        return 1 + bisect_left(list(byte_offsets), budget * _ID_BYTES)

    def _encode_words(self, words: list[bytes]) -> list[bytes]:
        packed_ids = list(map(self._word_cache.__getitem__, words))
        if words:
            packed_ids[0] = self._first_word_cache[words[0]]
        return packed_ids

    def _encode_word(self, word: bytes) -> bytes:
        # Pieces repeat far more often than words.
        if self._is_byte_level and not _CONTRACTION_OR_NON_ASCII.search(word):
            return b"".join(map(self._piece_cache.__getitem__, _PIECE.findall(word)))
        encoding = self._tokenizer.encode(word.decode(errors="replace"), add_special_tokens=False)
        return array("I", encoding.ids).tobytes()

    def _encode_piece(self, piece: bytes) -> bytes:
        tokens = self._model.tokenize(piece.decode().replace(" ", _SPACE_MARK))
        return array("I", [token.id for token in tokens]).tobytes()
