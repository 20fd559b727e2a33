"""A conversation begins: say in a few lines what is due.

The ledgers are read without git, which would double the time.
"""

from __future__ import annotations

import datetime
from contextlib import suppress
from pathlib import Path

from skillsmith.findings import SkillsmithError
from skillsmith.hooks.context import bullets
from skillsmith.hosts.host import Event
from skillsmith.logs.rows import Activity, Observation
from skillsmith.rules import stale, triage
from skillsmith.store.cache import Cache
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey.workers import in_parallel

MAX_LINES = 5
_KINDS = (("ledger/due", "error"), ("ledger/due", "warning"), ("ledger/overdue", "warning"))
"""Most urgent first."""


def agenda(event: Event, folders: list[str]) -> str:
    library = Library(cwd=event.cwd)
    around = library.surroundings()
    tops = (*library.folders(around), *map(Path, folders))
    found = {folder for top in tops for folder in around.scanner.below(top, [])}
    skills = library.skills_at(found)
    items = dict(zip((str(skill.folder) for skill in skills), in_parallel(_items, skills), strict=True))
    pressing = sorted((min(own), folder) for folder, own in items.items() if own)
    if not pressing:
        return ""
    lines = []
    for (_, message), folder in pressing[:MAX_LINES]:
        others = len(items[folder]) - 1
        lines.append(f"{Path(folder).name}: {message}" + f" (and {others} more)" * bool(others))
    if len(pressing) > MAX_LINES:
        lines.append(f"and {len(pressing) - MAX_LINES:,} more skills")
    return (
        f"skillsmith: these skills need attention.\n{bullets(lines, 4_000, '`skillsmith audit`')}\n"
        "Mention it to the user when it bears on their task. `skillsmith audit NAME` gives the next steps."
    )


def _items(skill: Skill) -> list[tuple[int, str]]:
    """For each open observation that calls for something, its place in _KINDS and a message."""
    rows: list[Observation] = []
    with suppress(SkillsmithError, OSError):  # `audit` reports a log that can't be read.
        if looks_governed(skill):
            with Cache(skill) as memo:
                rows = memo.get("observations", lambda: _observations(skill))
    items: dict[str | None, tuple[int, str]] = {}
    for finding in stale.check(Activity((), rows), datetime.date.today()) if rows else ():
        if (kind := (finding.rule, finding.severity)) in _KINDS:
            items.setdefault(finding.subject, (_KINDS.index(kind), finding.message))
    return list(items.values())


def _observations(skill: Skill) -> list[Observation]:
    from skillsmith.logs.changelog import Changelog
    from skillsmith.logs.ledger import Ledger

    logs = skill.logs()
    rows = Ledger.of(logs).observations
    entries = Changelog.of(logs).entries if any(row.status == "revised" for row in rows) else []
    return triage.as_proven(rows, {id for entry in entries for id in entry.seal.closes})
