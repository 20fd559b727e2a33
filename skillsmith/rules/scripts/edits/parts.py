"""The parts of a statement that decide its result: calls, values and comparisons, but not its wording."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from skillsmith.rules.scripts.reading.statement import Statement, words_in
from skillsmith.rules.scripts.reading.tokens import FILLED, Token
from skillsmith.rules.scripts.reading.vocabulary import SYNONYMS, listed

OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "and": "or", "or": "and"}
ARITHMETIC = listed("+ - * / //")
_SIGNS = {*OPPOSITES, *ARITHMETIC, "not", "cut", "append", "if"}
_WORDING = Token("text", "some words")
"""Stands for the words around a value in a template, which may be reworded but not left out."""
_TUNING = listed(
    """timeout sleep delay wait indent width height dpi figsize fontsize color colour chunk buffer workers
    retries attempts backoff agent ljust rjust center pad exit model token"""
)
"""The values in a statement with such a word set how long it takes, or how it looks."""
_DESCRIBING = listed("help description metavar epilog prog usage encoding")
_PRINTING = listed("echo printf read mkdir cat date wc local declare")
"""The flags of these commands change nothing that matters."""
_FORMATS = listed("rb wb utf utf8 gz xz bz2 zst js cjs mjs")
"""Pieces of strings that say how the same content is stored."""
_QUERY = (
    r"(?s)\s*(?i:select\b.*\bfrom|update\b.*\bset|delete from|insert .*into)\b|\s*(?:WHERE|AND|OR|LIMIT) "
)


def parts(statement: Statement) -> set[Token]:
    """Calls, fields and variables all come as names, since a rewrite turns one into another."""
    return set() if statement.form in ("import", "try") else set(_parts(statement))


def meanings(statements: Iterable[Statement]) -> set[Token]:
    return {meaning(part) for one in statements for part in parts(one)}


def meaning(token: Token) -> Token:
    """The same for calls that do the same job."""
    is_name = token.kind in ("name", "call", "field")
    return Token("name", SYNONYMS.get(token.text, token.text)) if is_name else token


def _parts(statement: Statement) -> Iterator[Token]:
    tokens, keyword, is_template = statement.tokens, "", FILLED in statement.tokens
    words = statement.words | words_in(" ".join(text for text in statement.strings if text[:2] == "--"))
    only_tunes = bool(words & _TUNING) and not (statement.decides or statement.acts)
    for at, token in enumerate(tokens):
        kind, text = token
        if keyword and text in ("true", "false"):
            yield Token("flag", f"{keyword}={text}")
        elif kind in ("name", "call", "field", "keyword"):
            yield Token("name", text)
        elif kind == "sign":
            joins_text = text in ARITHMETIC and any(t.kind == "text" for t in tokens[max(at - 1, 0) : at + 2])
            if text in _SIGNS and not joins_text:
                yield token
        elif kind == "flag":
            program, _, flag = text.partition(" ")
            if program not in _PRINTING and flag not in ("-q", "--quiet", "--silent"):
                yield token
        elif only_tunes or keyword in _TUNING or keyword in _DESCRIBING or statement.is_message:
            pass
        elif kind == "number":
            if not ("stringify" in statement.calls and tokens[at - 2].text == "null"):  # Its indent.
                yield token
        elif kind == "pattern":
            yield from _pieces_of_pattern(text)
        elif is_code(text, statement) or _ends_before_a_key(tokens[max(at - 2, 0) : at]):
            yield from pieces(text)
        elif is_template and re.search(r"\w", text):
            yield _WORDING
        if kind != "text" and text not in ("=", ":"):
            keyword = text if kind == "keyword" else ""


def _ends_before_a_key(tokens: Sequence[Token]) -> bool:
    """As `row[` and `.get(` do."""
    texts = [token.text for token in tokens]
    return texts == ["get", "("] or (texts[1:] == ["["] and tokens[0].kind != "sign")


def pieces(string: str) -> Iterator[Token]:
    """A string is compared in pieces, so that adding to it loses nothing.

    Each two fields of a date are a piece too, with what parts them: names sort and parse by that.
    """
    for piece in re.findall(r"%[a-zA-Z]|\d+\.\d+|[^\W_]+|[<>!]=?", re.sub(r"\\[nrt]", " ", string)):
        if piece not in _FORMATS and (len(piece) > 1 or piece in "ax<>23456789" or not piece.isascii()):
            yield Token("number" if piece[0].isdigit() else "text", piece if "%" in piece else piece.lower())
    yield from (Token("text", pair) for pair in re.findall(r"(?=(%[Yymd][-/.]?%[Yymd]))", string))


def _pieces_of_pattern(pattern: str) -> Iterator[Token]:
    """Its words, anchors, classes, counts and flags."""
    body, flags = pattern.rsplit("/", 1) if re.fullmatch(r"/.*/[a-z]*", pattern) else (pattern, "")
    found = re.findall(r"\\[dwbSD.]|[*+]\?|\{[\d,]+\}|\w\w+|[$^]", re.sub(r"\\[snrt]", " ", body))
    yield from (Token("text", piece.lower()) for piece in found)
    yield from (Token("flag", f"/{flag} {found[:1]}") for flag in flags)


def is_code(string: str, statement: Statement) -> bool:
    """Whether a string is a name, a value, a command or a query, rather than wording for people."""
    if statement.is_message:
        return False
    is_wording = re.search(r"\s|\\n|[：，。、（]|^<|^[一-鿿]{4,}$|\0[一-鿿]", string)
    is_program = statement.is_shell and bool(statement.calls & {"awk", "sed", "jq", "cut"})
    return not is_wording or is_program or statement.runs or statement.decides or is_query(string)


def is_query(string: str) -> bool:
    return " " in string and re.match(_QUERY, string) is not None
