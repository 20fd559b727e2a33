"""The tokens of Python, JavaScript and languages that look like them, in one spelling for all of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["name", "call", "field", "keyword", "flag", "number", "text", "pattern", "sign"]


class Token(NamedTuple):
    kind: Kind
    text: str


NOT, AND, OR = (Token("sign", sign) for sign in ("not", "and", "or"))
CHOICE = Token("sign", "if")
"""A choice within a statement: a ternary, or the filter of a comprehension."""
CUT = Token("sign", "cut")
"""A slice, or whatever else keeps only a part of a value."""
FILLED = Token("sign", "filled")
"""Comes before what is filled into a string."""

# The expressions stay text until one is needed: most changes are in one language.
_REST = r"|(?P<number>\d[\w.]*)|(?P<name>[\w$]+)|(?P<sign>[=!]==?|[-+*/<>:]=|=>|->|&&|\|\||\?[?.]|\*\*|//|\S)"
# An escaped quote opens nothing. Otherwise each one in an unclosed string would start a search to its end.
_QUOTED = r"""(?<!\\)(?:"(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)')"""
_LONG = r""""{3}(?>(?:[^"\\]|\\.|"(?!""))*)"{3}|'{3}(?>(?:[^'\\]|\\.|'(?!''))*)'{3}"""
_PYTHON = rf"(?s)(?P<comment>#[^\n]*)|(?P<text>[rRbBfFu]{{0,2}}(?:{_LONG}|{_QUOTED})){_REST}"
_TEMPLATE = r"(?<!\\)`(?>(?:\$\{(?>(?:[^{}`]|`[^`]*`|\{[^{}]*\})*)\}|[^`\\]|\\.)*)`"
_PATTERN = (
    r"(?:(?<=[(,=:!&|?\[{;])|(?<=[,=:&|?>] )|(?<=return )|(?<=return)|(?<==>)|(?<=\s)(?=/[^\s=>]))"
    r"/(?>(?:\[(?:[^\]\\\n]|\\.){0,99}\]|[^/\\\n[]|\\.){1,999})/[a-z]*"
)
_BRACED = (
    rf"(?s)(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z)|#[ !][^\n]*)|(?P<text>{_QUOTED}|{_TEMPLATE})"
    rf"|(?P<pattern>{_PATTERN}){_REST}"
)
_SIGNS = {
    "===": "==",
    "!==": "!=",
    "!": "not",
    "&&": "and",
    "||": "or",
    "??": "or",
    "?": "if",
    "is": "==",
    "+=": "+",
    "-=": "-",
    "*=": "*",
    "/=": "/",
    "not": "not",
    "and": "and",
    "or": "or",
    "if": "if",
}
_CONSTANTS = {"True": "true", "False": "false", "None": "null", "undefined": "null"}


def pieces(source: str, *, is_python: bool) -> list[re.Match[str]]:
    """Each piece's `lastgroup` says what it is. Comments are left out."""
    found = re.finditer(_PYTHON if is_python else _BRACED, source)
    return [piece for piece in found if piece.lastgroup != "comment"]


@lru_cache(maxsize=1 << 15)
def tokens(code: str, *, is_python: bool) -> tuple[Token, ...]:
    """Cached, since the two versions of a script share most of their statements."""
    return tuple(_tokens(code, is_python=is_python))


def _tokens(code: str, *, is_python: bool) -> Iterator[Token]:
    found = pieces(code, is_python=is_python)
    words = ["", *(piece[0] for piece in found), "", "", ""]
    opened: list[str] = []
    for at, piece in enumerate(found, 1):
        before, word, after = words[at - 1 : at + 2]
        if piece.lastgroup == "text":
            yield from _string(word, is_python=is_python)
        elif piece.lastgroup == "pattern":
            yield Token("pattern", word)
        elif piece.lastgroup == "number":
            is_index = (before, after) == ("[", "]")
            yield Token("number", f"[{word}]" if is_index else word.replace("_", "").removesuffix(".0"))
        elif word == "in" and is_python:
            yield Token(
                "sign", "in" if "for" in words[max(at - 8, 0) : at] else "!=" if before == "not" else "=="
            )
        elif word == "in" and words[1] != "for":
            yield Token("call", "hasOwn")
        elif (word, after) == ("is", "not"):
            yield Token("sign", "!=")
        elif word == "not" and (before == "is" or after == "in"):
            continue
        elif word in _SIGNS:
            yield Token("sign", _SIGNS[word])
        elif piece.lastgroup == "name":
            is_keyword = (
                after == "=" and opened[-1:] == ["("] if is_python else after == ":" and before in "{,"
            )
            kind: Kind = "call" if after == "(" else "field" if before in (".", "?.") else "name"
            name = word if word in ("execSync", "Sync") else word.removesuffix("Sync")
            yield Token("keyword" if is_keyword else kind, _CONSTANTS.get(name, name))
        else:
            if word in "([{":
                opened.append(word)
            elif word in ")]}" and opened:
                opened.pop()
            yield CUT if word == ":" and opened[-1:] == ["["] else Token("sign", word)


def _string(literal: str, *, is_python: bool) -> Iterator[Token]:
    """Its text, with a NUL for each value that is filled in; then the tokens of those values."""
    quoted = literal.lstrip("rRbBfFu")
    prefix = literal[: -len(quoted)].lower()
    text = quoted[3:-3] if quoted[:3] == quoted[0] * 3 else quoted[1:-1]
    hole = (
        r"\{([^{}]*)\}" if "f" in prefix else r"\$\{((?:[^{}]|\{[^{}]*\})*)\}" if quoted[0] == "`" else None
    )
    parts = re.split(hole, text.replace("{{", "")) if hole else [text]
    yield Token("pattern" if "r" in prefix else "text", "\0".join(parts[::2]))
    for code in parts[1::2]:
        yield FILLED
        yield from tokens(
            re.sub(r"(?:![rsa]|:[^\])]*)$", "", code) if is_python else code, is_python=is_python
        )
