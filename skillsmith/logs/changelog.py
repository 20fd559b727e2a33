"""CHANGELOG.md, in the Keep a Changelog form, with a seal at the end of each entry that we write.

A union merge keeps only one copy of the lines that two new entries share. So an entry's message and its
seal carry one tag, which makes both lines unique and pairs them up again afterwards.
"""

from __future__ import annotations

import datetime
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from skillsmith.findings import Finding, excerpt, some_of
from skillsmith.formats import dates, markdown
from skillsmith.frozen import Frozen
from skillsmith.logs import inline
from skillsmith.logs.lines import Edits, Page, Passage, conflict_markers
from skillsmith.logs.seal import RELEASE_MARK, NewerFormat, Seal
from skillsmith.questions import Question
from skillsmith.snapshot import CHANGELOG, Snapshot

QUOTED_CHANGES = 5
QUOTED_CHARACTERS = 200

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_BULLET = re.compile(r" {0,3}[-+*](?:\s+|$)")
_TAG = re.compile(r"<!--([0-9a-f]{8})-->$")
_SEAL_TAG = re.compile(r'"entry":\s*"([0-9a-f]{8})"')
ACCEPTED = "Accepted "
_RELEASE = re.compile(r"(?i)\W*(?:version |release |v)?[0-9]+[-./年][0-9]")


class Entry(Frozen):
    seal: Seal
    date: datetime.date
    message: str
    notes: tuple[str, ...] = ()
    """Further bullets, such as what was closed and what was tested."""
    kind: str = "Changed"
    line: int | None = field(default=None, compare=False)

    @property
    def known_date(self) -> datetime.date | None:
        """None where the heading's date can't be read."""
        return None if self.date == datetime.date.min else self.date

    @property
    def accepted(self) -> list[str]:
        """What each question was that the owner said yes to."""
        return [note.removeprefix(ACCEPTED) for note in self.notes if note.startswith(ACCEPTED)]

    @property
    def accepted_keys(self) -> list[str]:
        return [key[1] for question in self.accepted if (key := re.match(r"\S+ \((\w+)\)", question))]


@dataclass(slots=True)
class Part:
    """A heading or a bullet."""

    span: range
    source: str

    @property
    def text(self) -> str:
        return inline.unescape(_TAG.sub("", self.source).strip())


@dataclass(eq=False, slots=True)
class Stanza:
    """The lines of one entry, whole or not. After a merge, two may share a heading or notes."""

    tag: str
    title: Part | None
    kind: Part | None
    bullets: list[Part]
    seal_at: int | None = None
    seal: Seal | None = None
    fault: str = "this entry has lost its seal"
    is_too_new: bool = False

    @property
    def indexes(self) -> list[int]:
        parts = filter(None, (self.title, self.kind, *self.bullets))
        indexes = [index for part in parts for index in part.span]
        return indexes if self.seal_at is None else [*indexes, self.seal_at]

    @property
    def version(self) -> str:
        """As the heading gives it."""
        return self._heading()[0].strip("[]")

    @property
    def date(self) -> datetime.date | None:
        return None if self.date_fault else dates.parse(self._heading()[-1])

    @property
    def date_fault(self) -> str | None:
        try:
            dates.parse(self._heading()[-1])
        except ValueError as error:
            return f"this entry's date cannot be read: {error}"
        return None

    def _heading(self) -> list[str]:
        return re.split(
            r"\s[-–—]\s", self.title.text.removesuffix("[YANKED]") if self.title else "", maxsplit=1
        )


class Changelog(Frozen):
    text: str

    @classmethod
    def of(cls, files: Snapshot) -> Changelog:
        return cls(files.text(CHANGELOG))

    @cached_property
    def page(self) -> Page:
        return Page(self.text)

    @cached_property
    def stanzas(self) -> list[Stanza]:
        """Read by lines, not as Markdown: no stray code fence can hide a seal."""
        return _stanzas(self.page.lines)

    @cached_property
    def passages(self) -> list[Passage]:
        """The text that we don't own."""
        return self.page.passages({index for stanza in self.stanzas for index in stanza.indexes})

    @cached_property
    def entries(self) -> list[Entry]:
        """The sealed entries, newest first. One whose date can't be read still counts, as `date.min`."""
        entries: dict[tuple[str, Seal], Entry] = {}
        for stanza in self.stanzas:
            if stanza.seal:
                message, *notes = [bullet.text for bullet in stanza.bullets] or [""]
                date = stanza.date or datetime.date.min
                kind = stanza.kind.text if stanza.kind else "Changed"
                entry = Entry(stanza.seal, date, message, tuple(notes), kind, stanza.indexes[0] + 1)
                entries.setdefault((stanza.tag, stanza.seal), entry)
        return list(entries.values())

    @cached_property
    def problems(self) -> list[Finding]:
        faults = [
            (
                index,
                "a merge conflict is not resolved",
                "keep both entries, and delete the lines that git added",
            )
            for index in conflict_markers(self.page.lines)[:1]
        ]
        for stanza in self.stanzas:
            if not stanza.seal:
                hint = "upgrade skillsmith" if stanza.is_too_new else "skillsmith restore {skill}"
                faults.append((stanza.indexes[-1], stanza.fault, hint))
            elif fault := stanza.date_fault:
                faults.append((stanza.indexes[0], fault, "head the entry `## [VERSION] - YYYY-MM-DD`"))
        return [
            Finding("changelog/unreadable", message, path=CHANGELOG, line=index + 1, hint=hint)
            for index, message, hint in faults
        ]

    def with_entry(self, entry: Entry) -> Changelog:
        """Add an entry above the newest release, and below any Unreleased."""
        seal = entry.seal
        tag = hashlib.sha256(ascii((seal, entry.date, entry.message)).encode()).hexdigest()[:8]
        title = f"[{inline.escape(seal.version)}] - {entry.date}"
        lines = entry_lines(tag, title, inline.escape(entry.kind), [entry.message, *entry.notes])
        edits = Edits(self.page)
        if not self.page.end_before(len(self.page.lines)):
            edits.insert(len(self.page.lines), ["# Changelog"])
        edits.insert_block(self.top, [*lines, seal.to_line(tag)])
        return Changelog(edits.text())

    def without(self, entry: Entry) -> Changelog:
        """For `--amend`, which replaces the newest entry."""
        own = next(stanza.indexes for stanza in self.stanzas if stanza.seal == entry.seal)
        lines, span = markdown.lines(self.text), range(own[0], own[-1] + 2)
        gone = {*own, *(index for index in span if index < len(lines) and not lines[index].strip())}
        return Changelog("".join(line for index, line in enumerate(lines) if index not in gone))

    def released(self, today: datetime.date) -> Changelog:
        """As plain text, with no seal or tag, and a last entry that says so."""
        edits = Edits(self.page)
        edits.insert_block(
            self.top, [f"## {today}", "", f"- No longer governed by skillsmith. {RELEASE_MARK}"]
        )
        kept = (line for line in markdown.lines(edits.text()) if not _is_seal(line.rstrip("\r\n")))
        return Changelog(re.sub(r"(?m) ?<!--[0-9a-f]{8}-->(?=\r?$)", "", "".join(kept)))

    @property
    def top(self) -> int:
        """The line above which a new entry goes."""
        releases = (heading.span.start for heading in self.page.headings if _RELEASE.match(heading.title))
        return min([*releases, *(stanza.indexes[0] for stanza in self.stanzas), len(self.page.lines)])


