"""One skill's uses on this machine, in a file that all worktrees of its repository share."""

from __future__ import annotations

import os
import time

from skillsmith import local

RECENT = 50
"""How many of the latest uses are stored individually."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Use(TypedDict):
        id: str
        """Such as `U12`."""
        version: str
        host: str
        time: float
        friction: bool

    class Count(TypedDict):
        uses: int
        friction: int
        time: float
        """Of the last use."""

    class Counter(TypedDict):
        name: str
        """Tells this file's counts from those of other machines, once they are in the ledger."""
        versions: dict[str, Count]
        recent: list[Use]
        """The newest last."""


def path_of(shared: str, lineage: str) -> str:
    """`shared` is the skill's `Home.shared`, and `lineage` what its seals call the skill."""
    return local.state("uses", name_of(shared, lineage))


def name_of(shared: str, lineage: str) -> str:
    return f"{local.file_name(f'{shared} {lineage}')}.json"


def names() -> set[str]:
    """Those of all the counters that there are."""
    try:
        return set(os.listdir(local.state("uses")))
    except OSError:
        return set()


def read(path: str) -> Counter:
    found: Counter | None = local.read(path)
    if isinstance(found, dict) and {"name", "versions", "recent"} <= found.keys():
        return found
    return {"name": os.urandom(3).hex(), "versions": {}, "recent": []}


def add_use(path: str, version: str, host: str) -> tuple[str, int]:
    """Returns the use's ID, and how many the version has now had."""
    with local.Lock(f"{path}.lock"):
        counter, now = read(path), time.time()
        count = counter["versions"].setdefault(version, {"uses": 0, "friction": 0, "time": now})
        count["uses"] += 1
        count["time"] = now
        id = f"U{sum(one['uses'] for one in counter['versions'].values())}"
        use: Use = {"id": id, "version": version, "host": host, "time": now, "friction": False}
        counter["recent"] = [*counter["recent"], use][-RECENT:]
        local.write(path, counter)
    return id, count["uses"]


def add_friction(path: str, id: str) -> None:
    """A use counts once, however much friction it had."""
    with local.Lock(f"{path}.lock"):
        counter = read(path)
        for use in counter["recent"]:
            if use["id"] == id and not use["friction"]:
                use["friction"] = True
                counter["versions"][use["version"]]["friction"] += 1
                local.write(path, counter)
