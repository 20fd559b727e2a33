"""The `.learnings/` files of pskoett/self-improving-agent, read as observations."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from skillsmith.findings import Finding, Unusable
from skillsmith.formats import dates
from skillsmith.logs.ledger.words import CATEGORIES, letters
from skillsmith.logs.lines import Heading, Page
from skillsmith.logs.rows import IMPORTED, RED_CATEGORIES, Observation

_TITLE = re.compile(r"(?i)\W*((LRN|ERR|FEAT)-([0-9]{8})-[a-z0-9-]+)[\W_]*(.*)")
_FIELD = re.compile(r"(?i)[\s*+-]*(logged|priority|status|状态|优先级)[*\s]*[:：][*\s]*(.*)")
_ANY_FIELD = re.compile(r"[\s+-]*\*\*[^*]+(?:\*\*\s*[:：]|[:：]\*\*)")
_FIELD_NAMES = {"状态": "status", "优先级": "priority"}
_CLOSED = ("resolved", "wontfix", "promoted", "done", "fixed", "closed", "已解决", "已关闭", "已修复")
_CATEGORIES = {"knowledgegap": "drift"}
_SUMMARIES = ("summary", "requestedcapability", "摘要", "概述")
_DETAILS = ("details", "error", "详情")
_ACTIONS = ("suggestedaction", "suggestedfix", "suggestedimplementation", "处置", "建议", "解决方案")
_METADATA = ("metadata", "元数据")


@dataclass(eq=False)
class _Section:
    title: str
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    def is_one_of(self, names: tuple[str, ...]) -> bool:
        return letters(self.title) in names


@dataclass
class _Entry:
    id: str
    kind: str
    day: str
    title: str
    fields: dict[str, str] = field(default_factory=dict)
    sections: list[_Section] = field(default_factory=lambda: [_Section("")])
    """The first has the text between the entry's heading and the next one."""
    labels: _Section = field(default_factory=lambda: _Section(""))
    """Its lines such as `**Area**: docs` from there, but for the date and the status, which have cells."""

    @property
    def is_open(self) -> bool:
        return not letters(self.fields.get("status", "")).startswith(_CLOSED)

    def add(self, line: str, *, quoted: bool) -> None:
        in_head = len(self.sections) == 1 and not quoted
        found = None if quoted else _FIELD.match(line)
        if found and (name := _FIELD_NAMES.get(found[1], found[1].lower())) not in self.fields:
            self.fields[name] = found[2].strip()
            if in_head and name != "priority":
                return
        is_label = in_head and (found or _ANY_FIELD.match(line))
        (self.labels if is_label else self.sections[-1]).lines.append(line)


def parse(text: str, path: str) -> list[Observation]:
    """The open entries, without IDs. The evidence starts with the entry's own ID."""
    entries = [entry for entry in _entries(Page(text)) if isinstance(entry, _Entry)]
    if not entries:
        message = "this file has no entry headed like `## [LRN-20270104-001] correction`"
        hint = "give a LEARNINGS.md or ERRORS.md from a `.learnings` folder"
        raise Unusable(Finding("import/no-entries", message, path=path, hint=hint))
    return [_observation(entry) for entry in entries if entry.is_open]


def left_behind(text: str, path: str) -> Iterator[Finding]:
    """What `parse` does not take."""
    entries = list(_entries(Page(text)))
    if closed := sum(isinstance(entry, _Entry) and not entry.is_open for entry in entries):
        message = f"{closed:,} closed {'entry is' if closed == 1 else 'entries are'} not imported"
        yield Finding("import/closed", message, "note", path=path)
    for other in (entry for entry in entries if isinstance(entry, Heading)):
        message, hint = "the text under this heading is not imported", "head it like `## [LRN-20270104-001]`"
        yield Finding("import/not-an-entry", message, "warning", path=path, line=other.span.stop, hint=hint)


def identity(row: Observation) -> tuple[str, str]:
    """The entry's ID and summary, which stay when its author adds to it between two imports."""
    return row.evidence.partition(":")[0], row.text


def _entries(page: Page) -> Iterator[_Entry | Heading]:
    """The entries, and the other headings that stand among them."""
    headings = {heading.span.start: heading for heading in page.headings if len(heading.span) == 1}
    entry, level = None, 0
    for index, line in enumerate(page.lines):
        heading, quoted = headings.get(index), index in page.quoted
        title = _TITLE.fullmatch(heading.title) if heading else None
        if heading and (title or heading.level <= level):
            if entry:
                yield entry
            if not title:
                yield heading
            entry = _Entry(title[1].upper(), title[2].upper(), title[3], title[4]) if title else None
            level = heading.level
        elif entry and heading:
            entry.sections.append(_Section(heading.title))
        elif entry and not re.fullmatch(r"```\w*" if quoted else "-{3,}", line.strip()):
            entry.add(line.rstrip("\r\n"), quoted=quoted)
    if entry:
        yield entry


def _observation(entry: _Entry) -> Observation:
    """All of its text goes into some cell. An error is a crash only where its author called it critical."""
    critical = letters(entry.fields.get("priority", "")).startswith("critical")
    named = CATEGORIES.read(entry.title) or _CATEGORIES.get(letters(entry.title))
    category = ("crash" if critical else "experience") if entry.kind == "ERR" else named or "experience"
    sections = [part for part in entry.sections if part.text or not _is_usual(part)]
    actions = [part for part in sections if part.is_one_of(_ACTIONS)]
    told = [part for part in sections if part.text and not part.is_one_of((*_ACTIONS, *_METADATA))]
    summary = next((part for part in told if part.is_one_of(_SUMMARIES)), told[0] if told else None)
    rest = [_headed(part) for part in sections if part is not summary and part not in actions]
    title = entry.title if summary and named != category else ""
    details = "\n".join(filter(None, [*rest, title, entry.labels.text]))
    return Observation(
        id="",
        date=_date(entry.fields.get("logged", "")) or _date(entry.day),
        run=IMPORTED,
        signal="red" if critical or category in RED_CATEGORIES else "yellow",
        category=category,
        text=_headed(summary) if summary else entry.title or entry.id,
        evidence=f"{entry.id}: {details}" if details else entry.id,
        action="\n".join(part.text for part in actions),
    )


def _is_usual(part: _Section) -> bool:
    return part.is_one_of(("", *_SUMMARIES, *_DETAILS, *_ACTIONS, *_METADATA))


def _headed(part: _Section) -> str:
    """A heading of the author's own may say something itself, so it is kept."""
    return part.text if _is_usual(part) else f"{part.title}: {part.text}".strip()


def _date(text: str) -> datetime.date | None:
    try:
        return dates.parse(text)
    except ValueError:
        return None
