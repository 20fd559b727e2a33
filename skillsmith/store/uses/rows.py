"""The local counts of a skill's uses, as rows of its Runs table."""

from __future__ import annotations

import datetime
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from skillsmith.findings import Finding, Unusable
from skillsmith.logs import tallies
from skillsmith.logs.rows import CLEAR, PENDING, Observation, Run
from skillsmith.logs.tallies import Tally
from skillsmith.store.skill import Skill
from skillsmith.store.uses import counter

if TYPE_CHECKING:
    from skillsmith.store.baseline import Baseline
    from skillsmith.store.ledgers import LedgerEdit

RECENT_SECONDS = 2 * 3600
"""What is recorded within this time of a use is taken to be about it."""


class Uses:
    """A skill's local use counts, joined with its ledger.

    Nothing here writes to the counter: the ledger itself shows how much of it is filed.
    """

    def __init__(self, skill: Skill, lineage: str, runs: Sequence[Run]) -> None:
        self.path = counter.path_of(skill.home.shared, lineage)
        self._counter = counter.read(self.path)
        self._runs = runs

    @classmethod
    def of(cls, baseline: Baseline) -> Uses:
        return cls(baseline.skill, baseline.newest.skill, baseline.ledger.runs)

    def unfiled(self) -> list[Run]:
        """A tally for each version that has had more uses than the ledger knows. They have no IDs yet."""
        filed = tallies.highest(self._runs) if self._counter["versions"] else {}
        rows = []
        for version, count in self._counter["versions"].items():
            now = self._tally(version)
            old = filed.get((version, now.counter))
            if old is None or now.uses > old.uses or now.friction > old.friction:
                rows.append(Run(tallies.USES, _day(count["time"]), version, tallies.USES, str(now), CLEAR))
        return rows

    def all_runs(self) -> list[Run]:
        return [*self._runs, *self.unfiled()]

    def elsewhere(self, version: str) -> int:
        """How many uses of a version the ledger has that this counter did not see."""
        name = self._counter["name"]
        others = (run for run in self._runs if not ((tally := Tally.of(run)) and tally.counter == name))
        return sum(one.uses for one in tallies.usage(others) if one.version == version)

    def latest(self, version: str) -> Run | None:
        """The last use, if it is recent and of this version. See `named`."""
        recent = [use for use in self._counter["recent"] if use["version"] == version]
        is_recent = recent and time.time() - recent[-1]["time"] < RECENT_SECONDS
        return self.named(recent[-1]["id"]) if is_recent else None

    def named(self, typed: str) -> Run:
        """A use as a run. It keeps its own ID, such as `U12`, whether or not the ledger has a row for it."""
        for use in self._counter["recent"]:
            if use["id"] == typed.upper():
                tally = replace(self._tally(use["version"]), use=use["id"])
                filed = self.row_of(use["id"])
                reflection = filed.reflection if filed else PENDING
                return Run(use["id"], _day(use["time"]), use["version"], use["host"], str(tally), reflection)
        message = f"`{typed}` is not among the skill's last {counter.RECENT} uses on this machine"
        raise Unusable(Finding("ledger/unknown-id", message, hint="leave out --run", subject=typed))

    def row_of(self, id: str) -> Run | None:
        wanted = (self._counter["name"], id)
        return next(
            (run for run in self._runs if (t := Tally.of(run)) and (t.counter, t.use) == wanted), None
        )

    def _tally(self, version: str) -> Tally:
        count = self._counter["versions"][version]
        return Tally(self._counter["name"], count["uses"], count["friction"])


def is_use_id(id: str) -> bool:
    return id[:1] in ("U", "u") and id[1:].isdecimal()


def file_counts(edit: LedgerEdit) -> int:
    """Put the counts into the ledger, a row a version. Returns how many rows that took."""
    rows = Uses.of(edit.baseline).unfiled()
    edit.put(*(replace(row, id=edit.new_id("R")) for row in rows))
    return len(rows)


def as_row(edit: LedgerEdit, use: Run) -> Run:
    """The ledger's row for a use: the one that it has, or a new one for the caller to put."""
    return Uses.of(edit.baseline).row_of(use.id) or replace(use, id=edit.new_id("R"))


def brought_along(edit: LedgerEdit, observation: Observation) -> Observation:
    """Put the row of the use that a new observation came from, if any. Returns it with that `run`."""
    use = Uses.of(edit.baseline).latest(edit.baseline.newest.version)
    if use is None:
        return observation
    row = as_row(edit, use)
    earlier = [] if row.reflection in (PENDING, CLEAR) else [row.reflection]
    edit.put(replace(row, reflection=", ".join([*earlier, observation.id])))
    return replace(observation, run=row.id)


def _day(seconds: float) -> datetime.date:
    return datetime.date.fromtimestamp(seconds)
