"""Where the records of real runs are, and how long they stay."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from skillsmith.execution.net.record import Record

DAYS = 14
RUNS_A_SKILL = 100


def new_folder(skill_folder: Path) -> Path:
    """A path for a new record. Its name sorts by age."""
    return skill_folder / f"{time.time_ns()}-{os.urandom(3).hex()}"


def records(skill_folder: Path) -> list[Record]:
    """One skill's records, newest first."""
    found = (Record(str(path)) for path in sorted(skill_folder.glob("[0-9]*-*"), reverse=True))
    return [record for record in found if record.net]


def started(record: Record) -> float:
    return int(os.path.basename(record.folder).partition("-")[0]) / 1e9


def prune(all_skills: Path, room: int) -> None:
    """Remove what is past its age or its number, and then the oldest until the rest fit into `room`."""
    counts: dict[Path, int] = {}
    for path in sorted(all_skills.glob("*/[0-9]*-*"), key=lambda path: path.name, reverse=True):
        with suppress(OSError, ValueError):  # Another run is pruning too.
            record = Record(str(path))
            counts[path.parent] = count = counts.get(path.parent, 0) + 1
            fits, room = room > 0, room - record.size
            fresh = time.time() - started(record) < DAYS * 24 * 3600
            if not (fits and fresh and count <= RUNS_A_SKILL):
                discard(record)


def discard(record: Record) -> None:
    if not record.is_live:
        shutil.rmtree(record.folder, ignore_errors=True)
