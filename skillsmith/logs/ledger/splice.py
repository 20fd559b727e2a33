"""Writing rows into the ledger and its archive, and leaving every other byte as it is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import field

from skillsmith.findings import Finding, Unusable
from skillsmith.frozen import Frozen
from skillsmith.logs import table
from skillsmith.logs.ledger import words
from skillsmith.logs.ledger.cells import Cells
from skillsmith.logs.ledger.sheet import Record, Sheet, Table
from skillsmith.logs.ledger.words import RowKind
from skillsmith.logs.lines import Edits
from skillsmith.logs.rows import Language
from skillsmith.snapshot import ARCHIVE

KINDS: tuple[RowKind, ...] = ("runs", "observations", "rules")


class Put(Frozen):
    """Make `cells` the one state of a row, in the file at `path`."""

    kind: RowKind
    path: str
    cells: Cells
    replaces: tuple[Record, ...] = ()
    """The lines that hold the row now. The first is changed in place if it is in that file."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The headers of its extra columns."""
    above: Record | None = None
    """For a row that is new to the file, its place. Without one it goes last."""


def splice(sheets: Iterable[Sheet], puts: Iterable[Put], language: Language) -> dict[str, str]:
    """Each file's new text."""
    editors = {sheet.path: _SheetEdit(sheet, language) for sheet in sheets}
    if too_new := [finding for editor in editors.values() for finding in editor.sheet.too_new]:
        raise Unusable(*too_new)
    arriving: dict[str, list[tuple[Put, list[str]]]] = {path: [] for path in editors}
    for put in puts:
        stale = list(put.replaces)
        if stale and stale[0].path == put.path and stale[0].value:
            editors[put.path].update(stale.pop(0), put)
        elif put.above:
            editors[put.path].insert(put.above.span.start, put.above.table, put)
        else:
            arriving[put.path].append((put, editors[stale[0].path].own_lines(stale[0], put) if stale else []))
        for record in stale:
            editors[record.path].edits.delete(record.span)
    return {path: editor.appended(arriving[path]) for path, editor in editors.items()}


def with_sections(sheet: Sheet, kinds: Iterable[RowKind], language: Language, mark: bool = False) -> str:
    """The text with those of these sections that it lacks. An empty file gets the whole form.

    A journal that is marked as ours gets a last heading too, so that what its author appends is not a rule.
    """
    edits, end = Edits(sheet.page), len(sheet.page.lines)
    is_journal = False
    if not sheet.page.end_before(end):
        title = words.TITLES.write("archive" if sheet.path == ARCHIVE else "ledger", language)
        edits.insert(end, [f"# {title}", words.MARKER])
        kinds = KINDS
    elif mark and not sheet.markers:
        edits.insert_block(end, [words.MARKER])
        is_journal = not sheet.tables
    for kind in _lacking(sheet, kinds):
        columns = [words.HEADERS.write(column, language) for column in words.COLUMNS.get(kind, ())]
        header = [table.join(columns), table.join(["---"] * len(columns))] if columns else []
        if sheet.markers and (section := sheet.last_section(kind)):
            edits.insert_block(sheet.page.end_before(section.stop), header)
        else:
            edits.insert_block(end, [f"## {words.SECTIONS.write(kind, language)}", *header])
    if is_journal:
        edits.insert_block(end, [f"## {words.TITLES.write('journal', language)}"])
    return edits.text()


def _lacking(sheet: Sheet, kinds: Iterable[RowKind]) -> list[RowKind]:
    wanted = set(kinds)
    present = {table.kind for table in sheet.tables} | ({"rules"} if sheet.last_section("rules") else set())
    return [kind for kind in KINDS if kind in wanted and kind not in present]


class _SheetEdit:
    def __init__(self, sheet: Sheet, language: Language) -> None:
        self.sheet = sheet
        self.language: Language = language
        self.edits = Edits(sheet.page)
        self._columns = {table: list(table.labels) for table in sheet.tables}

    def update(self, record: Record, put: Put) -> None:
        changed = {column: cell for column, cell in put.cells.items() if cell != record.cells.get(column, "")}
        start = record.span.start
        if changed and record.table:
            columns = self._widened(record.table, changed, put.labels)
            at = {columns.index(column): cell for column, cell in changed.items()}
            self.edits.change(start, table.with_cells(self.edits.line(start), at))
        elif changed:
            self.edits.delete(record.span)
            self.insert(start, None, put)

    def insert(self, before: int, parent: Table | None, put: Put) -> None:
        if parent:
            columns = self._widened(parent, put.cells, put.labels)
            self.edits.insert(before, [table.join(put.cells.get(column, "") for column in columns)])
        else:
            self.edits.insert(before, [f"- {put.cells['text']}"])

    def own_lines(self, record: Record, put: Put) -> list[str]:
        """A rule's lines, which move with it: it may have a paragraph or a list under it."""
        if put.kind != "rules" or record.cells != put.cells:
            return []
        lines = [self.sheet.page.lines[index] for index in record.span]
        indent = " " * (len(lines[0]) - len(lines[0].lstrip(" ")))
        return [line.removeprefix(indent) for line in lines]

    def appended(self, arriving: list[tuple[Put, list[str]]]) -> str:
        """The text after all edits so far, with these rows at the end of their sections."""
        if lacking := _lacking(self.sheet, (put.kind for put, _ in arriving)):
            edited = Sheet(self.sheet.path, self.edits.text())
            complete = Sheet(edited.path, with_sections(edited, lacking, self.language))
            return _SheetEdit(complete, self.language)._append(arriving)
        return self._append(arriving)

    def _append(self, arriving: list[tuple[Put, list[str]]]) -> str:
        last_tables = {kind: self.sheet.last_table(kind) for kind in KINDS}
        for put, _ in arriving:
            if parent := last_tables[put.kind]:
                self.insert(parent.end, parent, put)
            elif put.kind != "rules":
                raise self._hidden(put.kind)
        if rules := [(put, lines) for put, lines in arriving if put.kind == "rules"]:
            self._append_rules(rules)
        return self.edits.text()

    def _append_rules(self, rules: list[tuple[Put, list[str]]]) -> None:
        if not (section := self.sheet.last_section("rules")):
            raise self._hidden("rules")
        page, last = self.sheet.page, section.rules[-1].span if section.rules else None
        sign = page.lines[last.start].lstrip()[0] if last else "-"
        bullet = sign if sign in "-+*" else "-"
        lines = [line for put, own in rules for line in own or [f"{bullet} {put.cells['text']}"]]
        end = page.end_before(section.stop)
        if last or end == section.heading.span.stop:
            self.edits.insert(last.stop if last else end, lines)
        else:
            self.edits.insert_block(end, lines)

    def _widened(self, parent: Table, cells: Cells, labels: Mapping[str, str]) -> list[str]:
        """The table's columns, after adding at its right those that the cells need. Old rows stay short."""
        columns = self._columns[parent]
        for column, cell in cells.items():
            if cell and column not in columns:
                label = labels[column] if column[0] == "+" else words.HEADERS.write(column, self.language)
                for index, text in ((parent.header, label), (parent.header + 1, "---")):
                    self.edits.change(index, table.with_cells(self.edits.line(index), {len(columns): text}))
                columns.append(column)
        return columns

    def _hidden(self, kind: RowKind) -> Unusable:
        message = f"there is no place for {kind}: the end of the file is inside a block that is never closed"
        hint = "close the last code fence or HTML block"
        return Unusable(Finding("ledger/unreadable", message, path=self.sheet.path, hint=hint))
