"""Refusing a placeholder such as TEXT, which a command pasted from a hint may still hold."""

from __future__ import annotations

from skillsmith.findings import Finding, Unusable

STAND_INS = frozenset(
    {
        *("TEXT", "MESSAGE", "WORDS", "THEIR_WORDS", "RULE", "NOTE", "NAME", "DESCRIPTION"),
        *("WHAT IS WRONG", "WHERE IT SHOWS", "AN IDEA"),
    }
)
"""What our hints, examples and --help put where the user's own words belong."""


def is_stand_in(text: str) -> bool:
    return text.strip(" \t\r\n\"'`<>[]{}.…") in STAND_INS


def require_own_words(field: str, text: str) -> None:
    """Logs only grow, so a stand-in that got into one would stay. `field` is such as "the message"."""
    if is_stand_in(text):
        hint = "run the command again with your own words in its place, in quotes"
        raise Unusable(Finding("usage/stand-in", f"{field} is still the stand-in {text.strip()}", hint=hint))
