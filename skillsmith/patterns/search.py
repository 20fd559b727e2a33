"""Is there a file that some lists all match and others all miss? An exact answer, with an example.

A list matches a file when one of its patterns matches the file or a folder above it, and no later `!`
matches that same file or folder. So we follow one pattern of the first list at a time, breadth first,
with those `!` patterns and all the other lists reading along in an automaton.
"""

from __future__ import annotations

import string
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import TypeAlias

from skillsmith.findings import Finding, Refused
from skillsmith.patterns.automaton import Automaton
from skillsmith.patterns.naming import recognisable
from skillsmith.patterns.syntax import ANYTHING, DOT, LITERAL, SLASH, Pattern, Step, parse

BUDGET = 1_000_000
"""States and moves that one question may take: a few seconds. The worst case is exponential."""

_RIVALS = 12  # how many earlier states a new one is held against
_FAMILIAR = (string.ascii_lowercase + "1234567890" + string.ascii_uppercase + "-_").encode()
_BYTES = list(dict.fromkeys([*_FAMILIAR, *range(33, 127), *range(32, 0, -1), *range(127, 256)]))

# The name being read is "", "." or ".." (as many dots as its number) until it is one that a file can have.
_EMPTY, _PROPER = 0, 3


def witness(
    inside: Sequence[Sequence[str]], outside: Sequence[Sequence[str]] = (), *, budget: int = BUDGET
) -> str | None:
    """A file that each list of `inside` matches and no list of `outside` does, or None if there is none.

    `witness([a], [b]) is None` says that b matches all that a does. Raises Refused past the budget.
    """
    return next((path for _, path in witnesses(inside, outside, budget=budget)), None)


def witnesses(
    inside: Sequence[Sequence[str]], outside: Sequence[Sequence[str]] = (), *, budget: int = BUDGET
) -> Iterator[tuple[str, str]]:
    """Each pattern of the first list through which there is a witness, with that witness."""
    first, *others = inside or [["*"]]
    search = _Search(_parsed(first), [*map(_parsed, others)], [*map(_parsed, outside)], budget)
    for pattern, vetoes in search.open_patterns():
        if (path := search.through(pattern, vetoes)) is not None:
            yield pattern.text, path.decode(errors="surrogateescape")


def _parsed(patterns: Sequence[str]) -> list[Pattern]:
    return [parse(pattern) for pattern in patterns]


def _with_vetoes(patterns: Sequence[Pattern]) -> list[tuple[Pattern, tuple[str, ...]]]:
    """Each plain pattern, with the `!` patterns after it."""
    found = []
    vetoes: tuple[str, ...] = ()
    for pattern in reversed(patterns):
        if pattern.negated:
            vetoes += (pattern.text,)
        else:
            found.append((pattern, vetoes))
    return found[::-1]


def _may_overlap(one: Pattern, other: Pattern) -> bool:
    """False if the two plainly begin or end differently."""
    for way in (1, -1):
        for mine, theirs in zip(one.steps[::way], other.steps[::way], strict=False):
            if mine.repeats or theirs.repeats:
                break
            if mine.accepts.isdisjoint(theirs.accepts):
                return False
    return True


# The bytes read so far, last first: a byte, the step that took it, and the trail before it.
_Trail: TypeAlias = "tuple[int, int, _Trail] | None"


