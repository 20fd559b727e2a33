"""Merging Markdown. Each edit of ours is made again in the author's text, wherever its paragraph is now."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz

from skillsmith.frozen import Frozen
from skillsmith.rules.merge.alignment import Change, changes, trimmed
from skillsmith.rules.merge.lines import conflict
from skillsmith.rules.merge.tracing import REWORDED, Page, Place, Tracer
from skillsmith.rules.merge.words import merge_words, sentences_added

Pages = Mapping[str, list[str]]

PAIRING_WINDOW = 8
"""How many lines ahead a line's edited form is looked for, within one change."""
LONGEST_PARAGRAPH = 50
"""A run of more lines is not taken for one wrapped paragraph."""

_NUMBER = re.compile(r"^\s*\d{1,9}[.)]\s")


class Splice(Frozen):
    """Lines of ours in place of `start:stop` of their file."""

    path: str
    start: int
    stop: int
    lines: Sequence[str]
    clashes: bool = False
    apart: bool = False
    """They are blocks of their own, and need a blank line on either side."""
    adrift: bool = False
    """What they followed is gone."""


@dataclass
class MergedProse:
    pages: dict[str, list[str]] = field(default_factory=dict)
    """Those of their files that got edits of ours."""
    homeless: set[str] = field(default_factory=set)
    """Files that the author removed, with edits of ours that have nowhere to go."""
    adrift: list[tuple[str, str]] = field(default_factory=list)
    """The file and the first line of each addition whose paragraph is gone."""


def merge_prose(base: Pages, ours: Pages, theirs: Pages) -> MergedProse:
    """`ours` holds the files that we changed. The other two hold all, since text moves between files."""
    tracer = Tracer(*({path: Page(lines) for path, lines in side.items()} for side in (base, theirs)))
    merged = MergedProse()
    splices: dict[str, list[Splice]] = defaultdict(list)
    for path, lines in ours.items():
        for splice in _Edits(tracer, path, Page(lines)).splices():
            if splice is None:
                merged.homeless.add(path)
            else:
                splices[splice.path].append(splice)
                merged.adrift += [(splice.path, splice.lines[0])] if splice.adrift else []
    merged.pages = {path: _spliced(theirs[path], own) for path, own in splices.items()}
    return merged


