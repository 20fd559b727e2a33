"""A conversation begins: say in a few lines what is due.

The ledgers are read without git, and what they say is cached until a log changes or a review date passes.
"""

from __future__ import annotations

import datetime
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from skillsmith import __version__
from skillsmith.findings import SkillsmithError
from skillsmith.hooks.hosts import Event
from skillsmith.hooks.wording import bullets
from skillsmith.snapshot import LOGS
from skillsmith.store.folders import cache_folder, key_of, write_atomically
from skillsmith.store.library import Library, discover

MAX_LINES = 5
_KINDS = (("ledger/due", "error"), ("ledger/due", "warning"), ("ledger/overdue", "warning"))
"""Most urgent first."""


class _Reading(TypedDict):
    stamp: str
    until: str
    """The last day on which `items` holds."""
    items: list[tuple[int, str]]
    """For each open observation that calls for something, its place in _KINDS and a message."""


def agenda(event: Event, folders: list[str]) -> str:
    library = Library(cwd=event.cwd)
    readings: dict[str, _Reading] = {}
    for top in dict.fromkeys(map(os.path.realpath, folders)):
        readings |= _readings(library, Path(top), readings)
    pressing = sorted((tuple(min(one["items"])), folder) for folder, one in readings.items() if one["items"])
    if not pressing:
        return ""
    lines = []
    for (_, message), folder in pressing[:MAX_LINES]:
        others = len(readings[folder]["items"]) - 1
        lines.append(f"{Path(folder).name}: {message}" + f" (and {others} more)" * bool(others))
    if len(pressing) > MAX_LINES:
        lines.append(f"and {len(pressing) - MAX_LINES:,} more skills")
    return (
        f"skillsmith: these skills need attention.\n{bullets(lines, 4_000, '`skillsmith audit`')}\n"
        "Mention it to the user when it bears on their task. `skillsmith audit NAME` gives the next steps."
    )


def _readings(library: Library, top: Path, known: dict[str, _Reading]) -> dict[str, _Reading]:
    cache = cache_folder() / "due" / f"{key_of(top)}.json"
    earlier: dict[str, Any] = {}
    with suppress(OSError, ValueError):
        earlier = json.loads(cache.read_bytes())
    today = datetime.date.today()
    readings = {}
    for folder in map(str, discover(top, [])):
        reading, stamp = known.get(folder) or earlier.get(folder), _stamp(folder)
        if reading is None or reading["stamp"] != stamp or reading["until"] < str(today):
            reading = _read(library, Path(folder), stamp, today)
        readings[folder] = reading
    if readings != earlier:
        with suppress(OSError):
            write_atomically(cache, json.dumps(readings).encode(), durable=False)
    return readings


def _stamp(folder: str) -> str:
    facts = [__version__]
    for log in LOGS:
        with suppress(OSError):
            stat = os.stat(f"{folder}/{log}")
            facts.append(f"{log} {stat.st_ino} {stat.st_size} {stat.st_ctime_ns}")
    return " ".join(facts)


def _read(library: Library, folder: Path, stamp: str, today: datetime.date) -> _Reading:
    from skillsmith.formats.changelog import Changelog
    from skillsmith.formats.ledger import Ledger
    from skillsmith.rules import stale, triage
    from skillsmith.store.baseline import looks_governed

    skill, rows = library.skill_at(folder), []
    with suppress(SkillsmithError, OSError):  # `audit` reports a log that can't be read.
        if looks_governed(skill):
            logs = skill.logs()
            rows = Ledger.of(logs).observations
            entries = Changelog.of(logs).entries if any(row.status == "revised" for row in rows) else []
            rows = triage.as_proven(rows, {id for entry in entries for id in entry.seal.closes})
    items: dict[str | None, tuple[int, str]] = {}
    for finding in stale.check(stale.Activity((), rows), today):
        if (kind := (finding.rule, finding.severity)) in _KINDS:
            items.setdefault(finding.subject, (_KINDS.index(kind), finding.message))
    dates = (row.review_by for row in rows if row.is_open and row.review_by and row.review_by >= today)
    return _Reading(stamp=stamp, until=str(min(dates, default=datetime.date.max)), items=list(items.values()))
