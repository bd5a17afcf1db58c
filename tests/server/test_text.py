"""Position encodings, and range mapping through edits."""

import random

import pytest
from lsprotocol.types import Position

from creak.api import Span
from creak_server.lsp.uris import get_document_key
from creak_server.text.edits import Edit, map_range
from creak_server.text.source_text import SourceText


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_columns_use_the_negotiated_encoding(encoding, column):
    text = SourceText("\né🌲x", encoding)
    assert text.to_position(3) == Position(1, column)
    assert text.to_offset(Position(1, column)) == 3


def test_only_lf_and_cr_end_lines():
    text = SourceText("a\r\nb\rc\nd\f\u2028\x85e", "utf-16")
    assert text.to_position(text.source.index("e")) == Position(3, 4)


def test_position_is_clamped_to_the_line_or_text_end():
    text = SourceText("ab\r\ncd", "utf-16")
    assert text.to_offset(Position(0, 99)) == 2
    assert text.to_offset(Position(99, 0)) == 6


def test_span_columns_exclude_the_bom():
    text = SourceText("\ufeffclass A {}", "utf-16")
    assert text.source[slice(*text.to_offsets(Span(1, 7, 1, 8)))] == "A"


def test_range_tracks_its_text_through_surrounding_edits():
    generator = random.Random(0)
    for _ in range(300):
        source, edits = "ab\n" * 5 + "NAME" + "cd\n" * 5, []
        for _ in range(5):
            name = source.index("NAME")
            low, high = generator.choice([(0, name), (name + 4, len(source))])
            start, end = sorted(generator.randint(low, high) for _ in range(2))
            inserted = "".join(generator.choices("ab\n", k=generator.randint(0, 6)))
            edits.append(Edit(start, source[start:end], inserted))
            source = source[:start] + inserted + source[end:]
        assert source[slice(*map_range(15, 19, edits))] == "NAME"


def test_full_text_replacement_preserves_unchanged_ranges():
    old, new = "one\ntwo\nthree\n", "zero\none\ntwo\nfour\n"
    assert new[slice(*map_range(4, 7, [Edit(0, old, new)]))] == "two"


def test_deleted_range_maps_to_none():
    assert map_range(4, 7, [Edit(2, "e two t", "")]) is None


def test_equivalent_windows_uris_have_one_key():
    assert get_document_key("file:///C:/My%20Code/A.java") == get_document_key(
        "file:///c%3A/My Code/A.java"
    )
    assert get_document_key("untitled:Untitled-1") != get_document_key("untitled:Untitled-2")
