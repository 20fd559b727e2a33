"""One line of a .gitignore as a row of steps over bytes."""

from __future__ import annotations

import re
import string
from functools import lru_cache
from typing import NamedTuple

SLASH, DOT = b"/."
ANY_BYTE = frozenset(range(1, 256))
NAME_BYTE = ANY_BYTE - {SLASH}


class Step(NamedTuple):
    """Takes one of `accepts`, or any number of them if it repeats."""

    accepts: frozenset[int]
    repeats: bool = False
    whole_folders: bool = False
    """It can only end where a name starts."""


STAR = Step(NAME_BYTE, repeats=True)
ANYTHING = Step(ANY_BYTE, repeats=True)
FOLDERS = Step(ANY_BYTE, repeats=True, whole_folders=True)
LITERAL = [Step(frozenset({byte})) for byte in range(256)]
NOTHING = Step(frozenset())


class Pattern(NamedTuple):
    text: str
    steps: tuple[Step, ...]
    negated: bool = False
    folders_only: bool = False
    fault: str | None = None
    """Why git reads it as matching nothing, where the syntax alone shows that."""


class _Malformed(Exception):
    pass


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def printable(text: str) -> str:
    """A path or pattern for a message: control characters, and bytes that aren't text, are spelt out."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


@lru_cache(maxsize=4096)
def parse(text: str) -> Pattern:
    """Read a pattern as git does: a malformed one is no error, and matches nothing."""
    if text.startswith("#"):
        return Pattern(text, (NOTHING,), fault="a leading `#` makes it a comment")
    line = encode(_without_trailing_spaces(text))
    negated, folders_only = line.startswith(b"!"), line.endswith(b"/")
    line = line.removeprefix(b"!").removesuffix(b"/")
    try:
        steps = _steps(line.removeprefix(b"/") if b"/" in line else b"**/" + line)
    except _Malformed as error:
        return Pattern(text, (NOTHING,), negated, fault=str(error))
    return Pattern(text, steps, negated, folders_only)


def _without_trailing_spaces(text: str) -> str:
    bare = text.rstrip(" ")
    escaped = (len(bare) - len(bare.rstrip("\\"))) % 2
    return text[: len(bare) + escaped]


_STARS = re.compile(rb"\*+")


def _steps(glob: bytes) -> tuple[Step, ...]:
    steps: list[Step] = []
    at = 0
    while at < len(glob):
        if glob[at] not in b"*?[":
            byte, at = _literal(glob, at)
            step = LITERAL[byte]
        elif stars := _STARS.match(glob, at):
            step, at = _stars(glob, *stars.span())
        elif glob.startswith(b"?", at):
            step, at = Step(NAME_BYTE), at + 1
        else:
            step, at = _bracket(glob, at + 1)
        if not (step is FOLDERS and steps[-1:] == [FOLDERS]):
            steps.append(step)
    return tuple(steps)


def _literal(glob: bytes, at: int) -> tuple[int, int]:
    if glob.startswith(b"\\", at):
        at += 1
        if at == len(glob):
            raise _Malformed("it ends in a backslash")
    return glob[at], at + 1


def _stars(glob: bytes, start: int, end: int) -> tuple[Step, int]:
    """Several stars cross folders only where they stand for a whole name."""
    if end - start > 1 and (start == 0 or glob[start - 1] == SLASH):
        if glob.startswith(b"/", end):
            return FOLDERS, end + 1
        if end == len(glob) or glob.startswith(b"\\/", end):
            return ANYTHING, end
    return STAR, end


_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_NAMED_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(32), 127])),
    "digit": string.digits,
    "graph": _GRAPHIC,
    "lower": string.ascii_lowercase,
    "print": _GRAPHIC + " ",
    "punct": string.punctuation,
    "space": " \t\n\r",
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_NAMED_CLASS = re.compile(rb"\[:([^\]]*):\]")


def _bracket(glob: bytes, at: int) -> tuple[Step, int]:
    inverted = glob.startswith((b"!", b"^"), at)
    first = at = at + inverted
    members: set[int] = set()
    low = None  # the member just read, while a `-` could still make it the start of a range
    while at == first or not glob.startswith(b"]", at):
        if at == len(glob):
            raise _Malformed("a `[` is never closed")
        if low is not None and glob.startswith(b"-", at) and glob[at + 1 : at + 2] not in (b"", b"]"):
            high, at = _literal(glob, at + 1)
            members.update(range(low, high + 1))
            low = None
        elif named := _NAMED_CLASS.match(glob, at):
            name = named[1].decode(errors="replace")
            if name not in _NAMED_CLASSES:
                raise _Malformed(f"there is no class `[:{name}:]`")
            members.update(_NAMED_CLASSES[name].encode())
            low, at = None, named.end()
        else:
            low, at = _literal(glob, at)
            members.add(low)
    return Step(NAME_BYTE - members if inverted else NAME_BYTE & members), at + 1
