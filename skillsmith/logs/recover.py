"""Putting back what the logs have lost, while keeping all that they have gained."""

from __future__ import annotations

from bisect import bisect_left
from itertools import pairwise

from skillsmith.logs import losses, sameness
from skillsmith.logs.changelog import Changelog, Stanza, entry_lines
from skillsmith.logs.ledger import Ledger, fold, marks, shelf, splice
from skillsmith.logs.ledger.sheet import Record, Sheet, named_ids
from skillsmith.logs.ledger.splice import Put
from skillsmith.logs.lines import Edits, Page, Passage
from skillsmith.logs.rows import Observation, Rule
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER, SHELF, Snapshot

_PASSES = 3
"""Recovery is repeated: text that is put back can close a stray code fence, and so hide rows."""


def recovered(current: Snapshot, earlier: Snapshot) -> dict[str, str]:
    """The new text of each log that lacks something which `earlier` had."""
    if SHELF in earlier and SHELF not in current:
        shelved = {SHELF: earlier.text(SHELF)}
        return shelved | recovered(current.replacing(shelved), earlier)
    earlier = shelf.less_shelved(earlier, current)
    parsed = (LEDGER, ARCHIVE, CHANGELOG)
    texts = {
        path: current.text(path) if current.text(path).strip() else earlier.text(path) for path in parsed
    }
    ledger, old_ledger = Ledger.of_any_size(current.replacing(texts)), Ledger.of_any_size(earlier)
    is_same = (ledger.text, ledger.archive) == (old_ledger.text, old_ledger.archive)
    for _ in range(0 if is_same else _PASSES):
        with_rows = _with_unreadable_rows(_with_rows(ledger, old_ledger), old_ledger)
        if (ledger := _with_ledger_text(with_rows, old_ledger)) == with_rows:
            break
    changelog, old_changelog = Changelog(texts[CHANGELOG]), Changelog.of(earlier)
    if changelog != old_changelog:
        changelog = _with_changelog_text(_with_entries(changelog, old_changelog), old_changelog)
    texts = {LEDGER: ledger.text, ARCHIVE: ledger.archive, CHANGELOG: changelog.text}
    if lost := losses.lost_from_shelf(old_ledger, ledger):
        texts[SHELF] = shelf.extended(ledger.shelved, b"".join(lines for _, lines in lost)).decode()
    return {path: text for path, text in texts.items() if text.strip() and text != current.text(path)}


def _with_rows(ledger: Ledger, earlier: Ledger) -> Ledger:
    broken: dict[str, list[Record]] = {}
    known = [record.cells for record in losses.records(earlier) if not record.value]
    for record in losses.records(ledger):
        if not record.value and record.cells not in known:
            for id in named_ids(record):
                broken.setdefault(id, []).append(record)
    lost = losses.lost_rows(earlier, ledger)
    places = _places(ledger, earlier) if lost else {}
    puts = []
    for loss in lost:
        old, new = loss.old, loss.new
        if new:
            fixed = {column: old.cells[column] for column in loss.columns if column in fold.FIXED[old.kind]}
            put_back = {column: old.cells.get(column, "") for column in loss.columns if column[0] == "+"}
            if "signal" in loss.columns:
                put_back["signal"] = old.cells.get("signal") or "🔴"
            cells = fold.combined(new, old) | fixed | put_back | _state(old, new)
            puts.append(Put(old.kind, new.records[0].path, cells, new.records, old.labels | new.labels))
        else:
            suspects = [] if isinstance(old.value, Rule) else broken.get(old.value.id, [])
            damaged = tuple(record for record in suspects if losses.mends(old.records[0], record))
            first = old.records[0]
            puts.append(Put(old.kind, first.path, old.cells, damaged, old.labels, places.get(first)))
    return ledger.spliced(puts)


def _places(ledger: Ledger, earlier: Ledger) -> dict[Record, Record]:
    """For each earlier row, the row of today that it stood above."""
    places = {}
    for path, sheet in ledger.sheets.items():
        present = {fold.name(record.value): record for record in reversed(sheet.records) if record.value}
        below: dict[str, Record] = {}
        for record in reversed(earlier.sheets[path].records):
            if record.value:
                name = fold.name(record.value)
                if place := present.get(name) or below.get(name[0]):
                    places[record] = below[name[0]] = place
    return places


def _state(old: fold.Folded, new: fold.Folded) -> dict[str, str]:
    """Where a row has fallen back to an earlier state, the status and review date that it had reached."""
    was, now = old.value, new.value
    if not (isinstance(was, Observation) and isinstance(now, Observation)):
        return {}
    if not (marks.missing(was.marks, now.marks) and fold.is_ahead(was, now)):
        return {}
    return {column: old.cells[column] for column in ("status", "review_by") if column in old.cells}


