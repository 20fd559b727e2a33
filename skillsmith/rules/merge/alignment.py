"""Which items two sequences share, and the changes between those. The items are lines or words."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

MAX_CELLS = 25_000_000
"""The largest table that is filled to compare two stretches. Longer ones are cut at their unique items."""

Pair = tuple[int, int]


class Change(NamedTuple):
    """`old[start:stop]` became `new[new_start:new_stop]`."""

    start: int
    stop: int
    new_start: int
    new_stop: int


def changes(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    """In order. Blank items never decide how the two line up."""
    filled = [[index for index, item in enumerate(side) if item.strip()] for side in (old, new)]
    shared = matches([old[index] for index in filled[0]], [new[index] for index in filled[1]])
    pairs = [(filled[0][left], filled[1][right]) for left, right in shared]
    gaps = (trimmed(gap, old, new) for gap in _gaps(pairs, len(old), len(new)))
    return [gap for gap in gaps if gap.start < gap.stop or gap.new_start < gap.new_stop]


def matches(old: Sequence[str], new: Sequence[str], *, cut: bool = True) -> list[Pair]:
    """The positions of a longest sequence of items that both have, in order."""
    start, stop, _, new_stop = trimmed(Change(0, len(old), 0, len(new)), old, new)
    left, right = old[start:stop], new[start:new_stop]
    if len(left) * len(right) <= MAX_CELLS:
        blocks = LCSseq.editops(list(left), list(right)).as_matching_blocks()
        inner = [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]
    else:
        inner = _around_unique_items(left, right) if cut else []
    return [
        *((index, index) for index in range(start)),
        *((start + one, start + other) for one, other in inner),
        *zip(range(stop, len(old)), range(new_stop, len(new)), strict=True),
    ]


def trimmed(change: Change, old: Sequence[str], new: Sequence[str]) -> Change:
    """The change without the items that both sides have at its start and at its end."""
    start, stop, new_start, new_stop = change
    while start < stop and new_start < new_stop and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < stop and new_start < new_stop and old[stop - 1] == new[new_stop - 1]:
        stop, new_stop = stop - 1, new_stop - 1
    return Change(start, stop, new_start, new_stop)


class Region(NamedTuple):
    """A stretch that one side changed, or both: where it is in each of the three versions."""

    base: slice
    ours: slice
    theirs: slice


def regions(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Region]:
    """In order. Changes of the two sides that overlap or touch share a region."""
    sides = (changes(base, ours), changes(base, theirs))
    pending = sorted(((change, side) for side in (0, 1) for change in sides[side]), reverse=True)
    shifts = [0, 0]
    while pending:
        start = stop = pending[-1][0].start
        before = list(shifts)
        while pending and pending[-1][0].start <= stop:
            change, side = pending.pop()
            stop, shifts[side] = max(stop, change.stop), change.new_stop - change.stop
        yield Region(slice(start, stop), *(slice(start + before[n], stop + shifts[n]) for n in (0, 1)))


def _gaps(pairs: list[Pair], old_size: int, new_size: int) -> Iterator[Change]:
    for (left, right), (next_left, next_right) in pairwise([(-1, -1), *pairs, (old_size, new_size)]):
        if next_left - left > 1 or next_right - right > 1:
            yield Change(left + 1, next_left, right + 1, next_right)


def _around_unique_items(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Patience diff: the items that each side has once are lined up first, and then what lies between."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if old_counts[item] == new_counts[item] == 1}
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    sources = {places[item]: index for index, item in enumerate(old) if item in places}
    for place in sources:
        length = bisect_left(ends, place)
        previous[place] = ends[length - 1] if length else None
        ends[length : length + 1] = [place]
    pairs, last = [], ends[-1] if ends else None
    while last is not None:
        pairs.append((sources[last], last))
        last = previous[last]
    for gap in list(_gaps(pairs[::-1], len(old), len(new))):
        inner = matches(old[gap.start : gap.stop], new[gap.new_start : gap.new_stop], cut=False)
        pairs += [(gap.start + left, gap.new_start + right) for left, right in inner]
    return sorted(pairs)
