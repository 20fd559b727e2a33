"""One file, the ledger or its archive: which of its lines are our tables, rows and rules."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from skillsmith.findings import Finding
from skillsmith.logs import ids, inline, table
from skillsmith.logs.ledger import cells, words
from skillsmith.logs.ledger.cells import Cells, Row
from skillsmith.logs.ledger.words import RowKind
from skillsmith.logs.lines import Heading, Page, Passage
from skillsmith.logs.rows import Language
from skillsmith.snapshot import ARCHIVE

_MARKER = re.compile(r"(?i)\s*<!--\s*skillsmith\s+ledger\s+([0-9]{1,9})\s*-->\s*")
_ORNAMENT = re.compile(r"^\W*[0-9一二三四五六七八九十]+[.、)]|[(（].*")
_DATE = re.compile(r"(?<![0-9])20[0-9]{2}[-/.年]?[01]?[0-9][-/.月]?[0-3]?[0-9](?![0-9])")
_OUR_ID = re.compile(r"[*_`]*([ORor])[0-9]{3,}(?:-\w+)?[*_`]*")
_NEEDED: dict[RowKind, tuple[tuple[str, ...], ...]] = {
    "observations": (("id",), ("text",), ("status",), ("category", "signal")),
    "runs": (("id",), ("reflection",), ("date", "trigger", "result")),
}


@dataclass(eq=False, slots=True)
class Table:
    kind: RowKind | None
    """None for a table that is not ours."""
    header: int
    labels: dict[str, str]
    """Each column's key and its header cell, in order. The key of someone's own column starts with `+`."""
    end: int
    """Where the next row goes."""


@dataclass(eq=False, slots=True)
class Record:
    """One row or rule as it stands in the file."""

    path: str
    span: range
    table: Table | None
    cells: Cells
    value: Row | None = None
    """None where it cannot be read."""
    fault: str = ""
    faulty: tuple[str, ...] = ()
    """The columns at fault, where the cells line up with the header."""


@dataclass(eq=False, slots=True)
class Section:
    kind: RowKind
    heading: Heading
    stop: int
    rules: list[Record] = field(default_factory=list)


class Sheet:
    def __init__(self, path: str, text: str, *, lean: bool = False) -> None:
        """A `lean` sheet keeps only the value of a row that reads: enough to move it, and not to edit it."""
        self.path = path
        self._lean = lean
        self.page = Page(text)
        self.markers: dict[int, int] = {}
        """The format number on each marker line."""
        self.sections: list[Section] = []
        self.tables: list[Table] = []
        self.records: list[Record] = []
        self._owned: set[int] = set()
        if text:
            comments = self.page.comments()
            self.markers = {
                at: int(found[1]) for at, source in comments if (found := _MARKER.fullmatch(source))
            }
            self._read_sections()
            self._read_tables()
            self._leave_foreign_tables()
            self._read_rules()

    @property
    def language(self) -> Language | None:
        names = [table.labels["id"] for table in self.tables] + [part.heading.title for part in self.sections]
        return None if not names else "zh" if re.search("[\u4e00-\u9fff]", names[0]) else "en"

    @cached_property
    def passages(self) -> list[Passage]:
        """The text that we don't own."""
        owned = {*self._owned, *self.markers}
        owned.update(index for table in self.tables for index in (table.header, table.header + 1))
        owned.update(index for section in self.sections for index in section.heading.span)
        owned.update(record.span.start for record in self.records)
        return self.page.passages(owned)

    @property
    def journal_lines(self) -> int:
        """How much it holds outside our sections, in its author's own style. Headings don't count."""
        ours = {at for part in self.sections for at in range(part.heading.span.start, part.stop)}
        ours.update(self.markers, (at for heading in self.page.headings for at in heading.span))
        ours.update(at for table in self.tables for at in range(table.header, table.end))
        return sum(at not in ours and bool(line.strip()) for at, line in enumerate(self.page.lines))

    @property
    def too_new(self) -> list[Finding]:
        return [
            self._problem(
                index, f"this ledger is in format {number}, which is newer than we read", "upgrade skillsmith"
            )
            for index, number in self.markers.items()
            if number > words.FORMAT
        ]

    @property
    def problems(self) -> list[Finding]:
        hint = "keep the rows of both sides, and delete the lines that git added around them"
        conflicts = self.page.conflicts
        opened = [index for index in conflicts if self.page.lines[index].startswith("<")] or conflicts[:1]
        found = self.too_new + [
            self._problem(index, "a merge conflict is not resolved", hint) for index in opened
        ]
        for record in self.records:
            if record.value is None:
                message = f"this row cannot be read: {record.fault}"
                found.append(self._problem(record.span.start, message, "mend it by hand, and keep its words"))
        return sorted(found, key=lambda finding: finding.line or 0)

    def last_table(self, kind: RowKind) -> Table | None:
        return next((table for table in reversed(self.tables) if table.kind == kind), None)

    def last_section(self, kind: RowKind) -> Section | None:
        return next((section for section in reversed(self.sections) if section.kind == kind), None)

    def _problem(self, index: int, message: str, hint: str) -> Finding:
        subject = " | ".join(table.split(self.page.lines[index]))[:80]
        return Finding(
            "ledger/unreadable", message, path=self.path, line=index + 1, hint=hint, subject=subject
        )

    def _read_sections(self) -> None:
        current = None
        for heading in self.page.headings:
            kind = words.SECTIONS.read(_ORNAMENT.sub("", heading.title))
            if current and (
                kind or heading.level <= current.heading.level or self._is_entry(heading, current)
            ):
                current.stop, current = heading.span.start, None
            if kind:
                current = Section(kind, heading, len(self.page.lines))
                self.sections.append(current)

    def _is_entry(self, heading: Heading, under: Section) -> bool:
        """Whether a heading below our Rules starts an entry that somebody appended to their journal.

        It does if it has a date, or if the journal above our marker has headings of its level.
        """
        marker = min(self.markers, default=len(self.page.lines))
        if under.kind != "rules" or under.heading.span.start < marker:
            return False
        return bool(_DATE.search(heading.title)) or heading.level in self._journal_levels

    @cached_property
    def _journal_levels(self) -> set[int]:
        return {heading.level for heading in self.page.headings if heading.span.start < min(self.markers)}

    def _read_tables(self) -> None:
        """A union merge can repeat a header, or leave a row under another table or heading."""
        lines, headings = self.page.lines, [heading.span.start for heading in self.page.headings]
        current: Table | None = None
        latest: dict[RowKind | None, Table] = {}
        for index in self.page.rows:
            if current and bisect(headings, index) != bisect(headings, current.header):
                current = None
            if current and index == current.header + 1:
                continue
            row = table.split(lines[index])
            attached = current is not None and index == current.end
            if header := self._header(index, row, attached):
                current = latest[header.kind] = header
                self.tables += [header] if header.kind else []
                continue
            if any(cell.strip("-: ") for cell in row):
                self._read_row(index, row, current, attached, latest)
            if current and (attached or current.kind):
                current.end = index + 1

    def _header(self, index: int, row: list[str], attached: bool) -> Table | None:
        if not self.page.heads_table(index) or _kind_by_id(row[0]):
            return None
        keys = [words.HEADERS.read(inline.unescape(label)) for label in row]
        kind = next((kind for kind in _NEEDED if not _lacking(kind, keys)), None)
        if attached and not kind:
            return None
        labels: dict[str, str] = {}
        seen: Counter[str] = Counter()
        for key, label in zip(keys, row, strict=True):
            if not key or key in labels or (kind and key not in words.COLUMNS[kind]):
                name = words.letters(label) or label
                seen[name] += 1
                key = f"+{name}+{seen[name]}"
            labels[key] = label
        return Table(kind, index, labels, index + 2)

    def _read_row(
        self,
        index: int,
        row: list[str],
        under: Table | None,
        attached: bool,
        latest: dict[RowKind | None, Table],
    ) -> None:
        span = range(index, index + 1)
        if under and not under.kind and attached and len(row) <= len(under.labels):
            known = [key for key in under.labels if key[0] != "+"]
            if len(known) >= 4 and (kind := _kind_by_id(_id_cell(under, row))):
                fault = f"its table has no {_lacking(kind, known)} column"
                self.records.append(Record(self.path, span, None, _by_position(row), fault=fault))
            return
        own = (found for kind, found in latest.items() if kind and _kind_by_id(_id_cell(found, row)) == kind)
        if under and under.kind and _kind_by_id(_id_cell(under, row)) == under.kind:
            parent: Table | None = under
        else:
            parent = next(own, under)
        if parent and parent.kind:
            self.records.append(self._record(span, parent, parent.kind, row))
        elif _kind_by_id(row[0]):
            fault = "it is under no table header, which needs a `| --- |` line below it"
            self.records.append(Record(self.path, span, None, _by_position(row), fault=fault))

    def _record(self, span: range, parent: Table, kind: RowKind, row: list[str]) -> Record:
        record = Record(self.path, span, parent, dict(zip(parent.labels, row, strict=False)))
        counts = f"it has {len(row)} cells and its header has {len(parent.labels)}"
        if any(row[len(parent.labels) :]):
            record.cells, record.fault = _by_position(row), f"{counts}; write a pipe within a cell as `\\|`"
            return record
        short = len(row) < len(parent.labels)
        if short and _has_slipped(kind, record.cells):
            record.cells, record.fault = _by_position(row), counts
            return record
        try:
            record.value = cells.read(kind, record.cells, self.path == ARCHIVE, span.start + 1)
            if self._lean:
                record.cells.clear()
        except cells.Unreadable as error:
            record.fault, record.faulty = f"{error} ({counts})" if short else str(error), error.columns
        return record

    def _leave_foreign_tables(self) -> None:
        """Above our marker, a table with our column names but none of our rows is someone else's."""
        marker = min(self.markers, default=len(self.page.lines))
        rows = [record for record in self.records if record.table and record.table.header < marker]
        ours = {row.table for row in rows if row.value or any(map(_kind_by_id, row.cells.values()))}
        if foreign := {row.table for row in rows} - ours:
            self.tables = [table for table in self.tables if table not in foreign]
            self.records = [record for record in self.records if record.table not in foreign]

    def _read_rules(self) -> None:
        starts = [section.heading.span.start for section in self.sections]
        for span, paragraph, source in self.page.items():
            section = self.sections[position - 1] if (position := bisect(starts, span.start)) else None
            if section and section.kind == "rules" and span.start < section.stop:
                record = Record(self.path, span, None, {"text": source})
                record.value = cells.read("rules", record.cells, self.path == ARCHIVE, span.start + 1)
                section.rules.append(record)
                self.records.append(record)
                self._owned.update(paragraph)


