"""What an earlier state of the logs had that a later one has lost or reworded.

The history guard reports these losses, and `recover` puts them back.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from skillsmith.frozen import Frozen
from skillsmith.logs import ids, inline, sameness
from skillsmith.logs.changelog import Changelog, Stanza
from skillsmith.logs.ledger import Ledger, cells, fold, marks, shelf, words
from skillsmith.logs.ledger.fold import Folded
from skillsmith.logs.ledger.sheet import Record
from skillsmith.logs.lines import Passage
from skillsmith.logs.rows import PENDING, Observation, Rule, Run
from skillsmith.snapshot import ARCHIVE

_DURATION = re.compile(r"[0-9.]+ ?m?s\b")
_MAX_KEYWORD_WORDS = 4
"""A faulty cell that is longer holds prose in the wrong column, which mending must keep."""


class RowLoss(Frozen):
    old: Folded
    new: Folded | None = None
    """What the row was changed into, or None where it is gone."""
    columns: tuple[str, ...] = ()


class EntryLoss(Frozen):
    old: Stanza
    new: Stanza | None = None


def lost_rows(before: Ledger, after: Ledger) -> list[RowLoss]:
    """The rows and rules that are gone, or changed in a way that no operation changes them."""
    spare: defaultdict[object, list[Folded]] = defaultdict(list)
    for row in after.folded:
        spare[_family(row)].append(row)
    names = {fold.name(row.value) for row in after.folded}
    redacted = [row for row in after.folded if row.kind == "rules" and sameness.REDACTED in _text(row)]
    missing, matched = [], set()
    for old in before.folded:
        # A row may take a new tail only where another row holds on to its ID.
        counterparts = spare[_family(old)] if fold.name(old.value) in names else []
        counterparts = sorted(
            counterparts or redacted * (old.kind == "rules"), key=lambda new: _renamed(old, new)
        )
        if counterpart := next((new for new in counterparts if not _changed(old, new)), None):
            matched.add(counterpart)
        else:
            missing.append(old)
    losses = []
    for old in _not_shelved(missing, after):
        namesakes = (new for new in spare[_family(old)] if new not in matched and not _renamed(old, new))
        new = next((new for new in namesakes if _is_rewording(old, new)), None)
        losses.append(RowLoss(old, new, _changed(old, new)) if new else RowLoss(old))
        matched.update([new] if new else [])
    return losses


def lost_unreadable_rows(before: Ledger, after: Ledger) -> list[Record]:
    """The rows that could not be read, and are now neither there nor mended."""
    if not (broken := [record for record in records(before) if not record.value]):
        return []
    now = {_row_words(record): record for record in records(after)}
    sound = {_row_words(record) for record in records(before) if record.value}
    fresh = [record for text, record in now.items() if text not in sound]
    return [old for old in broken if _row_words(old) not in now and not any(mends(new, old) for new in fresh)]


def mends(new: Record, broken: Record) -> bool:
    """Whether `new` has all the words of an unreadable row, but for its faults and what may move on."""
    text, now = _row_words(new), [inline.unescape(cell) for cell in new.cells.values()]

    def accounted_for(column: str, cell: str) -> bool:
        said = sameness.wording(inline.unescape(cell))
        at_fault = column in broken.faulty and len(said.split()) <= _MAX_KEYWORD_WORDS
        may_change = column == "review_by" or _may_move_on(said) or (column.isdigit() and _is_date(said))
        return at_fault or may_change or said in text or any(sameness.kept(said, other) for other in now)

    return all(accounted_for(column, cell) for column, cell in broken.cells.items())


def lost_passages(
    before: Iterable[Passage], after: Iterable[Passage], also: Iterable[str] = ()
) -> list[Passage]:
    """The free text that is gone or reworded. It may move, grow, be wrapped anew, or be among `also`."""
    spare: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in after:
        spare[passage.words].append(passage)
    missing = []
    for passage in before:
        if spare.get(passage.words):
            spare[passage.words].pop()
        elif not (passage.is_heading and passage.words in spare):
            missing.append(passage)
    fresh = [passage for passages in spare.values() for passage in passages]
    lines = {line for passage in fresh for line in passage.lines} | {sameness.wording(text) for text in also}
    ordered = sorted(passage.words for passage in fresh)
    redacted = [text for text in ordered if sameness.REDACTED in text]

    def is_there(old: Passage) -> bool:
        if old.words in lines or (old.lines and lines.issuperset(old.lines)):
            return True
        at = bisect_left(ordered, old.words)  # where any text that starts with it sorts
        return any(sameness.continued(old.words, new) for new in ordered[at : at + 1] + redacted)

    return [old for old in missing if not is_there(old)]


def lost_ledger_text(before: Ledger, after: Ledger) -> dict[str, list[Passage]]:
    """By file. Text under a rule moves with it, so the ledger and the archive count as one."""
    old, new = (
        [text for sheet in ledger.sheets.values() for text in sheet.passages] for ledger in (before, after)
    )
    became_ours = [rule.text for rule in after.rules] + [_row_words(record) for record in records(after)]
    became_ours += [part.heading.title for sheet in after.sheets.values() for part in sheet.sections]
    became_ours += [
        " | ".join(grid.labels.values()) for sheet in after.sheets.values() for grid in sheet.tables
    ]
    lost = set(map(id, lost_passages(old, new, became_ours)))
    return {
        path: [text for text in sheet.passages if id(text) in lost] for path, sheet in before.sheets.items()
    }


def lost_from_shelf(before: Ledger, after: Ledger) -> list[tuple[str, bytes]]:
    """For each row or passage that has left the shelf and is nowhere else: its name, and its lines."""
    if not (lines := shelf.without(before.shelved, after.shelved)):
        return []
    gone, come = Ledger.from_shelf(lines), Ledger.from_shelf(shelf.without(after.shelved, before.shelved))
    sheet = gone.sheets[ARCHIVE]
    elsewhere = [text for ledger in (after, come) for one in ledger.sheets.values() for text in one.passages]
    rows = [loss.old for loss in lost_rows(gone, after)]
    texts = lost_passages(sheet.passages, elsewhere, also=[rule.text for rule in after.rules])
    return [
        *((fold.name(row.value)[1], shelf.block(sheet, row.records)) for row in rows),
        *(
            (text.words, "".join(["\n", *(sheet.page.lines[at] for at in text.span)]).encode())
            for text in texts
        ),
    ]


def lost_changelog_text(before: Changelog, after: Changelog) -> list[Passage]:
    old, new = (
        Counter(
            part.text
            for stanza in log.stanzas
            for part in (stanza.title, stanza.kind, *stanza.bullets)
            if part
        )
        for log in (before, after)
    )
    return lost_passages(before.passages, after.passages, also=new - old)


def lost_entries(before: Changelog, after: Changelog) -> list[EntryLoss]:
    counterparts = entry_counterparts(before, after)
    return [
        EntryLoss(old, next(iter(counterparts[old]), None))
        for old in before.stanzas
        if not any(_entry_kept(old, new) for new in counterparts[old])
    ]


def entry_counterparts(before: Changelog, after: Changelog) -> dict[Stanza, list[Stanza]]:
    """For each earlier entry, the later ones with its tag or, where it has none, its seal or message."""
    found: defaultdict[object, list[Stanza]] = defaultdict(list)
    for stanza in after.stanzas:
        for key in (stanza.tag, stanza.seal, _message(stanza)):
            found[key].append(stanza)
    return {old: found[old.tag or old.seal or _message(old)] for old in before.stanzas}


def records(ledger: Ledger) -> Iterator[Record]:
    return (record for sheet in ledger.sheets.values() for record in sheet.records)


def _not_shelved(missing: list[Folded], ledger: Ledger) -> list[Folded]:
    """The missing rows that are not on the shelf either, in the same state or a later one."""
    if not (missing and ledger.shelved):
        return missing
    shelved: defaultdict[object, list[Folded]] = defaultdict(list)
    for row in ledger.on_shelf(old.value.id for old in missing if not isinstance(old.value, Rule)):
        shelved[_family(row)].append(row)
    return [old for old in missing if all(_changed(old, new) for new in shelved[_family(old)])]


def _entry_kept(old: Stanza, new: Stanza) -> bool:
    if (old.seal and old.seal != new.seal) or (old.seal_at is not None and new.seal_at is None):
        return False
    if old.date and (old.date != new.date or not _part_kept(old.version, new.version)):
        return False
    bullets = all(any(sameness.kept(was.text, now.text) for now in new.bullets) for was in old.bullets)
    return bullets and _part_kept(old.kind.text if old.kind else "", new.kind.text if new.kind else "")


def _part_kept(old: str, new: str) -> bool:
    return not old or sameness.kept(old, new)


def _message(stanza: Stanza) -> tuple[str, ...]:
    return tuple(sameness.wording(part.text) for part in stanza.bullets[:1])


def _family(row: Folded) -> object:
    """A row's name without its ID's tail, which `tidy` may change."""
    kind, name = fold.name(row.value)
    if kind == "rules":
        return kind, name
    letter, number, _ = ids.parts(name)
    return kind, (letter, number) if number else name.split("-")[0]


def _renamed(old: Folded, new: Folded) -> bool:
    return fold.name(old.value) != fold.name(new.value)


def _text(row: Folded) -> str:
    return fold.fixed(row.value, fold.FIXED[row.kind][0])


def _changed(old: Folded, new: Folded) -> tuple[str, ...]:
    """The columns in which `new` is not a later state of `old`."""
    if old.cells == new.cells:
        return ()
    was, now = old.value, new.value
    kept = {
        column: _part_kept(fold.fixed(was, column), fold.fixed(now, column))
        for column in fold.FIXED[old.kind]
    }
    for column, cell in old.cells.items():
        if column[0] == "+" and cell:
            kept[column] = sameness.among(inline.unescape(cell), inline.unescape(new.cells.get(column, "")))
    if isinstance(was, Observation) and isinstance(now, Observation):
        written = [cells.read_cell("signal", row.cells.get("signal", "")) for row in (old, new)]
        kept["signal"] = ["red", "yellow"] not in (written, [was.signal, now.signal])
        kept["action"] = fold.action_kept(was.action, now.action) and not marks.missing(was.marks, now.marks)
    if isinstance(was, Run) and isinstance(now, Run):
        undone = now.reflection == PENDING != was.reflection
        kept["reflection"] = not undone and set(fold.reflected(was)) <= set(fold.reflected(now))
    return tuple(column for column, held in kept.items() if not held)


def _is_rewording(old: Folded, new: Folded) -> bool:
    """Whether `new` is `old` edited, and not another row that got its ID after the ledger was reset."""
    differing = set(_changed(old, new)) & set(fold.FIXED[old.kind])
    was, now = old.value, new.value
    if isinstance(was, Run) and isinstance(now, Run):
        only_slower = differing == {"result"} and _DURATION.sub("", was.result) == _DURATION.sub(
            "", now.result
        )
        return len(differing) <= 1 and not only_slower
    if "text" not in differing or not (isinstance(was, Observation) and isinstance(now, Observation)):
        return len(differing - {"category"}) <= 1
    if differing != {"text"}:
        return False
    return bool(was.evidence) or SequenceMatcher(None, was.text[:500], now.text[:500]).ratio() > 0.75


def _row_words(record: Record) -> str:
    return sameness.wording(" | ".join(map(inline.unescape, record.cells.values())).strip(" |"))


def _may_move_on(text: str) -> bool:
    lowest = text == "🟡" or words.SIGNALS.read(text) == "yellow" or words.REFLECTIONS.read(text) == PENDING
    return lowest or words.STATUSES.read(text) is not None


def _is_date(text: str) -> bool:
    return re.fullmatch(r"[0-9]+[-/.][0-9]+[-/.][0-9]+", text) is not None
