"""Rows that were recorded while the lock was busy. They count at once, and the next writer files them."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skillsmith.findings import SkillsmithError
from skillsmith.folders import write_atomically
from skillsmith.logs.ledger import Ledger
from skillsmith.snapshot import ARCHIVE, LEDGER, Snapshot
from skillsmith.store.home import INBOX, Home
from skillsmith.store.skill import Skill


@dataclass(frozen=True)
class Delivery:
    path: Path
    prefix: str
    """The skill's."""
    rows: Ledger


def deliver(skill: Skill, rows: Ledger) -> None:
    """Each delivery is a file of its own, so that it needs no lock."""
    path = skill.home.made_scratch() / INBOX / f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    write_atomically(path, json.dumps([skill.prefix, rows.text, rows.archive]).encode())


def waiting(home: Home) -> list[Delivery]:
    """The oldest first."""
    found = []
    for path in sorted((home.scratch / INBOX).glob("[!.]*.json")):
        with suppress(FileNotFoundError, ValueError):  # It has just been filed, or is not ours.
            prefix, text, archive = json.loads(path.read_bytes())
            found.append(Delivery(path, prefix, Ledger(text, archive)))
    return found


def logs_of(skill: Skill) -> Snapshot:
    """A skill's logs as they will be once its rows are filed."""
    own = [delivery for delivery in waiting(skill.home) if delivery.prefix == skill.prefix]
    logs = skill.logs()  # Read second, so that a row which is being filed is in one of the two.
    if own and LEDGER in logs:
        with suppress(SkillsmithError):  # Whoever opens the ledger is told what is wrong with it.
            ledger = Ledger.of(logs).joined(*(delivery.rows for delivery in own))
            texts = {LEDGER: ledger.text, ARCHIVE: ledger.archive}
            return logs.replacing({name: text for name, text in texts.items() if text})
    return logs
