"""Making room in a full ledger: which rows go to the shelf, and in what order."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Container, Iterator
from enum import IntEnum

from skillsmith.findings import Unusable
from skillsmith.frozen import Frozen
from skillsmith.logs import ids
from skillsmith.logs.ledger import shelf
from skillsmith.logs.ledger.limit import Size
from skillsmith.logs.ledger.sheet import Record, Sheet
from skillsmith.logs.lines import Edits
from skillsmith.logs.rows import Observation, Run
from skillsmith.rules import triage
from skillsmith.snapshot import ARCHIVE, CASES, LEDGER, SHELF, Snapshot
from skillsmith.store.baseline import Baseline

KEPT_RUNS = 12
ROOMY = 0.25
"""Settled rows go until the ledger is no fuller than this."""
USABLE = 0.5
"""Open rows go only where the ledger would stay past its limit, and then until it is this full."""


class Worth(IntEnum):
    """How much a row is worth keeping in the ledger. The lowest is shelved first."""

    RUN = 0
    CLOSED_YELLOW = 1
    CLOSED_RED = 2
    OPEN_YELLOW = 3
    REPEATED = 4
    OPEN_RED = 5


class Shelving(Frozen):
    logs: Snapshot
    """The files that change."""
    rows: int
    open: int
    """How many of those are open observations."""


def shelve(baseline: Baseline) -> Shelving:
    """Move whole lines, byte for byte. It works on a ledger that is too large to open."""
    logs = baseline.logs
    sheets = [Sheet(name, logs.text(name), lean=True) for name in (ARCHIVE, LEDGER)]
    if too_new := [finding for sheet in sheets for finding in sheet.too_new]:
        raise Unusable(*too_new)
    lines = {sheet.path: sheet.page.lines for sheet in sheets}
    size, goal = Size.of_logs(logs), ROOMY
    going: dict[str, list[Record]] = defaultdict(list)
    count = still_open = 0
    for worth, records in _least_first(sheets, baseline):
        if worth >= Worth.OPEN_YELLOW and not still_open:
            goal = USABLE if size.fullness > 1 else 1
        if size.fullness <= goal:
            break
        count, still_open = count + 1, still_open + (worth >= Worth.OPEN_YELLOW)
        for record in records:
            going[record.path].append(record)
            size -= Size.of(lines[record.path][record.span.start].encode())
    changed: dict[str, str | bytes] = {}
    shelved = logs.read(SHELF) if SHELF in logs else b""
    for sheet in (sheet for sheet in sheets if going[sheet.path]):
        edits = Edits(sheet.page)
        edits.delete(record.span.start for record in going[sheet.path])
        changed[sheet.path] = edits.text()
        changed[SHELF] = shelved = shelf.extended(shelved, shelf.block(sheet, going[sheet.path]))
    return Shelving(Snapshot.of(changed), count, still_open)


def _least_first(sheets: list[Sheet], baseline: Baseline) -> Iterator[tuple[Worth, list[Record]]]:
    """The rows that may go, each with all of its lines. Among equals the oldest is first."""
    records: dict[str, list[Record]] = defaultdict(list)
    rows: list[Run | Observation] = []
    for record in (record for sheet in sheets for record in sheet.records):
        if isinstance(record.value, Run | Observation):
            records[record.value.id].append(record)
            rows.append(record.value)
    rows.sort(key=lambda row: (row.date or datetime.date.min, ids.parts(row.id)[1]))
    observations = triage.as_proven([row for row in rows if isinstance(row, Observation)], baseline.closed)
    repeated = {id for row in observations if row.is_open and row.same_as for id in (row.id, row.same_as)}
    worth = {row.id: Worth.RUN for row in rows}
    for row in observations:
        worth[row.id] = max(worth[row.id], _worth(row, repeated))
    needed = _needed(rows, baseline)
    return ((worth[id], records[id]) for id in sorted(worth, key=worth.__getitem__) if id not in needed)


def _worth(row: Observation, repeated: Container[str]) -> Worth:
    if row.is_open and row.signal == "red":
        return Worth.OPEN_RED
    if row.id in repeated:
        return Worth.REPEATED
    if row.is_open:
        return Worth.OPEN_YELLOW
    return Worth.CLOSED_RED if row.signal == "red" else Worth.CLOSED_YELLOW


def _needed(rows: list[Run | Observation], baseline: Baseline) -> set[str]:
    """The last runs, what a seal or a case names, and the highest IDs, from which new ones count on."""
    numbered = sorted((row.id for row in rows), key=lambda id: ids.parts(id)[1])
    highest = {id[0]: id for id in numbered}.values()
    last_runs = [row.id for row in rows if isinstance(row, Run)][-KEPT_RUNS:]
    named = {ids.parts(id)[:2] for id in ids.mentioned(baseline.files.text(CASES).upper())}
    return {*highest, *last_runs, *baseline.closed, *(id for id in numbered if ids.parts(id)[:2] in named)}
