"""Whether a token that an edit puts in changes a value, or only converts or tidies it."""

from __future__ import annotations

from skillsmith.rules.scripts.edits.edit import Edit
from skillsmith.rules.scripts.edits.parts import ARITHMETIC, parts
from skillsmith.rules.scripts.reading.statement import Statement, words_in
from skillsmith.rules.scripts.reading.tokens import CHOICE, CUT, OR, Token
from skillsmith.rules.scripts.reading.vocabulary import PLUMBING, PRECAUTIONS, TIDIES, listed

MAX_TOKENS = 400
"""A longer statement is a table or a template, and is not looked at token by token."""
_SAME_WITH_ANY_FLAG = listed("set shopt curl wget sort gzip")
_HARMLESS_FLAGS = listed(
    "-p -v -i -l -E -0 -print0 --verbose --progress --no-clobber --preserve --human-readable"
)


def changes_a_value(token: Token, statement: Statement, edit: Edit) -> bool:
    """Whether it computes, cuts, compares or picks."""
    kind, text = token
    if kind == "call" and text in edit.new.functions:  # A new function is judged by what moved into it.
        return text in edit.old.functions and not words_in(text) & (PRECAUTIONS | TIDIES)
    if kind == "call":
        drops_nothing = text == "filter" and "filter(Boolean)" in statement.text
        return text == "basename" or not (
            text in PLUMBING or text in TIDIES or text[:1].isupper() or drops_nothing
        )
    if kind == "flag":
        program, _, flag = text.partition(" ")
        is_harmless = program in _SAME_WITH_ANY_FLAG or flag in _HARMLESS_FLAGS
        is_repeated = any(token in one.tokens for one in edit.gone)
        return not (is_harmless or is_repeated) and token in parts(statement)
    if kind == "number":
        return text.startswith("[") and "split" in statement.calls
    if token == CHOICE:
        test = statement.tokens[statement.tokens.index(CHOICE) + 1 :]
        drops_blanks = all(one.kind == "name" or one.text in ("strip", *".()[]{}") for one in test)
        return "for" in statement.names and "else" not in statement.names and not drops_blanks
    if kind == "sign" and text in ARITHMETIC:
        joins_paths = text == "/" and not any(one.kind == "number" for one in statement.tokens)
        return not joins_paths and token in parts(statement)
    return token in (CUT, OR) or (kind == "sign" and text in ("<", "<=", ">", ">="))
