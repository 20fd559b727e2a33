"""A row's cells as a value, and back. Cells are inline Markdown, keyed by the field that they hold."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Mapping
from typing import Any

from skillsmith.formats import dates
from skillsmith.logs import ids, inline
from skillsmith.logs.ledger import marks, words
from skillsmith.logs.ledger.words import RowKind
from skillsmith.logs.rows import (
    CATEGORIES,
    OPEN,
    PENDING,
    RED_CATEGORIES,
    Language,
    Mark,
    Observation,
    Rule,
    Run,
    Signal,
    Status,
)

Row = Run | Observation | Rule
Cells = dict[str, str]

_NOTHING = ("", "-", "--", "–", "—", "——", "/", "n/a", "none", "无")
_EMOJI: dict[Signal, tuple[str, ...]] = {
    "red": ("🔴", "🟥", ":red_circle:"),
    "yellow": ("🟡", "🟨", ":yellow_circle:"),
}


class Unreadable(ValueError):
    def __init__(self, faults: Mapping[str, str]) -> None:
        super().__init__("; ".join(faults.values()))
        self.columns = tuple(faults)


def kind_of(row: Row) -> RowKind:
    return "runs" if isinstance(row, Run) else "observations" if isinstance(row, Observation) else "rules"


def read(kind: RowKind, cells: Mapping[str, str], archived: bool, line: int) -> Row:
    """The row that the cells hold, or Unreadable with every column at fault."""
    if kind == "rules":
        return Rule(inline.unescape(cells["text"]), archived, line)
    fields: dict[str, Any] = {}
    faults = {}
    for column in words.COLUMNS[kind]:
        try:
            fields[column] = read_cell(column, cells.get(column, ""))
        except ValueError as error:
            faults[column] = str(error)
    if kind == "observations" and "signal" not in faults:
        category = fields["category"]
        written = fields["signal"] or _emoji(cells.get("category", ""))
        fields["signal"] = "red" if category in RED_CATEGORIES else written or "yellow"
        if not written and category not in CATEGORIES:
            faults["category"] = f"the row has no signal, and `{category}` is not a category that gives one"
    if kind == "observations" and not fields["text"]:
        faults["text"] = "the Observation cell is empty"
    if faults:
        raise Unreadable(faults)
    if kind == "runs":
        return Run(**fields, archived=archived, line=line)
    fields["action"], fields["marks"] = fields["action"]
    # Neither typing `dropped` nor moving a row to the archive closes it: that takes a reason on record.
    if fields["status"] == "dropped" and not _was_dropped(fields["marks"]):
        fields["status"] = "watching"
    return Observation(**fields, archived=archived and fields["status"] not in OPEN, line=line)


def read_cell(column: str, cell: str) -> Any:
    if column == "action":
        return marks.read(cell)
    text = inline.unescape(cell)
    return _READERS[column](text) if column in _READERS else text


def write(row: Row, language: Language) -> Cells:
    if isinstance(row, Rule):
        return {"text": inline.escape_item(row.text)}
    return {column: _write_cell(row, column, language) for column in words.COLUMNS[kind_of(row)]}


def rewrite(cells: Cells, old: Row, new: Row, language: Language) -> Cells:
    """The cells of `old`, changed only where `new` differs."""
    changed = {
        column: cell
        for column, cell in write(new, language).items()
        if getattr(old, column) != getattr(new, column)
        or (column == "status" and read_cell(column, cells.get(column, "")) != getattr(new, column))
    }
    if isinstance(new, Observation):
        changed["action"] = marks.rewrite(cells.get("action", ""), new.action, new.marks)
    return cells | changed


def _write_cell(row: Run | Observation, column: str, language: Language) -> str:
    value = getattr(row, column)
    if isinstance(row, Observation) and column == "action":
        return marks.write(row.action, row.marks)
    vocabulary = _VOCABULARIES.get(column)
    if vocabulary and vocabulary.read(value) == value:
        return vocabulary.write(value, language)
    return inline.escape("" if value is None else str(value))


def _was_dropped(history: tuple[Mark, ...]) -> bool:
    decisions = [mark.kind for mark in history if mark.kind in ("dropped", "reopened", "holds")]
    return decisions[-1:] == ["dropped"]


def _bare(text: str) -> str:
    """A short value without emphasis or code marks, or "" for a dash that stands for nothing."""
    text = text.strip().strip("*_`").strip()
    return "" if text.lower() in _NOTHING else text


def _id(text: str) -> str:
    if not (id := _bare(text)):
        raise ValueError("the row has no ID")
    if len(id.split()) > 1:
        raise ValueError(f"`{id}` is not an ID such as O001 or R001")
    return ids.canonical(id)


def _date(text: str) -> datetime.date | None:
    return dates.parse(typed) if (typed := _bare(text)) else None


def _emoji(text: str) -> Signal | None:
    return next((signal for signal, signs in _EMOJI.items() if any(sign in text for sign in signs)), None)


def _signal(text: str) -> Signal | None:
    word, emoji = words.SIGNALS.read(text), _emoji(text)
    if not (word or emoji) and _bare(text):
        raise ValueError(f"`{text}` is not a signal: write red or yellow")
    return "red" if "red" in (word, emoji) else word or emoji


def _status(text: str) -> Status:
    if status := words.STATUSES.read(text):
        return status
    if _bare(text):
        raise ValueError(f"`{text}` is not a status: write watching, to-verify or revised")
    return "watching"


def _reflection(text: str) -> str:
    if word := words.REFLECTIONS.read(text):
        return word
    named = [_bare(id) for id in re.findall(r"[^\s,;，、；]+", _bare(text))]
    if not all(re.search("[0-9]", id) for id in named):
        raise ValueError(f"`{text}` is not a reflection: write pending, clear or the IDs of its observations")
    return ", ".join(map(ids.canonical, named)) or PENDING


_READERS: dict[str, Callable[[str], Any]] = {
    "id": _id,
    "date": _date,
    "run": lambda text: ids.canonical(_bare(text)),
    "signal": _signal,
    "category": lambda text: words.CATEGORIES.read(text) or text,
    "status": _status,
    "review_by": _date,
    "reflection": _reflection,
}
_VOCABULARIES: dict[str, words.Vocabulary[Any]] = {
    "signal": words.SIGNALS,
    "category": words.CATEGORIES,
    "status": words.STATUSES,
    "reflection": words.REFLECTIONS,
}
