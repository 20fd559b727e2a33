"""A use that a hook sees: what the agent is told, and counting it. It changes no file in the work tree.

This runs on every use, so it imports next to nothing unless the skill has changed since the last one.
"""

from __future__ import annotations

from skillsmith.store.uses import counter, kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillsmith.loop.hooked.handover import Handover


def handover(folder: str, cwd: str) -> Handover | None:
    """For the skill in a real `folder`, used in `cwd`. None if it is not governed."""
    key = f"{folder}\0{cwd}"
    if (found := kept.get(key)) is None:
        import time

        from skillsmith.loop.hooked.handover import prepare

        started = time.time_ns()
        fresh, rests_on = prepare(folder, cwd)
        found = [fresh]
        if rests_on:
            kept.put(key, found, rests_on, started)
    return found[0]  # type: ignore[no-any-return]


def count_use(skill: Handover, host: str) -> tuple[str, int]:
    """Returns the use's ID, which `reflect` takes as a run's, and which use of this version it is."""
    id, here = counter.add_use(skill["counter"], skill["version"], host)
    return id, here + skill["uses_elsewhere"]


def count_friction(counter_path: str, use: str) -> None:
    counter.add_friction(counter_path, use)
