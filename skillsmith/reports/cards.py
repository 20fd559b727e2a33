"""Each skill as the audit's page shows it."""

from __future__ import annotations

import datetime
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import quote

from skillsmith.findings import Finding
from skillsmith.frozen import Frozen
from skillsmith.kinds import Kind
from skillsmith.secrets import redact
from skillsmith.survey.audit.dossiers import Dossier
from skillsmith.survey.audit.waiting import Waiting
from skillsmith.survey.show import Shown
from skillsmith.survey.views import ShownObservation

CLOSED_SHOWN = 50
ABOUT_ROWS = Kind.DUE | Kind.BLOCKS_RUNS | Kind.OVERDUE
"""Findings that the page shows as their observation. The row gets the hint of the first kind here."""
COLOURS = {"error": "red", "warning": "yellow", "note": ""}
"""What the signal filter takes a finding for."""


class Card(Frozen):
    label: str
    """Its name, or its path where two have one name."""
    folder: str
    shown: Shown | None
    findings: list[Finding]
    """Those that no observation stands for."""
    calls: dict[str, Finding]
    """By an observation's ID, the finding that calls for its revision or else its review."""
    open: list[ShownObservation]
    closed: list[ShownObservation]
    """Newest first."""
    refusals: list[Finding]
    draft: Waiting | None

    @cached_property
    def anchor(self) -> str:
        """It stays the same from one audit to the next, so a link to it can be kept."""
        return f"skill-{quote(os.fsencode(redact(self.label)))}"

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)

    @property
    def signals(self) -> list[str]:
        rows = {row.signal for row in (*self.open, *self.closed[:CLOSED_SHOWN])}
        return sorted({*rows, *(COLOURS[f.severity] for f in (*self.findings, *self.refusals))} - {""})

    @property
    def rank(self) -> tuple[bool, ...]:
        """Those that need somebody come first."""
        red = any(row.due and row.signal == "red" for row in self.open)
        return not (red or self.refusals), not self.calls, not self.errors, not self.open

    def is_refused_for(self, finding: Finding) -> bool:
        return any(finding.identity == reason.identity for reason in self.refusals)


def days_late(rows: Sequence[ShownObservation], today: datetime.date) -> int:
    """How many days the most overdue of them is late."""
    return max((row.days_late(today) for row in rows), default=0)


def cards(dossiers: Sequence[Dossier], drafts: Sequence[Waiting]) -> list[Card]:
    names = Counter(dossier.skill.name for dossier in dossiers)
    draft_of = {draft.path: draft for draft in drafts}

    def card(dossier: Dossier) -> Card:
        skill, rows = dossier.skill, dossier.shown.observations if dossier.shown else []
        about_rows = [
            f
            for kind in (Kind.DUE, Kind.BLOCKS_RUNS, Kind.OVERDUE)
            for f in dossier.findings
            if f.is_(kind) and dossier.shown
        ]
        return Card(
            label=skill.name if names[skill.name] == 1 else skill.shown("."),
            folder=skill.shown("."),
            shown=dossier.shown,
            findings=[f for f in dossier.findings if not f.is_(ABOUT_ROWS) or not dossier.shown],
            calls={finding.subject or "": finding for finding in reversed(about_rows)},
            open=[row for row in rows if row.is_open],
            closed=[row for row in reversed(rows) if not row.is_open],
            refusals=dossier.refusals,
            draft=draft_of.get(skill.folder),
        )

    return sorted(map(card, dossiers), key=lambda one: (one.rank, one.label.casefold()))
