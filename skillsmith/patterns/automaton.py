"""Lists of patterns as one automaton that reads a path byte by byte, and never backtracks.

A state is an integer with a bit for each step of each pattern, set while the path so far can have
reached that step, and one more bit for each pattern's end. Later patterns have higher bits, so "the
last match decides" is a comparison of two integers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from skillsmith.patterns.syntax import ANYTHING, SLASH, Pattern, Step, encode, parse

_EVERYTHING_BELOW = Pattern("", (ANYTHING,))


@dataclass(slots=True)
class Lane:
    """The bits of one list."""

    patterns: list[int] = field(default_factory=list)
    """All the bits of each pattern."""
    positive: int = 0
    negative: int = 0
    folder_ends: int = 0
    file_ends: int = 0
    below: int = 0
    """Set once a folder has matched: no `!` takes back what is inside."""

    def matches_file(self, state: int) -> bool:
        return self._last_is_positive(state & self.file_ends)

    def matches_folder(self, state: int) -> bool:
        return self._last_is_positive(state & self.folder_ends)

    def _last_is_positive(self, ends: int) -> bool:
        return ends & self.positive > ends & self.negative


class Automaton:
    def __init__(self, lists: Iterable[Sequence[Pattern]]) -> None:
        self.width = 0
        self._first = 0
        self._places: dict[Step, int] = defaultdict(int)
        self.lanes = [self._add_lane(patterns) for patterns in lists]

        self.takers = [0] * 256
        """For each byte, the steps that take it."""
        self._repeats = self._folders = 0
        for step, places in self._places.items():
            for byte in step.accepts:
                self.takers[byte] |= places
            self._repeats |= places if step.repeats else 0
            self._folders |= places if step.whole_folders else 0
        self._stars = self._repeats ^ self._folders
        self.start = self._skip_empty(self._first | (self._first & self._folders) << 1)

    def _add_lane(self, patterns: Sequence[Pattern]) -> Lane:
        lane = Lane()
        for pattern in (*patterns, _EVERYTHING_BELOW):
            places: dict[Step, int] = defaultdict(int)
            for index, step in enumerate(pattern.steps):
                places[step] |= 1 << index
            for step, bits in places.items():
                self._places[step] |= bits << self.width
            first = 1 << self.width
            end = first << len(pattern.steps)
            bits = 2 * end - first
            self.width = end.bit_length()
            lane.patterns.append(bits)
            lane.negative |= bits if pattern.negated else 0
            lane.positive |= 0 if pattern.negated else bits
            lane.folder_ends |= end
            lane.file_ends |= 0 if pattern.folders_only else end
            self._first |= 0 if pattern is _EVERYTHING_BELOW else first
        lane.below = lane.patterns.pop()
        return lane

    def read(self, state: int, byte: int) -> int:
        taking = state & self.takers[byte]
        staying = taking & self._repeats
        after = staying | (taking ^ staying) << 1
        if byte == SLASH:
            after |= (after & self._folders) << 1
            for lane in self.lanes:
                if lane.matches_folder(state):
                    after = after & ~(lane.positive | lane.negative) | lane.below
        return self._skip_empty(after)

    def _skip_empty(self, state: int) -> int:
        return state | (state & self._stars) << 1


class PatternList:
    """Patterns that mean what they would in a .gitignore at the root, case-sensitive."""

    _MAX_REMEMBERED_BITS = 1 << 25

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = tuple(patterns)
        self._automaton = Automaton([[parse(pattern) for pattern in patterns]])
        self._max_nodes = self._MAX_REMEMBERED_BITS // (self._automaton.width + 2048)
        self._forget()

    def matches(self, path: str) -> bool:
        """Whether the list matches the file at this relative POSIX path, or a folder that it is in."""
        if len(self._nodes) > self._max_nodes:
            self._forget()
        node: Any = reduce(getitem, path, self._start)
        return bool(node.matched)

    def _forget(self) -> None:
        self._nodes: dict[int, _Node] = {}
        self._start = _Node(self._automaton, self._nodes, self._automaton.start)


class _Node(dict[str, "_Node"]):
    """A state that remembers where each character led, so that most characters cost one look-up."""

    __slots__ = ("_automaton", "_nodes", "_state", "matched")

    def __init__(self, automaton: Automaton, nodes: dict[int, _Node], state: int) -> None:
        self._automaton, self._nodes, self._state = automaton, nodes, state
        self.matched = automaton.lanes[0].matches_file(state)

    def __missing__(self, character: str) -> _Node:
        state = reduce(self._automaton.read, encode(character), self._state)
        if state not in self._nodes:
            self._nodes[state] = _Node(self._automaton, self._nodes, state)
        self[character] = self._nodes[state]
        return self[character]