class _Edits:
    """Our edits of one file. Each becomes splices; None stands for one that has no file to go to."""

    def __init__(self, tracer: Tracer, path: str, ours: Page) -> None:
        self.tracer, self.path, self.base, self.ours = tracer, path, tracer.base[path], ours

    def splices(self) -> Iterator[Splice | None]:
        found = changes(self.base.lines, self.ours.lines)
        for number, change in enumerate(found):
            low = found[number - 1].stop if number else 0
            high = found[number + 1].start if number + 1 < len(found) else len(self.base.lines)
            yield from self._edit(self._slid(change, low, high))

    def _edit(self, change: Change, *, split: bool = True) -> Iterator[Splice | None]:
        old = [n for n in range(change.start, change.stop) if not self.base.is_blank(n)]
        new = self.ours.lines[change.new_start : change.new_stop]
        if not old:
            yield from self._insertion(change) if "".join(new).strip() else self._spacing(change)
        elif splice := self._untouched(change, old) or self._reworded(change, old):
            yield splice
        elif split and len(pieces := list(self._pieces(change))) > 1:
            for piece in pieces:
                yield from self._edit(piece, split=False)
        elif not self._is_moot(old, new):
            yield self._orphaned_sentence(change, old) or self._clash(change, old)

    def _slid(self, change: Change, low: int, high: int) -> Change:
        """An insertion among identical lines can be placed higher or lower. Place it at block boundaries."""
        start, stop, first, last = change
        if start < stop:
            return change
        lines, up, down = self.ours.lines, 0, 0
        while start - up > low and lines[first - up - 1] == lines[last - up - 1]:
            up += 1
        while start + down < high and lines[first + down] == lines[last + down]:
            down += 1
        by = max(
            range(-up, down + 1),
            key=lambda by: (self.ours.is_boundary(first + by) + self.ours.is_boundary(last + by), -abs(by)),
        )
        return Change(start + by, stop + by, first + by, last + by)

    def _spacing(self, change: Change) -> Iterator[Splice]:
        """Blank lines that we added or took out, where the author left that place as it was."""
        kept, size = self.tracer.kept(self.path), change.stop - change.start
        if (above := kept.get(change.start - 1)) is None or kept.get(change.stop) != above + size + 1:
            return
        if not "".join(self._theirs(self.path, above + 1, above + 1 + size)).strip():
            lines = self.ours.lines[change.new_start : change.new_stop]
            yield Splice(self.path, above + 1, above + 1 + size, lines)

    def _untouched(self, change: Change, old: list[int]) -> Splice | None:
        """The splice for a change whose lines the author still has as they were."""
        if first := next(((n, place) for n in old if (place := self.tracer.find(self.path, n))), None):
            index, (path, at) = first
            start = at - (index - change.start)
            stop = start + change.stop - change.start
            if start >= 0 and self._theirs(path, start, stop) == self.base.lines[change.start : change.stop]:
                return Splice(path, start, stop, self.ours.lines[change.new_start : change.new_stop])
        return None

    def _reworded(self, change: Change, old: list[int]) -> Splice | None:
        """The splice for a change whose lines the author reworded too, if the two merge word by word."""
        places = [place for index in old if (place := self.tracer.find(self.path, index))]
        if not places or len({place.path for place in places}) > 1:
            return None
        path, first, last = places[0].path, min(places).line, max(places).line
        page, lines = self.tracer.theirs[path], self.base.lines
        new = self.ours.lines[change.new_start : change.new_stop]
        around = range(self.base.unwrapped(old[0]).start, self.base.unwrapped(old[-1]).stop)
        spans = [
            (around, range(page.unwrapped(first).start, page.unwrapped(last).stop)),
            (range(old[0], old[-1] + 1), range(first, last + 1)),
        ]
        for was, now in spans[max(map(len, spans[0])) > LONGEST_PARAGRAPH :]:
            before, theirs = lines[was.start : was.stop], page.lines[now.start : now.stop]
            ours = [*lines[was.start : change.start], *new, *lines[change.stop : was.stop]]
            if _alike(before, theirs) and (merged := merge_words(before, ours, theirs)) is not None:
                start, stop, _, end = trimmed(Change(0, len(theirs), 0, len(merged)), theirs, merged)
                return Splice(path, now.start + start, now.start + stop, merged[start:end])
        return None

    def _pieces(self, change: Change) -> Iterator[Change]:
        """A change of several lines, as edits of single lines and whatever lies between those."""
        done, new_done = change.start, change.new_start
        for index in range(change.start, change.stop):
            line = self.base.lines[index]
            ahead = range(new_done, min(new_done + PAIRING_WINDOW, change.new_stop))
            scores = {other: _likeness(line, self.ours.lines[other]) for other in ahead if line.strip()}
            if scores and scores[twin := max(scores, key=scores.__getitem__)] >= REWORDED:
                if done < index or new_done < twin:
                    yield Change(done, index, new_done, twin)
                yield Change(index, index + 1, twin, twin + 1)
                done, new_done = index + 1, twin + 1
        if done < change.stop or new_done < change.new_stop:
            yield Change(done, change.stop, new_done, change.new_stop)

    def _orphaned_sentence(self, change: Change, old: list[int]) -> Splice | None:
        """Sentences that we added to the end of a line which is gone become a paragraph of their own."""
        new = self.ours.lines[change.new_start : change.new_stop]
        added = sentences_added([self.base.lines[index] for index in old], new)
        if not added or self.base.fenced[old[-1]] or self.tracer.find(self.path, old[-1]):
            return None
        place, _ = self._after_block(change.stop)
        return place and Splice(place.path, place.line, place.line, added, apart=True, adrift=True)

    def _is_moot(self, old: list[int], new: list[str]) -> bool:
        """We only renumbered or rewrapped, or the author has made the same change."""
        before = [self.base.lines[index] for index in old]
        if _wording(before) == _wording(new):
            return True
        if not _wording(new):
            return not any(self.tracer.find(self.path, index) for index in old)
        return self._is_there(new, old[0], old[-1] + 1)

    def _is_there(self, lines: Sequence[str], start: int, stop: int) -> bool:
        """Whether the author has put these words in place of `start:stop` of the base."""
        if self.path not in self.tracer.theirs:
            return False
        gap = self.tracer.gap(self.path, start, stop)
        return f" {_wording(lines)} " in f" {_wording(self._theirs(self.path, gap.start, gap.stop))} "

    def _clash(self, change: Change, old: list[int]) -> Splice | None:
        new = self.ours.lines[change.new_start : change.new_stop]
        places = [place for index in old if (place := self.tracer.find(self.path, index))]
        if places and len({place.path for place in places}) == 1:
            return Splice(places[0].path, min(places).line, max(places).line + 1, new, clashes=True)
        if self.path not in self.tracer.theirs:
            return None
        gap, page = self.tracer.gap(self.path, change.start, change.stop), self.tracer.theirs[self.path]
        filled = [index for index in gap if not page.is_blank(index)]
        start, stop = (filled[0], filled[-1] + 1) if filled else (gap.stop, gap.stop)
        return Splice(self.path, start, stop, new, clashes=True)

    def _insertion(self, change: Change) -> Iterator[Splice | None]:
        filled = [n for n in range(change.new_start, change.new_stop) if not self.ours.is_blank(n)]
        first, last = filled[0], filled[-1] + 1
        lines = self.ours.lines[first:last]
        if self._is_there(lines, change.start, change.stop):
            return
        in_fence = self.ours.fenced[first]
        follows, leads = (not self.ours.is_boundary(gap) for gap in (first, last))
        if in_fence or follows or leads:
            if splice := self._within_block(change, follows=follows, in_fence=in_fence):
                yield splice
                return
            if in_fence or lines[0].lstrip().startswith("|"):  # Outside its block it would mean nothing.
                yield self._clash(change, [])
                return
        place, adrift = self._after_block(change.start)
        if place is None:
            yield None
            return
        page, at = self.tracer.theirs[place.path], place.line
        if self.ours.is_heading(first) and self._ends_section(change.stop):
            while at < len(page.lines) and not page.is_heading(at):  # Or it would take their text under it.
                at += 1
        yield Splice(place.path, at, at, lines, apart=True, adrift=adrift or follows or leads)

    def _within_block(self, change: Change, *, follows: bool, in_fence: bool) -> Splice | None:
        """The splice beside the nearest surviving line of the insertion's list, table, paragraph or fence."""
        lines = self.ours.lines[change.new_start : change.new_stop]
        above, below = change.start - 1, change.stop
        upwards = range(above, self.base.block(above).start - 1, -1) if follows and above >= 0 else ()
        is_inside = below < len(self.base.lines) and not self.ours.is_boundary(change.new_stop)
        downwards = range(below, self.base.block(below).stop) if is_inside else ()
        for index in (*upwards, *downwards):
            if place := self.tracer.find(self.path, index):
                page, is_above = self.tracer.theirs[place.path], index < change.start
                at = place.line + is_above
                if self.base.fenced[index + is_above] or not self.base.continues(index + is_above):
                    whole = page.unwrapped(place.line)
                    at = whole.stop if is_above else whole.start
                if page.fenced[at] == in_fence:
                    return Splice(place.path, at, at, lines)
        return None

    def _after_block(self, gap: int) -> tuple[Place | None, bool]:
        """The end of the block that now stands for the one above `gap`; and whether that one is gone."""
        index, is_gone = gap - 1, False
        while index >= 0:
            if self.base.is_blank(index):
                index -= 1
                continue
            block = self.base.block(index)
            places = (self.tracer.find(self.path, n) for n in range(index, block.start - 1, -1))
            if place := next(filter(None, places), None):
                page = self.tracer.theirs[place.path]
                end = page.block(place.line).stop
                return Place(place.path, self._past_new_blocks(place.path, end) if is_gone else end), is_gone
            is_gone, index = True, block.start - 1
            if self.base.is_heading(block.start):
                break
        if self.path not in self.tracer.theirs:
            return None, True
        if not is_gone:
            return Place(self.path, 0), False
        page, end = self.tracer.theirs[self.path], self.tracer.gap(self.path, gap, gap).stop
        return Place(self.path, page.block(end).start if end < len(page.lines) else end), True

    def _past_new_blocks(self, path: str, at: int) -> int:
        """Past what the author wrote in place of the lost blocks, up to a heading or an old line."""
        page, old = self.tracer.theirs[path], set(self.tracer.kept(path).values())
        while at < len(page.lines) and not page.is_heading(at):
            block = range(at, at + 1) if page.is_blank(at) else page.block(at)
            if not old.isdisjoint(block):
                break
            at = block.stop
        return at

    def _ends_section(self, gap: int) -> bool:
        below = next((n for n in range(gap, len(self.base.lines)) if not self.base.is_blank(n)), None)
        return below is None or self.base.is_heading(below)

    def _theirs(self, path: str, start: int, stop: int) -> list[str]:
        return self.tracer.theirs[path].lines[start:stop]