def named_ids(record: Record) -> set[str]:
    """The IDs in a row that cannot be read, wherever its cells have slipped to."""
    found = [cell for column, cell in record.cells.items() if column in ("id", "0") or _kind_by_id(cell)]
    return {ids.canonical(cell.strip("*_`")) for cell in found if cell}


def _lacking(kind: RowKind, keys: list[str] | list[str | None]) -> str | None:
    """The first column without which a table is not one of this kind."""
    missing = (choice[0] for choice in _NEEDED[kind] if not set(choice) & set(keys))
    return next((words.HEADERS.write(key, "en") for key in missing), None)


def _has_slipped(kind: RowKind, row: Cells) -> bool:
    """Whether a short row lacks a cell in its middle, so that its last keyword stands too far left."""
    column, vocabulary = (
        ("status", words.STATUSES) if kind == "observations" else ("reflection", words.REFLECTIONS)
    )
    return column not in row or (not row[column] and any(map(vocabulary.read, row.values())))


def _kind_by_id(cell: str) -> RowKind | None:
    match = _OUR_ID.fullmatch(cell)
    return None if not match else "runs" if match[1] in "Rr" else "observations"


def _id_cell(parent: Table, row: list[str]) -> str:
    return next((cell for key, cell in zip(parent.labels, row, strict=False) if key == "id"), row[0])


def _by_position(row: list[str]) -> Cells:
    return {str(position): cell for position, cell in enumerate(row)}
