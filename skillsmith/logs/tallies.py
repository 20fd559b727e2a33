"""How the Runs table holds counts of uses that have no row of their own.

A tally is all that one counter has seen of one version so far. Of a counter's tallies only the highest
counts, so a count that was written on two branches is still counted once after they are merged.
"""

from __future__ import annotations

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable

from skillsmith.frozen import Frozen
from skillsmith.logs.rows import PLANNED, Run

USES = "uses"
"""The trigger of a row that holds nothing but a tally."""
SEALED = "sealed"
"""The result of the row that logs the making or adopting of a skill."""
FAILURE = re.compile(r"exit -?[1-9]\d*|timed out")
_TROUBLE = re.compile(r"^(?:interrupted|cut short)|\d against its policy$")

_TALLY = re.compile(
    r"(?:(?P<use>U\d+) in a conversation; )?"
    r"so far (?P<uses>\d{1,9}) uses?, (?P<friction>\d{1,9}) with friction \(counter (?P<counter>\w+)\)"
)


class Tally(Frozen):
    counter: str
    uses: int
    friction: int
    use: str = ""
    """In the row of one use, its ID in that counter."""

    @classmethod
    def of(cls, run: Run) -> Tally | None:
        found = _TALLY.fullmatch(run.result)
        if not found:
            return None
        return cls(found["counter"], int(found["uses"]), int(found["friction"]), found["use"] or "")

    def __str__(self) -> str:
        own = f"{self.use} in a conversation; " if self.use else ""
        uses = f"{self.uses} {'use' if self.uses == 1 else 'uses'}"
        return f"{own}so far {uses}, {self.friction} with friction (counter {self.counter})"


class Usage(Frozen):
    """How much one version was used."""

    version: str
    uses: int
    friction: int
    """The uses that had any. For a run of ours, see `has_failed`."""
    last_used: datetime.date | None


def is_use(run: Run) -> bool:
    """Whether a row stands for one use or more, and not for a change to the skill."""
    return run.result != SEALED and not run.trigger.startswith(PLANNED)


def has_failed(run: Run) -> bool:
    """Whether a run ended badly or broke a list, whatever its reflection says."""
    return is_use(run) and bool(FAILURE.match(run.result) or _TROUBLE.search(run.result))


def usage(runs: Iterable[Run]) -> list[Usage]:
    """For each version that was used, in the order of the rows."""
    by_version: dict[str, list[Run]] = defaultdict(list)
    for run in filter(is_use, runs):
        by_version[run.version].append(run)
    return [_usage(version, own) for version, own in by_version.items()]


def highest(runs: Iterable[Run]) -> dict[tuple[str, str], Tally]:
    """By version and counter."""
    found: dict[tuple[str, str], Tally] = {}
    for run in runs:
        if tally := Tally.of(run):
            old = found.get(key := (run.version, tally.counter), tally)
            found[key] = Tally(tally.counter, max(old.uses, tally.uses), max(old.friction, tally.friction))
    return found


def _usage(version: str, runs: list[Run]) -> Usage:
    single, tallies = [run for run in runs if not Tally.of(run)], highest(runs).values()
    return Usage(
        version,
        uses=len(single) + sum(tally.uses for tally in tallies),
        friction=sum(map(has_failed, single)) + sum(t.friction for t in tallies),
        last_used=max((run.date for run in runs if run.date), default=None),
    )
