"""What is due or overdue, quickly. The ledgers are read without git, which would double the time."""

from __future__ import annotations

import datetime
from contextlib import suppress
from pathlib import Path

from skillsmith.findings import SkillsmithError
from skillsmith.kinds import Kind
from skillsmith.logs.rows import Activity, Observation
from skillsmith.rules import stale, triage
from skillsmith.store.cache import Cache
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey.workers import in_parallel


def pressing(library: Library, folders: list[str]) -> list[tuple[str, list[str]]]:
    """Each skill's name and messages, the most urgent first. `folders` has skills beside the library's."""
    around = library.surroundings()
    tops = (*library.folders(around), *map(Path, folders))
    skills = library.skills_at({folder for top in tops for folder in around.scanner.below(top, [])})
    found = zip(map(sorted, in_parallel(_items, skills)), (skill.folder for skill in skills), strict=True)
    ordered = sorted((items[0], folder, items) for items, folder in found if items)
    return [(folder.name, [message for _, message in items]) for _, folder, items in ordered]


def _items(skill: Skill) -> list[tuple[int, str]]:
    """For each open observation that calls for something, its rank (red, due, overdue) and a message."""
    rows: list[Observation] = []
    with suppress(SkillsmithError, OSError):  # `audit` reports a log that can't be read.
        if looks_governed(skill):
            with Cache(skill) as cache:
                rows = cache.get("observations", lambda: _observations(skill))
    items: dict[str | None, tuple[int, str]] = {}
    for finding in stale.check(Activity((), rows), datetime.date.today()) if rows else ():
        if finding.is_(Kind.DUE | Kind.OVERDUE):
            rank = 0 if finding.severity == "error" else 1 if finding.is_(Kind.DUE) else 2
            items.setdefault(finding.subject, (rank, finding.message))
    return list(items.values())


def _observations(skill: Skill) -> list[Observation]:
    from skillsmith.logs.changelog import Changelog
    from skillsmith.logs.ledger import Ledger

    logs = skill.logs()
    rows = Ledger.of(logs).observations
    entries = Changelog.of(logs).entries if any(row.status == "revised" for row in rows) else []
    return triage.as_proven(rows, {id for entry in entries for id in entry.seal.closes})
