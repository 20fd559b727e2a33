"""The `.learnings/` files of pskoett/self-improving-agent, read as observations."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import dates
from skillsmith.logs.ledger.words import CATEGORIES, letters
from skillsmith.logs.lines import Page
from skillsmith.logs.rows import RED_CATEGORIES, Observation

_TITLE = re.compile(r"(?i)\W*((LRN|ERR|FEAT)-([0-9]{8})-[a-z0-9-]+)[\W_]*(.*)")
_FIELD = re.compile(r"(?i)[\s*+-]*(logged|priority|status)[*\s]*[:：][*\s]*(.*)")
_CLOSED = ("resolved", "wontfix", "promoted", "done", "fixed", "closed", "已解决")
_CATEGORIES = {"correction": "wording", "knowledgegap": "drift"}


@dataclass
class _Entry:
    id: str
    kind: str
    day: str
    title: str
    fields: dict[str, str] = field(default_factory=dict)
    sections: dict[str, list[str]] = field(default_factory=dict)

    def section(self, *names: str) -> str:
        texts = ("".join(self.sections.get(name, ())).strip() for name in names)
        return "\n".join(filter(None, texts))


def parse(text: str, path: str) -> list[Observation]:
    """The open entries, without IDs. The evidence starts with the entry's own ID."""
    entries = list(_entries(Page(text)))
    if not entries:
        message = "this file has no entry headed like `## [LRN-20270104-001] correction`"
        hint = "give a LEARNINGS.md or ERRORS.md from a `.learnings` folder"
        raise Unusable(Finding("import/no-entries", message, path=path, hint=hint))
    still_open = (
        entry for entry in entries if not letters(entry.fields.get("status", "")).startswith(_CLOSED)
    )
    return [_observation(entry) for entry in still_open]


def _entries(page: Page) -> Iterator[_Entry]:
    headings = {heading.span.start: heading for heading in page.headings if len(heading.span) == 1}
    entry, level, section = None, 0, ""
    for index, line in enumerate(page.lines):
        heading, quoted = headings.get(index), index in page.quoted
        title = _TITLE.fullmatch(heading.title) if heading else None
        if heading and (title or heading.level <= level):
            if entry:
                yield entry
            entry = _Entry(title[1].upper(), title[2].upper(), title[3], title[4]) if title else None
            level, section = heading.level, ""
        elif heading:
            section = letters(heading.title)
        elif entry and not quoted and (found := _FIELD.match(line)):
            entry.fields.setdefault(found[1].lower(), found[2].strip())
        elif entry and not re.fullmatch(r"```\w*" if quoted else "-{3,}", line.strip()):
            entry.sections.setdefault(section, []).append(line.rstrip("\r\n") + "\n")
    if entry:
        yield entry


def _observation(entry: _Entry) -> Observation:
    """An error is a crash, and so red, only where its author called it critical."""
    critical = letters(entry.fields.get("priority", "")).startswith("critical")
    category = CATEGORIES.read(entry.title) or _CATEGORIES.get(letters(entry.title), "experience")
    if entry.kind == "ERR":
        category = "crash" if critical else "experience"
    details = entry.section("details", "error", "context", "usercontext")
    return Observation(
        id="",
        date=_date(entry.fields.get("logged", "")) or _date(entry.day),
        run="",
        signal="red" if critical or category in RED_CATEGORIES else "yellow",
        category=category,
        text=entry.section("summary", "requestedcapability") or entry.section("") or entry.title or entry.id,
        evidence=f"{entry.id}: {details}" if details else entry.id,
        action=entry.section("suggestedaction", "suggestedfix", "suggestedimplementation"),
    )


def _date(text: str) -> datetime.date | None:
    try:
        return dates.parse(text)
    except ValueError:
        return None
