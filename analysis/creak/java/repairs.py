"""Rewrite valid Java that the grammar rejects into equivalent Java that it accepts.

Each repair keeps the text's length and line count, so offsets stay valid. Quantifiers are
bounded, so that invalid input cannot cause excessive backtracking.
"""

import re
import unicodedata
from collections.abc import Callable

# What `super(...)` and `this(...)` become after a statement. They are not method calls.
CONSTRUCTOR_CALL_NAMES = (b"supe_", b"thi_")

_WHITESPACE = re.compile(rb"\s++")
_NAME = rb"[\w$\x80-\xff]++"
_TYPE = rb"%b(?:\.%b)*+(?:\s*+<[^()]{1,200}?>)?(?:\s*+\[\s*+\])*+" % (_NAME, _NAME)
_TYPE_PATTERN = re.compile(rb"\s*+(?:final\s++)?%b\s*+%b\s*+" % (_TYPE, _NAME))
_COMPONENT = rb"(?:%b|\s*+_\s*+)" % _TYPE_PATTERN.pattern
_FLAT_RECORD_PATTERN = re.compile(
    rb"(?<![\w$.\x80-\xff])%b\s*+\((?:%b(?:,%b)*+|\s*+)\)" % (_TYPE, _COMPONENT, _COMPONENT)
)
_ANNOTATION = rb"@%b(?:\.%b)*+(?:\s*+\((?:[^()]|\([^()]{0,200}+\)){0,200}+\))?+" % (_NAME, _NAME)
_ANNOTATION_TYPE_TOKEN = re.compile(
    rb"(?P<open>\{)|(?P<close>\})|(?P<keyword>@interface\b)"
    rb"|(?P<record>\brecord\s++%b\s*+[(<])|(?<=[)\]])(?P<default>\s*+default\b[^;]{1,999}+(?=;))"
    % _NAME
)
# The categories of Character.isJavaIdentifierPart. The grammar accepts only XID_Continue.
_IDENTIFIER_CATEGORIES = ("L", "Nl", "Nd", "Mn", "Mc", "Sc", "Pc", "Cf")
# By UTF-8 length, the first code point and the size of a range that holds only letters.
_LETTER_RANGES = {2: (0x400, 0x80), 3: (0x4E00, 0x5000), 4: (0x20000, 0xA000)}


def _blank_text(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)


def _blank_group(match: re.Match[bytes]) -> bytes:
    return match[1] + _blank_text(match[2])


def _split_top_level(text: bytes) -> list[bytes]:
    """Split `text` at the commas outside parentheses and type arguments."""
    parts, start, depth = [], 0, 0
    for position, byte in enumerate(text):
        depth += (byte in b"(<") - (byte in b")>")
        if byte in b"," and not depth:
            parts.append(text[start:position])
            start = position + 1
    return [*parts, text[start:]]


def _is_pattern(text: bytes) -> bool:
    """Whether `text` is a type pattern or a record pattern."""
    count = 1
    while count:  # reduce the innermost record patterns to type patterns
        text, count = _FLAT_RECORD_PATTERN.subn(b"R _", text)
    return bool(_TYPE_PATTERN.fullmatch(text))


def _keep_first_pattern(match: re.Match[bytes]) -> bytes:
    first, *others = patterns = _split_top_level(match[2])
    if not others or not all(map(_is_pattern, patterns)):
        return match[0]
    return match[1] + first + _blank_text(match[2][len(first) :])


def find_blanked_patterns(masked: bytes, repaired: bytes, offset: int) -> list[bytes]:
    """Return the patterns removed from a `case` label whose first pattern ends at `offset`."""
    blank = _WHITESPACE.match(repaired, offset)
    return _split_top_level(masked[offset : blank.end()])[1:] if blank else []


def _normalize_number(match: re.Match[bytes]) -> bytes:
    """Replace the digit separators, and the zeros where the grammar forbids a leading one."""
    is_hex = match[0].startswith((b"0x", b"0X"))
    digit = rb"[\da-fA-F]" if is_hex else rb"\d"
    number = re.sub(rb"(?<=%b)_++(?=%b)" % (digit, digit), lambda run: b"0" * len(run[0]), match[0])
    decimal_float = rb"[pP].*+" if is_hex else rb"^\d++[.eEfFdD].*+"
    return re.sub(decimal_float, lambda part: part[0].replace(b"0", b"1"), number)


def _replace_identifier_character(match: re.Match[bytes]) -> bytes:
    character = match[0].decode()
    category = unicodedata.category(character)
    is_accepted = category != "Pc" and f"a{character}".isidentifier()
    if is_accepted or not category.startswith(_IDENTIFIER_CATEGORIES):
        return match[0]
    first, size = _LETTER_RANGES[len(match[0])]
    return chr(first + ord(character) % size).encode()


def _blank_parentheses(match: re.Match[bytes]) -> bytes:
    if match[2].count(b"(") != match[2].count(b")"):
        return match[0]
    return match[1] + match[2].translate(bytes.maketrans(b"()", b"  "))


