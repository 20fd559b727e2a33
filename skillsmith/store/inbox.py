"""Rows that could not be written: the lock was busy, or a host's sandbox had made the skill read-only.

They count at once, and the next command that can write files them. An inbox lies where an agent may write,
so what is in it is checked again, before it counts and before it is filed.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from skillsmith.findings import Finding, SkillsmithError, Unusable
from skillsmith.folders import write_atomically
from skillsmith.frozen import Frozen
from skillsmith.logs.ledger import Ledger, fold
from skillsmith.logs.ledger.cells import Row
from skillsmith.snapshot import ARCHIVE, CHANGELOG, LEDGER, Snapshot
from skillsmith.store.home import Home
from skillsmith.store.inbox_paths import REFUSED, WAITING, delivery_files, inboxes
from skillsmith.store.skill import Skill


class Delivery(Frozen):
    path: Path
    root: Path
    """The top of the skill's home."""
    prefix: str
    lineage: str
    """The id in the skill's seals, so that no other skill in its place gets the rows."""
    rows: Ledger
    accepted: tuple[str, ...]
    """The keys of the questions about them that the owner said yes to."""

    def is_for(self, skill: Skill, logs: Snapshot) -> bool:
        if (self.root, self.prefix) != (skill.home.root, skill.prefix) or LEDGER not in logs:
            return False
        return f'"{self.lineage}"' in logs.text(CHANGELOG)

    def checked(self, skill: Skill, ledger: Ledger) -> tuple[Ledger, list[Finding]]:
        """Its rows with their secrets masked, and whatever keeps them out of `ledger`."""
        from skillsmith.rules import admission

        rows, faults = admission.check(
            (row.value for row in self.rows.folded), ledger, skill.name, self.accepted
        )
        return _as_ledger(rows), faults


def deliver(skill: Skill, lineage: str, rows: Iterable[Row], accepted: Sequence[str] = ()) -> Path:
    """Put the rows into the first inbox that takes them. Each delivery is a file, so it needs no lock."""
    ledger, name = _as_ledger(rows), f"{time.time_ns()}-{os.urandom(4).hex()}{WAITING}"
    places = inboxes(skill.cwd, skill.home.root)
    for place in places:
        # In the home's own inbox the root goes unsaid, so that the repository may move.
        root = "" if place.parent == skill.home.scratch else str(skill.home.root)
        content = [root, skill.prefix, lineage, ledger.text, ledger.archive, list(accepted)]
        with suppress(OSError):
            if not (place.parent / ".gitignore").exists():
                write_atomically(place.parent / ".gitignore", b"*\n")
            write_atomically(place / name, json.dumps(content).encode())
            return place
    message = f"nothing is recorded: neither {LEDGER} nor any inbox can be written"
    hint = f"run it again where you may write to the skill, or to one of {', '.join(map(str, places))}"
    raise Unusable(Finding("store/read-only", message, hint=hint))


def waiting(home: Home) -> list[Delivery]:
    """Those for the home's skills, the oldest first."""
    return [one for one in read(delivery_files(home.cwd, home.root)) if one.root == home.root]


def read(paths: Iterable[Path]) -> list[Delivery]:
    found = []
    for path in paths:
        with suppress(OSError, ValueError, RecursionError):  # It has just been filed, or is not ours.
            match json.loads(path.read_bytes()):
                case [str(root), str(prefix), str(lineage), str(text), str(archive), [*keys]]:
                    home = Path(root) if root else path.parents[2]
                    found.append(Delivery(path, home, prefix, lineage, Ledger(text, archive), tuple(keys)))
    return found


def merged(skill: Skill, ledger: Ledger, deliveries: Iterable[Delivery]) -> tuple[Ledger, list[Delivery]]:
    """The ledger with their rows, and those deliveries that do not pass."""
    checked = [(one, *one.checked(skill, ledger)) for one in deliveries]
    passed = (rows for _, rows, faults in checked if not faults)
    return ledger.joined(*passed), [one for one, _, faults in checked if faults]


def logs_of(skill: Skill) -> Snapshot:
    """A skill's logs as they will be once its rows are filed."""
    deliveries = waiting(skill.home)
    logs = skill.logs()  # Read second, so that a row which is being filed is in one of the two.
    with suppress(SkillsmithError):  # Whoever opens the ledger is told what is wrong with it.
        if own := [one for one in deliveries if one.is_for(skill, logs)]:
            ledger, _ = merged(skill, Ledger.of(logs), own)
            texts = {LEDGER: ledger.text, ARCHIVE: ledger.archive}
            return logs.replacing({name: text for name, text in texts.items() if text})
    return logs


def refusals(skill: Skill, logs: Snapshot) -> list[Finding]:
    """A warning for each fault that has kept a delivery out of the ledger."""
    refused = read(delivery_files(skill.home.cwd, skill.home.root, REFUSED))
    hint = (
        "record it again with `skillsmith learn {skill} TEXT` or "
        "`skillsmith observe {skill} TEXT --category C --evidence TEXT`, then delete this file"
    )
    return [
        Finding(
            "store/refused", f"this was not filed: {fault.message}", "warning", path=str(one.path), hint=hint
        )
        for one in refused
        if one.is_for(skill, logs)
        for fault in one.checked(skill, Ledger.of(logs))[1]
    ]


def _as_ledger(rows: Iterable[Row]) -> Ledger:
    """With the last state of each row."""
    latest = {fold.name(row): replace(row, line=None) for row in rows}
    return Ledger("").with_rows(*latest.values())
