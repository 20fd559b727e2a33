"""Where each line of the base's prose is in the author's new version: kept, reworded, moved or gone."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process

from skillsmith.rules.merge.alignment import matches

REWORDED = 60
"""How alike, of 100, a line must be to one that stands in its place."""
MOVED = 80
"""How alike it must be to one that stands anywhere else."""
TELLING = 12
"""The fewest letters by which a line can be recognised in another place. A heading needs fewer."""

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_ITEM = re.compile(r"\s*(?:[-+*]\s|\d{1,9}[.)]\s|[|>])")
_DRESS = re.compile(r"^[\s#>+*-]*(?:\d{1,9}[.)]\s)?|[*_`]")


class Place(NamedTuple):
    path: str
    line: int


class Page:
    """A Markdown file's lines. A block is a heading, a fence, or a run of lines up to a blank one."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    @cached_property
    def fenced(self) -> list[bool]:
        """For each gap between lines, from above the first to below the last: whether a fence is open."""
        gaps, opener = [False], ""
        for line in self.lines:
            if fence := _FENCE.match(line):
                closes = opener and fence[1].startswith(opener) and not line[fence.end() :].strip()
                opener = "" if closes else opener or fence[1]
            gaps.append(bool(opener))
        return gaps

    def is_blank(self, index: int) -> bool:
        """Also what lies beyond either end."""
        return not (0 <= index < len(self.lines) and self.lines[index].strip())

    def is_heading(self, index: int) -> bool:
        return not self.is_blank(index) and not self.fenced[index] and bool(_HEADING.match(self.lines[index]))

    def is_boundary(self, gap: int) -> bool:
        """Whether a new block can go above the line `gap` without splitting one."""
        beside = (gap - 1, gap)
        return not self.fenced[gap] and any(self.is_blank(n) or self.is_heading(n) for n in beside)

    def continues(self, index: int) -> bool:
        """Whether a line is only the wrapped rest of the one above."""
        if self.is_boundary(index) or self.fenced[index] or self.fenced[index - 1]:
            return False
        return not (_ITEM.match(self.lines[index]) or _FENCE.match(self.lines[index]))

    def block(self, index: int) -> range:
        return _around(self._blocks, index)

    def unwrapped(self, index: int) -> range:
        """The lines of the paragraph or the list item that a line is part of."""
        return _around(self._paragraphs, index)

    @cached_property
    def _blocks(self) -> list[int]:
        return [0, *(gap for gap in range(1, len(self.lines)) if self.is_boundary(gap)), len(self.lines)]

    @cached_property
    def _paragraphs(self) -> list[int]:
        return [*(gap for gap in range(len(self.lines)) if not self.continues(gap)), len(self.lines)]


def _around(bounds: list[int], index: int) -> range:
    after = bisect_right(bounds, index)
    return range(bounds[after - 1], bounds[after])


class Tracer:
    def __init__(self, base: Mapping[str, Page], theirs: Mapping[str, Page]) -> None:
        self.base, self.theirs = base, theirs
        self.kept = cache(self._kept)
        self.find = cache(self._find)
        self._in_order = cache(lambda path: sorted(self.kept(path)))
        self._lost = cache(self._lost_lines)

    def gap(self, path: str, start: int, stop: int) -> range:
        """Their lines between the nearest kept lines above and below these of the base."""
        kept, order = self.kept(path), self._in_order(path)
        above, below = bisect_left(order, start), bisect_left(order, stop)
        return range(
            kept[order[above - 1]] + 1 if above else 0,
            kept[order[below]] if below < len(order) else len(self.theirs[path].lines),
        )

    def _kept(self, path: str) -> dict[int, int]:
        """The lines that stayed as they were, in their order, each with its new position."""
        if path not in self.base or path not in self.theirs:
            return {}
        old, new = (
            [(index, line.strip()) for index, line in enumerate(side[path].lines) if line.strip()]
            for side in (self.base, self.theirs)
        )
        pairs = matches([line for _, line in old], [line for _, line in new])
        return {old[left][0]: new[right][0] for left, right in pairs}

    def _find(self, path: str, index: int) -> Place | None:
        if index in self.kept(path):
            return Place(path, self.kept(path)[index])
        page = self.base[path]
        if not (words := _bare(page.lines[index])):
            return None
        gap = self.gap(path, index, index + 1) if path in self.theirs else range(0)
        may_move = len(words) >= TELLING or page.is_heading(index)
        found = []
        for _, score, place in process.extract(
            words, self._arrived, scorer=fuzz.ratio, score_cutoff=REWORDED, limit=None
        ):
            in_place = place.path == path and place.line in gap
            alike = page.is_heading(index) == self.theirs[place.path].is_heading(place.line)
            if in_place or (may_move and alike and score >= MOVED):
                found.append(
                    (score, in_place, self._shared_neighbours(path, index, place), place.path == path, place)
                )
        for score, *_, place in sorted(found, key=lambda one: one[:4], reverse=True):
            # A line that is more like another lost line is that one's, as among the items of a list.
            rival = process.extractOne(self._arrived[place], self._lost(path), scorer=fuzz.ratio)
            if rival is None or rival[1] <= score:
                return place
        return self._rewrapped(path, words, gap)

    def _rewrapped(self, path: str, words: str, gap: range) -> Place | None:
        """The line of theirs on which these words now end, if they are intact but broken elsewhere."""
        if len(words) < TELLING:
            return None
        places = [Place(path, index) for index in gap if Place(path, index) in self._arrived]
        joined = " ".join(self._arrived[place] for place in places)
        match = len(joined) >= len(words) and fuzz.partial_ratio_alignment(words, joined, score_cutoff=MOVED)
        length = 0
        for place in places if match else ():
            length += len(self._arrived[place]) + 1
            if match and length >= match.dest_end:
                return place
        return None

    def _shared_neighbours(self, path: str, index: int, place: Place) -> int:
        """How many of a line's neighbours are around this place too. It tells like lines apart."""
        old, new = self.base[path].lines, self.theirs[place.path].lines
        around = set(new[max(0, place.line - 4) : place.line + 5])
        return len(around.intersection(old[max(0, index - 4) : index + 5]))

    def _lost_lines(self, path: str) -> list[str]:
        kept = self.kept(path)
        return [_bare(line) for index, line in enumerate(self.base[path].lines) if index not in kept]

    @cached_property
    def _arrived(self) -> dict[Place, str]:
        """The lines that are new where they stand, in all of their files."""
        arrived = {}
        for path, page in self.theirs.items():
            old = set(self.kept(path).values())
            for index, line in enumerate(page.lines):
                if index not in old and (words := _bare(line)):
                    arrived[Place(path, index)] = words
        return arrived


def _bare(line: str) -> str:
    """A line's words, without its bullet, number or emphasis. Empty for a fence, a rule or a bracket."""
    words = "" if _FENCE.match(line) else " ".join(_DRESS.sub("", line).lower().split())
    return words if any(map(str.isalnum, words)) else ""
