"""A text file as lines, and the merge that goes by lines alone. That is the one for code and data."""

from __future__ import annotations

from collections.abc import Sequence

from skillsmith.frozen import Frozen
from skillsmith.rules.merge.alignment import Change, regions, trimmed
from skillsmith.rules.merge.conflicts import DIVIDER, OURS, THEIRS
from skillsmith.snapshot import Snapshot

MAX_TEXT_BYTES = 4 * 2**20
"""A larger file is merged as a binary one is: whole."""


class Text(Frozen):
    """Lines without their ends, and what it takes to write them as the file had them."""

    lines: list[str]
    newline: str = "\n"
    bom: str = ""
    ends_line: bool = True

    @classmethod
    def of(cls, files: Snapshot, path: str) -> Text | None:
        """None for a link, a binary file or a very large one. Bytes that are not UTF-8 stay as they are."""
        data = files.read(path)
        if files.modes[path] == "link" or b"\0" in data or len(data) > MAX_TEXT_BYTES:
            return None
        return cls.parse(data.decode(errors="surrogateescape"))

    @classmethod
    def parse(cls, text: str) -> Text:
        *lines, last = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
        newline = "\r\n" if 2 * text.count("\r\n") > len(lines) else "\n"
        return cls([*lines, last] if last else lines, newline, "\ufeff" * text.startswith("\ufeff"), not last)

    def written(self, lines: Sequence[str]) -> bytes:
        """Other lines, in this file's form."""
        end = self.newline if lines and (self.ends_line or lines[-1] == THEIRS) else ""
        return (self.bom + self.newline.join(lines) + end).encode(errors="surrogateescape")


def merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """As git does it: changes that overlap or touch are a conflict, unless they are the same."""
    merged: list[str] = []
    done = 0
    for region in regions(base, ours, theirs):
        old, mine, new = base[region.base], ours[region.ours], theirs[region.theirs]
        merged += theirs[done : region.theirs.start]
        merged += new if mine in (old, new) else mine if new == old else conflict(mine, new)
        done = region.theirs.stop
    return [*merged, *theirs[done:]]


def conflict(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Both versions between git's markers, with the lines that they share at either end outside."""
    start, stop, _, their_stop = trimmed(Change(0, len(ours), 0, len(theirs)), ours, theirs)
    return [*ours[:start], OURS, *ours[start:stop], DIVIDER, *theirs[start:their_stop], THEIRS, *ours[stop:]]
