"""What a ledger holds: runs, observations and rules, always in English keywords."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from skillsmith.frozen import Frozen

Language = Literal["en", "zh"]
Signal = Literal["red", "yellow"]
Status = Literal["watching", "to-verify", "revised", "dropped"]
MarkKind = Literal["same-as", "holds", "fixed", "extended", "dropped", "revised", "reopened", "left-due"]

RED_CATEGORIES = ("data-loss", "crash", "guardrail", "security")
CORRECTION = "correction"
YELLOW_CATEGORIES = (
    *("drift", "false-positive", "false-negative", "noise", "threshold"),
    *("classification", "wording", "slow", "experience", CORRECTION),
)
CATEGORIES = (*RED_CATEGORIES, *YELLOW_CATEGORIES)

OPEN: tuple[Status, ...] = ("watching", "to-verify")
PENDING = "pending"
CLEAR = "clear"
PLANNED = "planned change"
"""How the trigger starts in a row of Runs that logs the owner's own change, and is no run."""
IMPORTED = "import"
"""In the Run cell of an observation that came from another tool's file."""
LOCAL = "Only in "
"""How the Action cell starts in a correction that holds in one project, where the skill serves others too."""
LAPSED = "lapsed:"
"""How the note starts in the mark of a row that nobody decided to drop."""

_ORIGIN = re.compile(r" ?[(（](?P<source>O[0-9]+(?:-[a-z0-9]+)?)(?:, only in (?P<project>[^()]+))?[)）]$")


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    date: datetime.date | None
    version: str
    trigger: str
    result: str
    reflection: str = PENDING
    """`pending`, `clear`, or the IDs of its observations joined by ", "."""
    archived: bool = False
    line: int | None = field(default=None, compare=False)


class Mark(Frozen):
    """Something that happened to an observation. Marks are appended to its Action cell."""

    date: datetime.date
    kind: MarkKind
    note: str = ""
    """For `same-as`, the other observation's ID."""

    def __str__(self) -> str:
        return f"[{self.date} {self.kind}: {self.note}]" if self.note else f"[{self.date} {self.kind}]"


@dataclass(frozen=True, slots=True)
class Observation:
    id: str
    date: datetime.date | None
    run: str
    """The run's ID, IMPORTED, or "" for a note made outside a run."""
    signal: Signal
    category: str
    text: str
    evidence: str = ""
    action: str = ""
    """The Action cell without its marks."""
    status: Status = "watching"
    review_by: datetime.date | None = None
    marks: tuple[Mark, ...] = ()
    archived: bool = False
    line: int | None = field(default=None, compare=False)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_correction(self) -> bool:
        return self.category == CORRECTION

    @property
    def is_local(self) -> bool:
        return self.is_correction and self.action.startswith(LOCAL)

    @property
    def is_withdrawn(self) -> bool:
        """Whether somebody dropped it. One that only lapsed may have stayed away because its rule works."""
        reason = next((mark.note for mark in reversed(self.marks) if mark.kind == "dropped"), "")
        return self.status == "dropped" and not reason.startswith(LAPSED)

    @property
    def same_as(self) -> str | None:
        return next((mark.note for mark in self.marks if mark.kind == "same-as"), None)

    def moved_on(self, mark: Mark, status: Status, review_by: datetime.date | None) -> Observation:
        """The row's next state. Status never changes without a mark, so two states can be ordered."""
        return replace(self, marks=(*self.marks, mark), status=status, review_by=review_by)


class Rule(Frozen):
    text: str
    """One line, with any "(O001)" or "(O001, only in acme/shop)" at its end."""
    archived: bool = False
    line: int | None = field(default=None, compare=False)

    @classmethod
    def of(cls, words: str, source: str = "", project: str = "") -> Rule:
        origin = f"{source}, only in {project}" if project else source
        return cls(f"{words} ({origin})" if source else words)

    @property
    def words(self) -> str:
        return _ORIGIN.sub("", self.text)

    @property
    def source(self) -> str:
        """The ID of the observation that taught it, or ""."""
        return found["source"] if (found := _ORIGIN.search(self.text)) else ""

    @property
    def project(self) -> str:
        """The only project that it holds in, or ""."""
        return (found["project"] or "") if (found := _ORIGIN.search(self.text)) else ""


class Activity(Frozen):
    """One skill's rows, oldest first, with statuses as they count."""

    runs: Sequence[Run]
    observations: Sequence[Observation]
