"""A change that has passed the gate, and waits for a yes."""

from __future__ import annotations

from dataclasses import dataclass, field

from skillsmith.formats.changelog import Seal
from skillsmith.formats.rows import Status
from skillsmith.loop.gate import Intent
from skillsmith.loop.result import Result
from skillsmith.loop.revise import Candidate
from skillsmith.loop.trials import CaseReport
from skillsmith.snapshot import Snapshot
from skillsmith.store.skill import Skill


@dataclass(frozen=True)
class Basis:
    """What the gate judged. `commit` goes ahead only while all of it still stands."""

    skill: Skill
    seals: list[Seal]
    live: str
    change: Candidate
    intent: Intent
    files: Snapshot
    """The change, with the new version in its frontmatter."""


@dataclass(kw_only=True)
class Proposal(Result):
    """A change that has passed the gate. Its findings are what to look at before saying yes."""

    skill: str
    version: str
    previous: str
    message: str
    closes: dict[str, Status]
    """The status that each observation will get."""
    reopens: list[str]
    notes: list[str]
    """The changelog entry's further lines."""
    cases: list[CaseReport]
    changed: list[str]
    diff: str
    commit: str | None = None
    basis: Basis = field(repr=False)
