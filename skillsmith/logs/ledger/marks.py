"""The Action cell: someone's words, then marks such as `[2027-01-05 holds: seen again]`.

Some formatters put a backslash before every bracket, so that can't be what tells text from a mark.
A bracket that must stay text is written as a character reference.
"""

from __future__ import annotations

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import cast, get_args

from skillsmith.logs import inline
from skillsmith.logs.rows import Mark, MarkKind
from skillsmith.logs.sameness import kept

_HEAD = rf"([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}) ({'|'.join(get_args(MarkKind))})"
_NOTE = reduce(lambda inner, _: rf"(?:[^\[\]]|\[{inner}\])*?", range(3), r"[^\[\]]*")
"""Text whose brackets pair up, three deep at most."""
_MARK = rf"\\?\[{_HEAD}(?:: ?({_NOTE}))?\\?\]"
_LOOKALIKE = re.compile(rf"\[(?={_HEAD})")
_BRACKET = re.compile(r"\[|\\?\]")


def read(cell: str) -> tuple[str, tuple[Mark, ...]]:
    """The cell's words and its marks. Words typed after a mark belong to the words."""
    pieces, marks, done = [], [], 0
    for match in re.finditer(_MARK, _mask(cell)) if "[" in cell else ():
        try:
            date = datetime.date.fromisoformat(match[1])
        except ValueError:
            continue
        marks.append(Mark(date, cast("MarkKind", match[2]), inline.unescape(cell[slice(*match.span(3))])))
        pieces.append(cell[done : match.start()].strip())
        done = match.end()
    pieces.append(cell[done:].strip())
    return " ".join(inline.unescape(piece) for piece in pieces if piece), tuple(marks)


def write(action: str, marks: Iterable[Mark]) -> str:
    return " ".join(filter(None, [_defused(_LOOKALIKE, inline.escape(action)), *map(_written, marks)]))


def rewrite(cell: str, action: str, marks: tuple[Mark, ...]) -> str:
    """Like `write`, but keeping the cell's own spelling where marks are only added."""
    appended = " ".join(filter(None, [cell, *map(_written, marks[len(read(cell)[1]) :])]))
    return appended if read(appended) == (action, marks) else write(action, marks)


def missing(marks: Iterable[Mark], among: Iterable[Mark]) -> tuple[Mark, ...]:
    """The marks that have no counterpart among the others. A redacted note is still the same note."""
    notes: defaultdict[tuple[datetime.date, str], list[str]] = defaultdict(list)
    for mark in among:
        notes[mark.date, mark.kind].append(mark.note)
    lost = []
    for mark in marks:
        spare = notes[mark.date, mark.kind]
        twin = next((note for note in spare if kept(mark.note, note) or kept(note, mark.note)), None)
        if twin is None:
            lost.append(mark)
        else:
            spare.remove(twin)
    return tuple(lost)


def _written(mark: Mark) -> str:
    note = inline.escape(mark.note)
    if not re.fullmatch(_NOTE, _mask(note)):
        note = _defused(_BRACKET, note)
    return str(Mark(mark.date, mark.kind, note))


def _defused(bracket: re.Pattern[str], source: str) -> str:
    return inline.substitute(bracket, lambda match: f"&#{ord(match[0][-1])};", source, _mask(source))


def _mask(source: str) -> str:
    return inline.masked(source).replace("\\\\", "..")
