"""Row IDs: a letter, a number and, where clones could collide, a tail. `O006`, `R012-k3f`."""

from __future__ import annotations

import re
from collections.abc import Iterable

_ID = re.compile(r"([A-Za-z]*)([0-9]{1,9})(?:-([A-Za-z0-9]+))?")
_MENTION = re.compile(r"(?<![A-Za-z0-9])[OR][0-9]{3,6}(?:-[a-z0-9]+)?(?![A-Za-z0-9])")


def next_id(prefix: str, taken: Iterable[str], tail: str = "") -> str:
    """The ID after the highest one taken. Gaps are never filled."""
    highest = max((number for letter, number, _ in map(parts, taken) if letter == prefix), default=0)
    return with_tail(f"{prefix}{highest + 1:03}", tail)


def resolve(typed: str, ids: Iterable[str]) -> list[str]:
    """The IDs that `o6`, `O006` or `O006-k3f` may name. An exact match wins."""
    known, wanted = sorted(set(ids)), canonical(typed.strip())
    if wanted in known:
        return [wanted]
    letter, number, tail = parts(wanted)
    return [id for id in known if parts(id)[:2] == (letter, number) and tail in ("", parts(id)[2])]


def parts(id: str) -> tuple[str, int, str]:
    """Letter, number and tail. An ID in any other form is returned whole as the letter."""
    if match := _ID.fullmatch(id):
        return match[1].upper(), int(match[2]), (match[3] or "").lower()
    return id.upper(), 0, ""


def canonical(id: str) -> str:
    """The ID in the letter case that we write."""
    match = _ID.fullmatch(id)
    return with_tail(match[1].upper() + match[2], (match[3] or "").lower()) if match else id


def with_tail(id: str, tail: str) -> str:
    """The ID with this tail in place of any that it has."""
    stem = match[1] + match[2] if (match := _ID.fullmatch(id)) else id
    return f"{stem}-{tail}" if tail else stem


def mentioned(text: str) -> set[str]:
    return set(_MENTION.findall(text))
