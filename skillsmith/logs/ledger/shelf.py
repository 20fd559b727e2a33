"""The shelf: lines that a full ledger has given up, unchanged and each under a copy of its table's header.

It is never parsed as a whole. It is searched line by line, and only what is found is read as rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import chain, groupby, pairwise

from skillsmith.logs import table
from skillsmith.logs.ledger.sheet import Record, Sheet
from skillsmith.snapshot import ARCHIVE, LEDGER, SHELF, Snapshot


def block(sheet: Sheet, records: Iterable[Record]) -> bytes:
    """These rows of a sheet, as they stand on the shelf."""
    lines, chosen = sheet.page.lines, []
    for parent, rows in groupby(sorted(records, key=lambda row: row.span.start), key=lambda row: row.table):
        header = lines[parent.header : parent.header + 2] if parent else []
        chosen += ["", *header, *(lines[index] for row in rows for index in row.span)]
    return b"".join(line.rstrip("\r\n").encode() + b"\n" for line in chosen)


def extended(shelf: bytes, added: bytes) -> bytes:
    """The shelf with those lines that it does not have yet."""
    fresh = without(added, shelf) if shelf else added
    if not fresh:
        return shelf
    return b"".join((shelf, b"\n" * (shelf[-1:] not in b"\n"), fresh)).lstrip(b"\n")


def without(text: bytes, *others: bytes) -> bytes:
    """The lines of a text that none of the others has, under their headers. Empty if there are none."""
    if any(other.startswith(text) for other in others):
        return b""
    own = _only_in(text, *others)
    return (
        _selected(text, own.__contains__)
        if any(line in own for line, frame in _lines(text) if not frame)
        else b""
    )


def naming(shelf: bytes, ids: Iterable[str]) -> bytes:
    """The rows that have one of these IDs in a cell, under their headers."""
    wanted = {id.encode().upper() for id in ids}
    return _selected(
        shelf, lambda line: any(cell.strip(b"*_` \t") in wanted for cell in line.upper().split(b"|"))
    )


def less_shelved(earlier: Snapshot, now: Snapshot) -> Snapshot:
    """Earlier logs without the lines that have gone to the shelf since, which need no closer look."""
    if SHELF not in now:
        return earlier
    live = [now.read(name) for name in (LEDGER, ARCHIVE) if name in now]
    for name in (name for name in (LEDGER, ARCHIVE) if name in earlier):
        if gone := _only_in(earlier.read(name), *live):
            shelved = gone.intersection(_bare(now.read(SHELF)))
            earlier = earlier.replacing({name: _selected(earlier.read(name), shelved.__contains__, False)})
    return earlier


def _only_in(text: bytes, *others: bytes) -> set[bytes]:
    return set(_bare(text)).difference(*map(_bare, others))


def _bare(text: bytes) -> Iterator[bytes]:
    return (line.strip() for line in BytesIO(text))


def _selected(text: bytes, test: Callable[[bytes], bool], answer: bool = True) -> bytes:
    """The lines for which a test gives this answer, and all that frame them."""
    pairs = zip(BytesIO(text), _lines(text), strict=True)
    return b"".join(whole for whole, (line, frame) in pairs if frame or test(line) == answer)


def _lines(text: bytes) -> Iterator[tuple[bytes, bool]]:
    """Each line, and whether it only frames others: a blank, a header, or the dashes under one."""
    marked = ((line, _is_delimiter(line)) for line in chain(_bare(text), [b""]))
    return ((line, not line or dashes or heads) for (line, dashes), (_, heads) in pairwise(marked))


def _is_delimiter(line: bytes) -> bool:
    return not line.lstrip(b"|:- \t") and table.is_delimiter(line.decode())