def _spliced(theirs: list[str], splices: list[Splice]) -> list[str]:
    joined: list[Splice] = []
    for splice in sorted(splices, key=lambda one: (one.start, one.stop, one.apart)):
        if joined and splice.start < joined[-1].stop:
            splice = _together(theirs, joined.pop(), splice)
        joined.append(splice)
    merged: list[str] = []
    done, wants_blank = 0, False

    def add(lines: Sequence[str], apart: bool = False) -> None:
        nonlocal wants_blank
        if lines:
            if (apart or wants_blank) and merged and merged[-1].strip() and lines[0].strip():
                merged.append("")
            merged.extend(lines)
            wants_blank = apart

    for splice in joined:
        add(theirs[done : splice.start])
        add(
            conflict(splice.lines, theirs[splice.start : splice.stop]) if splice.clashes else splice.lines,
            splice.apart,
        )
        done = splice.stop
    add(theirs[done:])
    return merged


def _together(theirs: list[str], first: Splice, second: Splice) -> Splice:
    """Two edits of ours that have come to the same lines, as when the author joined two lines."""
    start, stop = first.start, max(first.stop, second.stop)
    merged = None
    if not (first.clashes or second.clashes):
        one, other = ([*theirs[start : s.start], *s.lines, *theirs[s.stop : stop]] for s in (first, second))
        merged = merge_words(theirs[start:stop], one, other)
    if merged is None:
        return replace(first, stop=stop, lines=[*first.lines, *second.lines], clashes=True)
    return replace(first, stop=stop, lines=merged)


def _wording(lines: Sequence[str]) -> str:
    return " ".join(word for line in lines for word in _NUMBER.sub("", line).split())


def _likeness(old: str, new: str) -> float:
    """Of 100. A line that has only grown at its end is the same line."""
    return 100 if new.startswith(old) else fuzz.ratio(old, new)


def _alike(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether one passage can be an edit of the other, which may have grown or shrunk."""
    short, long = sorted((_wording(old), _wording(new)), key=len)
    return fuzz.ratio(short, long) * (len(short) + len(long)) >= REWORDED * 2 * len(short)