def _replace_annotation_types_with_records(text: bytes) -> bytes:
    """Make an annotation type that declares a record an interface, without default values."""
    repaired = bytearray(text)
    # For each open brace, the tokens directly inside it, after its `@interface` if it has one.
    blocks: list[list[re.Match[bytes]]] = [[]]
    for token in _ANNOTATION_TYPE_TOKEN.finditer(text):
        if token.lastgroup == "open":
            is_annotation_type = blocks[-1] and blocks[-1][-1].lastgroup == "keyword"
            blocks.append([blocks[-1].pop()] if is_annotation_type else [])
        elif token.lastgroup != "close":
            blocks[-1].append(token)
        elif len(blocks) > 1:
            tokens = blocks.pop()
            kinds = [inner.lastgroup for inner in tokens]
            if "record" in kinds and kinds[0] == "keyword":
                repaired[slice(*tokens[0].span())] = b"interface "
                for inner in tokens:
                    if inner.lastgroup == "default":
                        repaired[slice(*inner.span())] = _blank_text(inner[0])
    return bytes(repaired)


_REPAIRS: list[tuple[bytes, bytes | Callable[[re.Match[bytes]], bytes]]] = [
    # int net€
    (rb"[\xc0-\xff][\x80-\xbf]++", _replace_identifier_character),
    # 0_755, 0x1__F, 01.5f
    (rb"(?<![\w$\x80-\xff])\d(?:[\w.]|(?<=[eEpP])[+-](?=\d))*+", _normalize_number),
    # @ interface Slow
    (rb"@(\s++)interface\b", rb"@interface\1"),
    # requires transitive;
    (
        rb"(\brequires\s++(?:(?:static|transitive)\s++){0,2})transitive(?=\s*+[;.])",
        rb"\1transitiv_",
    ),
    # (sum) += coin
    (
        rb"((?:[;{}(),=:?]|->|\belse|\breturn|\bdo)\s*+)"
        rb"(\({1,9}+\s*+%b(?:\.%b|\[[^][()]{1,99}+\]){0,20}+\s*+\){1,9})"
        rb"(?=\s*+(?:[-+*/%%&|^]|<<|>>>?)?=(?!=))" % (_NAME, _NAME),
        _blank_parentheses,
    ),
    # try (this), as a class name, which counts toward no metric
    (
        rb"\btry\s*+\((?:[^;{}]{1,300}+;){0,20}\s*+this\s*+[;)]",
        lambda match: re.sub(rb"((?:^try\s*+\(|;)\s*+)this(?=\s*+[;)])", rb"\1Thi_", match[0]),
    ),
    # import module java.base;
    (rb"(\bimport\s++)(module)(?=\s++\w)", _blank_group),
    # case final Circle c
    (rb"((?:\bcase|[(,])\s*+)(final)\b", _blank_group),
    # case @Sure Circle c, and Spot(@Sure String tag)
    (
        rb"((?:\bcase|[(,])\s*+)((?:%b\s*+|final\s++){1,20}+)(?=%b\s*+%b)"
        % (_ANNOTATION, _TYPE, _NAME),
        _blank_group,
    ),
    # case String when when when.isEmpty(), and case Timer(long when)
    (rb"(\bcase\s++%b\s*+)when(?=\s++when\b|\s*+(?:->|:))" % _TYPE, rb"\1whe_"),
    (rb"(?<![\w$])when(?=\s*+[,)])", b"whe_"),
    # instanceof Shapes.Circle(int radius)
    (
        rb"(?:\binstanceof|\bcase|[(,])\s*+(?:\w++\.){1,20}[A-Z]\w*+(?=\s*+(?:<[^(;]{0,99}>)?\()",
        lambda match: match[0].replace(b".", b"$"),
    ),
    # case Circle _, Square _ ->
    (rb"(\bcase\s)([^:;{}]{1,999}?)(?=->|:|\bwhen\b)", _keep_first_pattern),
    # String @Nullable ... names
    (rb"()((?:%b\s*+){1,20}+)(?=\.\.\.)" % _ANNOTATION, _blank_group),
    # Enumeration enum = ..., before Java 5
    (rb"(?<![\w$])enum(?![\w$]|\s++(?!instanceof\b)[\w$\x80-\xff])", b"enu_"),
    # for (When when : clauses), but not a guard, and not a call, whose name is in symbols
    (
        rb"(\bcase\s[^:;{}-]{1,999}?[\w)]\s++when\b)|(?<![\w$])when(?![\w$]|\s*+\()",
        lambda match: match[1] or b"whe_",
    ),
    # Html _(String text), before Java 9
    (rb"(?<![\w$\x80-\xff])_(?=\s*+\()", b"$"),
    # open: while (true)
    (
        rb"([;{}]\s*+)((?:module|open|record|sealed|with)\s*+:)(?=\s*+(?:for|while|do)\b)",
        _blank_group,
    ),
    # The Ctrl-Z that ends a file from DOS
    (rb"\x1a(?=\s{0,9}\Z)", b" "),
    # Statements before super(...) or this(...), from Java 25
    (rb"([;}]\s*+)(supe|thi)[rs](?=\s*+\()", rb"\1\2_"),
]


def repair_source(masked: bytes) -> bytes:
    for pattern, replacement in _REPAIRS:
        masked = re.sub(pattern, replacement, masked)
    return _replace_annotation_types_with_records(masked)
