"""Whether two texts say the same, whatever a formatter or a redaction has done to one of them."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections.abc import Callable

REDACTED = "[redacted]"

_WIDE = r"\u2e80-\u9fff\uff00-\uffef"
"""A pattern with these ranges takes milliseconds to compile, so that waits until it is used."""
_SPACE_BY_WIDE = rf" (?=[{_WIDE}])|(?<=[{_WIDE}]) "
_EMPHASIS = re.compile(r"(?<!\w)_+|(?<!_)_++(?!\w)")
_WORD = rf"[^\s{_WIDE}]{{1,4096}}|[{_WIDE}]{{1,4}}"
_JOINT = "; "


def wording(text: str) -> str:
    """The text without what formatters change: spacing, wrapping and the sign used for emphasis."""
    text = " ".join(text.split())
    if not text.isascii():
        text = re.sub(_SPACE_BY_WIDE, "", unicodedata.normalize("NFC", text))
    return _EMPHASIS.sub(lambda run: "*" * len(run[0]), text) if "_" in text else text


def kept(old: str, new: str) -> bool:
    """Whether `new` is `old`, with at most one word redacted."""
    return old == new or _holds(operator.eq, wording(old), wording(new))


def continued(old: str, new: str) -> bool:
    """Whether `new` is `old`, perhaps with more after it."""
    return old == new or _holds(str.startswith, wording(old), wording(new))


def among(old: str, new: str) -> bool:
    """Whether `new` is `old`, or was `joined` from it and others."""
    return kept(old, new) or wording(f"{_JOINT}{old};") in wording(f"{_JOINT}{new};")


def joined(one: str, other: str, holds: Callable[[str, str], bool]) -> str:
    """One text for two: whichever holds the other, or else both."""
    if not other or holds(other, one):
        return one
    return other if not one or holds(one, other) else f"{one}{_JOINT}{other}"


def _holds(relation: Callable[[str, str], bool], old: str, new: str) -> bool:
    """Whether `relation(new, old)` is true, as they are or once a word of `old` is redacted."""
    if relation(new, old):
        return True
    start = new.find(REDACTED)
    while start >= 0 and old.startswith(REDACTED, start):
        start = new.find(REDACTED, start + 1)
    if start < 0 or old[:start] != new[:start] or not (word := re.compile(_WORD).match(old, start)):
        return False
    return any(
        relation(new, old[:start] + REDACTED + rest)
        for stop in range(word.end(), start, -1)
        for rest in (old[stop:], old[stop:].replace(old[start:stop], REDACTED))
    )
