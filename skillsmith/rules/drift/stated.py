"""A default as a page states it, and whether it contradicts the real one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from math import isclose
from typing import NamedTuple

from skillsmith.rules.drift.page import REACH, Page

VALUE = (
    r"(?:`(?P<code>[^`\n]+)`|\"(?P<double>[^\"\n]+)\"|'(?P<single>[^'\n]+)'"
    r"|(?P<bare>[\w./~#+-](?:[\w./~#+%-]|[,:](?=[\w./]))*+))"
)
_STATED = rf"(?i)(?:(?<!by )\bdefault(?:s to|s? is|[*_]*\s*[:=][*_]*|(?= [`\d]))|默认值?[为是:：]?)\s*{VALUE}"
_MARKED = r"(?i)`(?P<code>[^`\s-][^`\s]*)` \((?:the )?default\)|(?<![\w`-])(?P<bare>\w[\w.-]*+) \(default\)"
_UNIT_STEPS = (60, 100, 1000, 1024, 3600, 24, 7, 86400, 1000**2, 1024**2, 1024**3)
_PARAPHRASES = (
    "none",
    "null",
    "stdout",
    "stdin",
    "cwd",
    "empty",
    "unset",
    "required",
    "unlimited",
    "off",
    "-",
)


class Stated(NamedTuple):
    text: str
    quoted: bool
    rest: str
    """What follows on the line: a unit, more of a phrase, or nothing."""


def of(match: re.Match[str]) -> Stated:
    """From a match that ends with VALUE."""
    quoted = match.lastgroup != "bare"
    text = match[match.lastgroup or 0]
    return Stated(
        text.strip("\"'") if quoted else text.rstrip(".") or text, quoted, match.string[match.end() :]
    )


def in_line(page: Page, at: int) -> Stated | None:
    """The one default that the line gives between `at` and the next flag, or in a table's Default column."""
    line = page.after(at)
    if page.before(at).lstrip().startswith("|") and (cell := _default_cell(page, at)) is not None:
        match = re.match(VALUE, cell)
        return of(match) if match else None
    line = re.split(r"(?<![\w-])--\w", line, maxsplit=1)[0]
    if "efault" not in line and "默认" not in line:
        return None
    matches = [*re.finditer(_STATED, line), *re.finditer(_MARKED, line)]
    if len(matches) != 1:
        return None
    stated = of(matches[0])
    return stated._replace(rest="") if matches[0].re.pattern == _MARKED else stated


def _default_cell(page: Page, at: int) -> str | None:
    above = page.text[max(0, at - 20 * REACH) : at].split("\n")[:-1]
    header = ""
    while above and above[-1].lstrip().startswith("|"):
        header = above.pop()
    titles, cells = (re.split(r"(?<!\\)\|", row) for row in (header, page.before(at) + page.after(at)))
    if len(titles) != len(cells):
        return None
    pairs = zip(titles, cells, strict=True)
    return next(
        (
            cell.strip()
            for title, cell in pairs
            if re.fullmatch(r"(?i)[\s*]*(?:default(?: value)?|默认值?)[\s*]*", title)
        ),
        None,
    )


def contradicts(stated: Stated, real: object, choices: Collection[str] = ()) -> bool:
    """True only where no reading of the words gives the real value."""
    if real is None or real in ("", "-", [], ()) or isinstance(real, dict):
        return False  # a sentinel: the script works the value out later
    if isinstance(real, bool):
        return stated.text.lower() == str(not real).lower()
    if re.match(r"\s*(?:[,/]\s*[`'\"]|(?:or|if|when|for|unless|with|on|in|and|[×*x+-])\s)", stated.rest):
        return False
    if isinstance(real, int | float) or (isinstance(real, str) and re.fullmatch(r"-?\d+(?:\.\d+)?", real)):
        return _other_number(stated, float(real))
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
    if said in _PARAPHRASES or real == "." or real.endswith(f"/{said}"):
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
    has_unit = number[2] or re.match(r" ?[^\W\d]", stated.rest)
    if has_unit and any(isclose(said * step, real) or isclose(said, real * step) for step in _UNIT_STEPS):
        return False
    return not isclose(said, real)


def _plain(text: str) -> str:
    return posixpath.normpath(text.strip().lower())