def acceptance(question: Question) -> str:
    """The note that records the owner's yes. It is a plain bullet, which every format's reader keeps."""
    changes = [
        change.place + _quoted(" was", change.old) + _quoted(" now", change.new)
        for change in question.changes
    ]
    return (
        f"{ACCEPTED}{question.rule} ({question.key}): {question.message}; {some_of(changes, QUOTED_CHANGES)}"
    )


def _quoted(label: str, words: str) -> str:
    return f"{label} “{line}”" if (line := excerpt(words, QUOTED_CHARACTERS)) else ""


def entry_lines(tag: str, title: str, kind: str, bullets: list[str]) -> list[str]:
    """The lines of an entry, without its seal.

    Git merges across a run of at most three shared lines, so the headings must take no more than that.
    """
    items = [f"- {inline.escape_item(bullet)}".rstrip() for bullet in bullets]
    if tag and items:
        items[0] += f" <!--{tag}-->"
    return [*([f"## {title}", ""] if title else []), *([f"### {kind}", ""] if kind else []), *items]


def _stanzas(lines: list[str]) -> list[Stanza]:
    stanzas: list[Stanza] = []
    unsealed: dict[str, Stanza] = {}
    title = kind = None
    current: list[Stanza] = []  # unsealed, and under this title
    notes: list[Part] = []  # under this title, since the last message or untagged seal
    for role, part in _parts(lines):
        if role == "title":
            title, kind, current, notes = part, None, [], []
        elif role == "kind":
            kind = part
        elif role == "bullet" and (tag := _TAG.search(part.source)):
            stanzas.append(Stanza(tag[1], title, kind, [part]))
            unsealed[tag[1]], current, notes = stanzas[-1], [*current, stanzas[-1]], []
        elif role == "bullet":
            for bullets in (notes, *(stanza.bullets for stanza in current)):
                bullets.append(part)
        else:
            name = named[1] if (named := _SEAL_TAG.search(part.source)) else current[0].tag if current else ""
            if (stanza := unsealed.pop(name, None)) is None:
                stanzas.append(stanza := Stanza(name, title, kind, notes))
                notes = []
            elif stanza in current:
                current.remove(stanza)
            else:
                stanza.bullets += notes
            stanza.seal_at = part.span.start
            try:
                stanza.seal = Seal.from_line(part.source)
            except ValueError as error:
                stanza.fault, stanza.is_too_new = str(error), isinstance(error, NewerFormat)
    return stanzas


def _parts(lines: list[str]) -> Iterator[tuple[Literal["title", "kind", "bullet", "seal"], Part]]:
    """Each release heading, kind heading, bullet and seal. A bullet's wrapped lines are joined."""
    conflicts, stop = set(conflict_markers(lines)), 0
    for start, line in enumerate(lines):
        if start < stop:
            continue
        stop = start + 1
        if _is_seal(line):
            yield "seal", Part(range(start, stop), line)
        elif heading := _HEADING.match(line):
            part = Part(range(start, stop), heading[2].strip().rstrip("#").rstrip())
            yield "title" if len(heading[1]) <= 2 or _RELEASE.match(heading[2]) else "kind", part
        elif bullet := _BULLET.match(line):
            while stop < len(lines) and stop not in conflicts and _continues(lines[stop]):
                stop += 1
            wrapped = [line[bullet.end() :], *lines[start + 1 : stop]]
            yield "bullet", Part(range(start, stop), " ".join(map(str.strip, wrapped)).strip())


def _continues(line: str) -> bool:
    return bool(line.strip()) and not (_BULLET.match(line) or _HEADING.match(line) or _is_seal(line))


def _is_seal(line: str) -> bool:
    try:
        return Seal.from_line(line) is not None
    except ValueError:
        return True
