"""A default as a page states it, and whether it contradicts the real one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from math import isclose
from typing import NamedTuple

from skillsmith.rules.drift.document import Page

VALUE = (
    r"(?:`(?P<code>[^`\n]+)`|\"(?P<double>[^\"\n]+)\"|'(?P<single>[^'\n]+)'"
    r"|(?P<bare>[\w./~#+-](?>(?:[\w./~#+%-]|[,:](?=[\w./]))*)))"
)
_STATED = (
    r"(?i)(?:(?<!by )\bdefault(?:s to|s? is|[*_]*\s*[:=][*_]*|(?= [`\d]))|(?:默认|缺省)值?[为是:：]?)"
    rf"\s*\**{VALUE}"
)
_BY_DEFAULT = r"(?<=[(,;] |.\()`?(?P<bare>\d[\d.]*+)`?((?: [a-z]++)?) by default\b"
_DEFAULT_COLUMN = r"(?i)default(?: value)?|(?:默认|缺省)值?"
_DEFAULT_OF = r"(?i)(?:\bdefault(?: value)? (?:for|of)|\bby default,?) `?$"
_OVERRIDE_WITH = (
    r"(?i)(?:\b(?:change|override|adjust)(?: it| this| that)? (?:with|using|via) |可(?:用|通过) ?)`?$"
)
_SUB_ITEM = r"(?:\n +[-*] (?![*`]*-|\**[Dd]efault)[^\n]*){0,3}\n +[-*] (\**(?:[Dd]efault|默认)[^\n]*)"
_MARKED = r"(?i)`(?P<code>[^`\s-][^`\s]*)` \((?:the )?default\)|(?<![\w`-])(?P<bare>\w[\w.-]*+) \(default\)"
_UNIT_STEPS = (60, 100, 1000, 1024, 3600, 24, 7, 86400, 1000**2, 1024**2, 1024**3)
_PARAPHRASES = ("none", "null", "stdout", "stdin", "cwd", "empty", "unset", "required", "unlimited", "off")


class Stated(NamedTuple):
    text: str
    quoted: bool
    rest: str
    """What follows on the line: a unit, more of a phrase, or nothing."""


def of(match: re.Match[str]) -> Stated:
    """From a match with the groups of VALUE, or some of them."""
    kind, text = next((kind, text) for kind, text in match.groupdict().items() if text)
    rest = match.string[match.end() :].removeprefix("**")
    if kind == "bare":
        return Stated(text.rstrip(".") or text, False, rest)
    return Stated(text.strip("\"'"), True, rest)


def speaks_of_default(text: str) -> bool:
    return "efault" in text or "默认" in text or "缺省" in text


def after(page: Page, at: int) -> Stated | None:
    """The one default given between `at` and the next flag, in a Default column, or in a sub-item."""
    for title, cell in page.table_row(at):
        if re.fullmatch(_DEFAULT_COLUMN, title):
            match = re.match(VALUE, cell)
            return of(match) if match else None
    line = re.split(r"(?<![\w-])--\w", page.after(at), maxsplit=1)[0]
    if not speaks_of_default(line):
        sub_item = re.compile(_SUB_ITEM).match(page.text, at + len(line))
        return _only(sub_item[1]) if sub_item else None
    return _only(line)


def around(page: Page, start: int, end: int) -> Stated | None:
    """The default that a sentence gives the flag from `start` to `end`, in either order."""
    head, tail = page.sentence(start, end)
    if speaks_of_default(tail):
        return after(page, end)
    if re.search(_DEFAULT_OF, head):
        match = re.match(rf"`? is {VALUE}", tail)
        return of(match) if match else None
    overrides = re.search(_OVERRIDE_WITH, head) and "--" not in head + tail
    return _only(head) if overrides else None


def _only(text: str) -> Stated | None:
    found = [of(match) for match in re.finditer(_STATED, text)]
    found += (of(match)._replace(rest="") for match in re.finditer(_MARKED, text))
    found += (of(match)._replace(rest=match[2]) for match in re.finditer(_BY_DEFAULT, text))
    return found[0] if len(found) == 1 else None


def contradicts(stated: Stated, real: object, choices: Collection[str] = ()) -> bool:
    """True only where no reading of the words gives the real value."""
    if real is None or real in ("", "-", [], ()) or isinstance(real, dict):
        return False  # a sentinel: the script works the value out later
    if isinstance(real, bool):
        return stated.text.lower() == str(not real).lower()
    if re.match(r"\s*(?:[,/]\s*[`'\"]|(?:or|if|when|for|unless|with|on|in|and|[×*x+-])\s)", stated.rest):
        return False
    if isinstance(real, int | float) or (isinstance(real, str) and re.fullmatch(r"-?\d+(?:\.\d+)?", real)):
        try:
            return _other_number(stated, float(real))
        except OverflowError:
            return False
    if isinstance(real, list | tuple) or "," in str(real):
        items = real if isinstance(real, list | tuple) else str(real).split(",")
        is_list = "," in stated.text and not stated.rest.startswith(",")
        return is_list and set(map(_plain, stated.text.split(","))) != {_plain(str(item)) for item in items}
    said, real = _plain(stated.text), _plain(str(real))
    if said == real or re.search(r"[<>{}$*]|\.\.\.", said):
        return False
    if not stated.quoted and not re.match(r"\s*(?:$|[,;.|()（），。；\]])", stated.rest):
        return False  # the first word of a phrase
    if stated.text in choices:
        return True
    if said in (*_PARAPHRASES, "-") or real == "." or real.endswith(f"/{said}"):
        return False
    if said.replace(".", "").isdigit():
        return False  # a number for a word: the line is about something else
    return stated.quoted or real.isalpha() or not said.isalpha()


def _other_number(stated: Stated, real: float) -> bool:
    number = re.fullmatch(
        r"(-?(?:\d{1,3}(?:[,_]\d{3})+|\d+)(?:\.\d+)?(?:e-?\d+)?) ?([^\W\d]*|%)", stated.text
    )
    if not number:
        return False
    said = float(re.sub("[,_]", "", number[1]))
    if re.match(r" ?(?:month|year|个月|年)", number[2] or stated.rest) and real >= 12 * said:
        return False  # in days, or in some other unit of which a month has no fixed number
    has_unit = number[2] or re.match(r" ?[^\W\d]", stated.rest)
    if has_unit and any(isclose(said * step, real) or isclose(said, real * step) for step in _UNIT_STEPS):
        return False
    return not isclose(said, real)


def _plain(text: str) -> str:
    return posixpath.normpath(text.strip().lower())
