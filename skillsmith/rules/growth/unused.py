"""`library/unused`: a skill that agents pass over while they use its fellows."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from skillsmith.findings import Finding
from skillsmith.logs import tallies
from skillsmith.logs.rows import Run
from skillsmith.snapshot import LEDGER

DAYS = 30
LIBRARY_USES = 20
"""With fewer uses in all, the hooks may not be installed, and silence shows nothing."""


class Record(NamedTuple):
    """One governed skill's use."""

    since: datetime.date | None
    """The day of its first row."""
    uses: int
    last_used: datetime.date | None

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Record:
        versions = tallies.usage(runs)
        return cls(
            min((run.date for run in runs if run.date), default=None),
            sum(version.uses for version in versions),
            max((version.last_used for version in versions if version.last_used), default=None),
        )


def check(library: Mapping[Path, Record]) -> dict[Path, Finding]:
    """Days are counted up to the library's last use, so a month away from the project makes nothing unused.

    It is only ever a note: a skill for a rare day is still worth having.
    """
    uses = sum(record.uses for record in library.values())
    last = max((record.last_used for record in library.values() if record.last_used), default=None)
    if uses < LIBRARY_USES or last is None:
        return {}
    hint = (
        "if it should have been picked, say when in its description (`skillsmith revise {skill}`); "
        "if not, `skillsmith remove {skill}` makes room for the others"
    )
    return {
        folder: Finding(
            "library/unused",
            f"no use seen since it came in on {record.since}, while the other skills have had {uses:,}",
            "note",
            path=LEDGER,
            hint=hint,
            subject="unused",
        )
        for folder, record in library.items()
        if not record.uses and record.since and (last - record.since).days >= DAYS
    }