def _with_unreadable_rows(ledger: Ledger, earlier: Ledger) -> Ledger:
    """Put back lost rows that can't be read, byte for byte.

    Each goes under a copy of its header, unless the table still has that header.
    """
    lost = losses.lost_unreadable_rows(earlier, ledger)
    texts = {}
    for path, sheet in ledger.sheets.items():
        edits, lines = Edits(sheet.page), earlier.sheets[path].page.lines
        for record in (record for record in lost if record.path == path):
            old = record.table
            parent = sheet.last_table(old.kind) if old and old.kind else None
            if old and parent and list(parent.labels) == list(old.labels):
                edits.insert(parent.end, [lines[record.span.start]])
            else:
                header = lines[old.header : old.header + 2] if old else []
                edits.insert_block(len(sheet.page.lines), [*header, lines[record.span.start]])
        texts[path] = edits.text()
    return Ledger(texts[LEDGER], texts[ARCHIVE], ledger.shelved) if lost else ledger


def _with_ledger_text(ledger: Ledger, earlier: Ledger) -> Ledger:
    texts = {}
    for path, lost in losses.lost_ledger_text(earlier, ledger).items():
        sheet, old = ledger.sheets[path], earlier.sheets[path]
        text = _with_passages(sheet.page, sheet.passages, old.page, old.passages, lost)
        if lost and old.markers and not sheet.markers:
            text = splice.with_sections(Sheet(path, text), (), ledger.language, mark=True)
        texts[path] = text
    return Ledger(texts[LEDGER], texts[ARCHIVE], ledger.shelved)


def _with_changelog_text(changelog: Changelog, earlier: Changelog) -> Changelog:
    lost = losses.lost_changelog_text(earlier, changelog)
    return Changelog(_with_passages(changelog.page, changelog.passages, earlier.page, earlier.passages, lost))


def _with_passages(
    page: Page, passages: list[Passage], old_page: Page, old_passages: list[Passage], lost: list[Passage]
) -> str:
    """Each run of lost text goes after the text that it followed, or else above the next heading."""
    edits = Edits(page)
    ends = {passage.words: passage.span.stop for passage in passages}
    previous = {this.span.start: last for last, this in pairwise(old_passages)}
    headings = {sameness.wording(heading.title): heading.span.start for heading in reversed(page.headings)}
    starts = [heading.span.start for heading in old_page.headings]
    places = [len(page.lines)]  # for each old heading, where it or the next that survives stands now
    for heading in reversed(old_page.headings):
        places.append(headings.get(sameness.wording(heading.title), places[-1]))
    places.reverse()
    for span in _spans(old_page, lost):
        lines = old_page.lines[span.start : span.stop]
        before = previous.get(span.start)
        first, following = bisect_left(starts, span.start), bisect_left(starts, span.stop)
        if (
            before
            and before.words in ends
            and old_page.end_before(span.start) == before.span.stop
            and first == following
        ):
            insert = (
                edits.insert
                if before.span.stop == span.start and before.lines[1:] == ()
                else edits.insert_block
            )
            insert(ends[before.words], lines)
        elif not old_page.end_before(span.start):
            edits.insert_block(0, lines)
        else:
            edits.insert_block(places[following], lines)
    return edits.text()


def _spans(page: Page, passages: list[Passage]) -> list[range]:
    """The passages' lines, joined where nothing but blank lines lies between."""
    spans: list[range] = []
    for passage in passages:
        if spans and page.end_before(passage.span.start) <= spans[-1].stop:
            spans[-1] = range(spans[-1].start, passage.span.stop)
        else:
            spans.append(passage.span)
    return spans


def _with_entries(changelog: Changelog, earlier: Changelog) -> Changelog:
    """A reworded entry is written again in its place. A lost one goes above the next older one."""
    lost = {loss.old: loss.new for loss in losses.lost_entries(earlier, changelog)}
    counterparts, page = losses.entry_counterparts(earlier, changelog), changelog.page
    reworded = set(lost.values())
    shared = {index for stanza in changelog.stanzas if stanza not in reworded for index in stanza.indexes}
    edits = Edits(page)
    last = changelog.stanzas[-1].indexes[-1] if changelog.stanzas else None
    below = (heading.span.start for heading in page.headings if last and heading.span.start > last)
    at = changelog.top if last is None else next(below, len(page.lines))
    arriving = []
    for old in reversed(earlier.stanzas):
        new = next(iter(counterparts[old]), None)
        at = new.indexes[0] if new else at
        if old in lost:
            arriving.append((at, _entry(old, new, earlier.page)))
            own = [index for index in new.indexes if index not in shared] if new else []
            edits.delete(
                [
                    *own,
                    *(index + 1 for index in own if index + 1 < len(page.lines) and page.is_blank(index + 1)),
                ]
            )
    for at, lines in reversed(arriving):
        edits.insert_block(at, lines)
    return Changelog(edits.text())


def _entry(old: Stanza, new: Stanza | None, page: Page) -> list[str]:
    """The old entry's lines, with any redaction and any note of its own that `new` has."""
    was, now = [part.text for part in old.bullets], [part.text for part in new.bullets] if new else []
    bullets = [next((text for text in now if sameness.kept(bullet, text)), bullet) for bullet in was]
    labels = {bullet.partition(":")[0] for bullet in bullets}
    bullets += [text for text in now[1:] if text.partition(":")[0] not in labels]
    title, kind = (part.source if part else "" for part in (old.title, old.kind))
    seal = [] if old.seal_at is None else [page.lines[old.seal_at]]
    return [*entry_lines(old.tag, title, kind, bullets), *seal]
