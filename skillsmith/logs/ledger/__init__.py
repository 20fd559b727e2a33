"""LEARNINGS.md and its archive, read as one.

`sheet` finds the rows of a file, `cells` reads them, `fold` joins a row's states, and `splice` writes.
`limit` says how large the two may be, and `shelf` holds what did not fit.
"""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import field, replace
from functools import cached_property
from typing import TypeVar

from skillsmith import kinds
from skillsmith.findings import Finding, Unusable
from skillsmith.frozen import Frozen
from skillsmith.logs import ids
from skillsmith.logs.ledger import cells, fold, shelf, splice
from skillsmith.logs.ledger.cells import Row
from skillsmith.logs.ledger.fold import Folded
from skillsmith.logs.ledger.limit import Size
from skillsmith.logs.ledger.sheet import Sheet, named_ids
from skillsmith.logs.ledger.splice import Put
from skillsmith.logs.ledger.words import RowKind
from skillsmith.logs.rows import Language, Observation, Rule, Run
from skillsmith.snapshot import ARCHIVE, LEDGER, SHELF, Snapshot, decode

Numbered = TypeVar("Numbered", Run, Observation)


class Ledger(Frozen):
    text: str
    archive: str = ""
    shelved: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, files: Snapshot) -> Ledger:
        """Raises Unusable, before it parses anything, if the ledger is past its limit."""
        Size.of_logs(files).require_allowed()
        return cls.of_any_size(files)

    @classmethod
    def of_any_size(cls, files: Snapshot) -> Ledger:
        """Without the size limit, for an earlier state, which nobody can tidy."""
        return cls(files.text(LEDGER), files.text(ARCHIVE), files.read(SHELF) if SHELF in files else b"")

    @classmethod
    def from_shelf(cls, lines: bytes) -> Ledger:
        """Some lines of a shelf, read as an archive."""
        return cls("", decode(lines, SHELF))

    def on_shelf(self, ids: Iterable[str]) -> list[Folded]:
        """The shelved rows that have or cite one of these IDs."""
        return Ledger.from_shelf(shelf.naming(self.shelved, ids)).folded

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        return {ARCHIVE: Sheet(ARCHIVE, self.archive), LEDGER: Sheet(LEDGER, self.text)}

    @cached_property
    def folded(self) -> list[Folded]:
        """Every row and rule that reads, with the lines that hold it."""
        return fold.fold(record for sheet in self.sheets.values() for record in sheet.records)

    @cached_property
    def language(self) -> Language:
        return self.sheets[LEDGER].language or self.sheets[ARCHIVE].language or "en"

    @cached_property
    def runs(self) -> list[Run]:
        return sorted((row.value for row in self.folded if isinstance(row.value, Run)), key=_age)

    @cached_property
    def observations(self) -> list[Observation]:
        return sorted((row.value for row in self.folded if isinstance(row.value, Observation)), key=_age)

    @cached_property
    def rules(self) -> list[Rule]:
        return [row.value for row in self.folded if isinstance(row.value, Rule)]

    @cached_property
    def problems(self) -> list[Finding]:
        duplicates = [
            Finding(
                "ledger/duplicate-id",
                f"two different rows have the ID {id}",
                "warning",
                path=row.records[0].path,
                line=row.value.line,
                hint="skillsmith tidy {skill}",
                subject=id,
            )
            for id, row in self._duplicates()
        ]
        size = Size.of(self.text.encode(), self.archive.encode())
        return [*self.sheets[LEDGER].problems, *self.sheets[ARCHIVE].problems, *duplicates, *size.findings]

    @cached_property
    def ids(self) -> set[str]:
        """Every ID in the two files, so that none is given out again. The highest are never shelved."""
        found = ids.mentioned(self.text) | ids.mentioned(self.archive)
        for sheet in self.sheets.values():
            found.update(id for record in sheet.records if not record.value for id in named_ids(record))
        return found | {id for kind, id in self._named if kind != "rules"}

    def observation(self, typed: str) -> Observation:
        return self._find("observation", typed, self.observations)

    def run(self, typed: str) -> Run:
        return self._find("run", typed, self.runs)

    def with_rows(self, *rows: Run | Observation | Rule) -> Ledger:
        """Append each row that has no `line`, and update in place each that has."""
        puts: dict[object, Put] = {}
        for position, row in enumerate(rows):
            if old := self._earlier_state(row):
                puts[old] = self._update(old, row)
            else:
                puts[position] = Put(cells.kind_of(row), _path(row), cells.write(row, self.language))
        return self.spliced(puts.values())

    def joined(self, *others: Ledger) -> Ledger:
        """With the rows of the others. Two states of a row become one, as they do after a merge."""
        arriving = [replace(row.value, line=None) for other in others for row in other.folded]
        rules = {fold.name(row): row for row in arriving if isinstance(row, Rule)}
        both = self.with_rows(*(row for row in arriving if not isinstance(row, Rule)), *rules.values())
        named = (row for name in dict.fromkeys(map(fold.name, arriving)) for row in both._named[name])
        return both.with_rows(*(row.value for row in named if row.records[1:]))

    def with_sections(self, language: Language) -> Ledger:
        """Add the marker and the sections that are lacking, in `language` unless it has ours already."""
        sheet = self.sheets[LEDGER]
        language = self.language if sheet.tables else language
        return replace(self, text=splice.with_sections(sheet, splice.KINDS, language, mark=True))

    def with_distinct_ids(self, tail: Callable[[], str]) -> Ledger:
        """Where different rows share an ID, give each but the first a tail."""
        taken, puts = set(self.ids), []
        for id, row in self._duplicates():
            fresh = ids.with_tail(id, tail())
            while fresh in taken:
                fresh = ids.with_tail(id, ids.parts(fresh)[2] + (tail() or "x"))
            taken.add(fresh)
            puts.append(
                Put(row.kind, row.records[0].path, row.cells | {"id": fresh}, row.records, row.labels)
            )
        return self.spliced(puts)

    def spliced(self, puts: Iterable[Put]) -> Ledger:
        if not (batch := list(puts)):
            return self
        texts = splice.splice(self.sheets.values(), batch, self.language)
        return replace(self, text=texts[LEDGER], archive=texts[ARCHIVE])

    @cached_property
    def _named(self) -> dict[tuple[RowKind, str], list[Folded]]:
        named = defaultdict(list)
        for row in self.folded:
            named[fold.name(row.value)].append(row)
        return dict(named)

    @cached_property
    def _placed(self) -> dict[tuple[RowKind, int | None, bool], Folded]:
        return {(row.kind, row.value.line, row.value.archived): row for row in self.folded}

    def _duplicates(self) -> list[tuple[str, Folded]]:
        return [(id, row) for (_, id), rows in self._named.items() for row in rows[1:]]

    def _earlier_state(self, row: Row) -> Folded | None:
        """The row that this one updates. A rule that is given again is the same rule, retired or not."""
        namesakes = self._named.get(fold.name(row), [])
        if row.line is None:
            return namesakes[0] if namesakes and isinstance(row, Rule) else None
        if namesakes:
            return max(namesakes, key=lambda old: (fold.same_row(old.value, row), old.value.line == row.line))
        if old := self._placed.get((cells.kind_of(row), row.line, row.archived)):
            return old
        raise LookupError(f"{row} is not a row of this ledger")

    def _update(self, old: Folded, row: Row) -> Put:
        changed = cells.rewrite(old.cells, old.value, row, self.language)
        return Put(old.kind, _path(row), changed, old.records, old.labels)

    def _find(self, noun: str, typed: str, rows: list[Numbered]) -> Numbered:
        named = ids.resolve(typed, (row.id for row in rows))
        found = [row for row in rows if row.id in named]
        if len(found) == 1:
            return found[0]
        rule = "ledger/ambiguous-id" if found else "ledger/unknown-id"
        if len(named) > 1:
            message, hint = f"`{typed}` may be {' or '.join(named)}", "give the whole ID, with its tail"
        elif found:
            message, hint = (
                f"{len(found)} different {noun}s have the ID {named[0]}",
                "skillsmith tidy {skill}",
            )
        elif any(fold.name(row.value)[1] == ids.canonical(typed) for row in self.on_shelf([typed])):
            message, hint = f"the {noun} `{typed}` is on the shelf", f"move its line from {SHELF} to {LEDGER}"
        elif any(problem.is_(kinds.Kind.UNREADABLE_ROW) for problem in self.problems):
            message, hint = (
                f"there is no {noun} `{typed}` among the rows that read",
                "skillsmith check {skill}",
            )
        else:
            message, hint = f"there is no {noun} `{typed}`", "skillsmith show {skill}"
        raise Unusable(Finding(rule, message, path=LEDGER, hint=hint, subject=typed))


def _path(row: Row) -> str:
    return ARCHIVE if row.archived else LEDGER


def _age(row: Run | Observation) -> tuple[datetime.date, int]:
    return row.date or datetime.date.min, ids.parts(row.id)[1]