class _Search:
    def __init__(
        self, first: list[Pattern], inside: list[list[Pattern]], outside: list[list[Pattern]], budget: int
    ) -> None:
        self._first, self._inside, self._outside = first, inside, outside
        self._budget = budget
        self._known_moves: dict[tuple[int, frozenset[int]], list[tuple[int, int]]] = {}
        self._known_bytes: dict[frozenset[int], list[int]] = {}

    def open_patterns(self) -> Iterator[tuple[Pattern, int]]:
        """The first list's patterns with their number of vetoes, but for those that `outside` repeats."""
        repeated = [{pattern.text: vetoes for pattern, vetoes in _with_vetoes(one)} for one in self._outside]
        for pattern, vetoes in _with_vetoes(self._first):
            theirs = [one[pattern.text] for one in repeated if pattern.text in one]
            extras = (set(one).difference(vetoes) for one in theirs)
            if all(any(_may_overlap(pattern, parse(veto)) for veto in extra) for extra in extras):
                yield pattern, len(vetoes)

    @cached_property
    def _automaton(self) -> Automaton:
        vetoes = [pattern for pattern in self._first if pattern.negated]
        automaton = Automaton([vetoes, *self._inside, *self._outside])
        self._vetoes, *lanes = automaton.lanes
        self._wanted, self._unwanted = lanes[: len(self._inside)], lanes[len(self._inside) :]
        self._hopeless = sum(lane.below for lane in self._unwanted)
        self._helpful = sum(lane.positive for lane in self._wanted)
        self._helpful += sum(lane.negative for lane in self._unwanted)
        self._cost = 1 + automaton.width // 4096
        return automaton

    def through(self, pattern: Pattern, vetoes: int) -> bytes | None:
        """A witness through this pattern, which the first list's last `vetoes` negations can overrule."""
        start = self._automaton.start
        start &= ~sum(self._vetoes.patterns[: len(self._vetoes.patterns) - vetoes])
        steps = (*pattern.steps, LITERAL[SLASH], ANYTHING)
        end = len(pattern.steps)
        exits = {len(steps): 0} | ({} if pattern.folders_only else {end: self._vetoes.file_ends})

        seen: set[tuple[int, int, int]] = set()
        rivals: dict[tuple[int, int], list[int]] = defaultdict(list)
        queue: deque[tuple[int, int, int, _Trail]] = deque([(0, _EMPTY, start, None)])
        while queue:
            at, name, state, trail = queue.popleft()
            self._spend(1)
            if (at, name, state) in seen or not self._admit(state, rivals[at, name]):
                continue
            seen.add((at, name, state))
            if at in exits and name == _PROPER and not state & exits[at] and self._satisfied(state):
                return self._named(steps, trail)
            if at == len(steps) or (at == end and state & self._vetoes.folder_ends):
                continue
            step = steps[at]
            if step.repeats and (name == _EMPTY or not step.whole_folders):
                queue.appendleft((at + 1, name, state, trail))
            for byte, after in self._moves(state, step):
                if byte != SLASH or name == _PROPER:
                    moved = byte, at, trail
                    queue.append((at + (not step.repeats), _name_after(name, byte), after, moved))
        return None

    def _admit(self, state: int, rivals: list[int]) -> bool:
        """Whether to explore a state. One with all the obstacles of an earlier state can lead nowhere new."""
        obstacles = state ^ self._helpful
        for rival in rivals:
            if rival & obstacles == rival:
                return False
        if len(rivals) < _RIVALS:
            rivals.append(obstacles)
        return True

    def _moves(self, state: int, step: Step) -> list[tuple[int, int]]:
        """The bytes worth trying for a step, each with the state that it leads to."""
        key = state, step.accepts
        if key not in self._known_moves:
            moves = [(byte, self._automaton.read(state, byte)) for byte in self._distinct_bytes(step.accepts)]
            self._spend(len(moves))
            moves.sort(key=lambda move: (move[1] ^ self._helpful).bit_count())
            rivals: list[int] = []
            self._known_moves[key] = [
                (byte, after)
                for byte, after in moves
                if not after & self._hopeless and (byte in (DOT, SLASH) or self._admit(after, rivals))
            ]
        return self._known_moves[key]

    def _distinct_bytes(self, accepts: frozenset[int]) -> list[int]:
        """The most familiar byte of each group that the patterns can't tell apart."""
        if accepts not in self._known_bytes:
            groups: dict[tuple[int, int], int] = {}
            for byte in filter(accepts.__contains__, _BYTES):
                groups.setdefault((self._automaton.takers[byte], _name_after(_EMPTY, byte)), byte)
            self._known_bytes[accepts] = list(groups.values())
        return self._known_bytes[accepts]

    def _satisfied(self, state: int) -> bool:
        return all(lane.matches_file(state) for lane in self._wanted) and not any(
            lane.matches_file(state) for lane in self._unwanted
        )

    def _spend(self, amount: int) -> None:
        self._budget -= amount * self._cost
        if self._budget < 0:
            hint = "use fewer `!` patterns and runs of `?` after a `*`, or change fewer patterns at a time"
            raise Refused(Finding("policy/too-complex", "the patterns are too complex to compare", hint=hint))

    def _named(self, steps: Sequence[Step], trail: _Trail) -> bytes:
        taken: dict[int, bytes] = {}
        while trail:
            byte, at, trail = trail
            taken[at] = bytes([byte]) + taken.get(at, b"")
        is_file = len(steps) - 1 not in taken
        pieces = [(step, taken.get(at, b"")) for at, step in enumerate(steps[:-2] if is_file else steps)]
        return recognisable(pieces, self._is_witness)

    @cached_property
    def _whole_first(self) -> Automaton:
        return Automaton([self._first])

    def _is_witness(self, path: bytes) -> bool:
        first, others = self._whole_first, self._automaton
        return (
            not {b"", b".", b".."} & set(path.split(b"/"))
            and self._satisfied(reduce(others.read, path, others.start))
            and first.lanes[0].matches_file(reduce(first.read, path, first.start))
        )


def _name_after(name: int, byte: int) -> int:
    if byte == SLASH:
        return _EMPTY
    return min(name + 1, _PROPER) if byte == DOT else _PROPER
