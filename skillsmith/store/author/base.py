"""The base of a merge: the author's version that we last took, rebuilt from the seals and git."""

from __future__ import annotations

from collections.abc import Collection

from skillsmith.frozen import Frozen
from skillsmith.logs.origin import Origin
from skillsmith.logs.seal import Seal
from skillsmith.rules.merge import origins
from skillsmith.snapshot import Snapshot
from skillsmith.store.baseline import Baseline


class Base(Frozen):
    files: Snapshot
    version: str
    """Our version that took it."""
    is_first: bool
    """Whether it is what was adopted, with any edits that were made before."""
    is_exact: bool
    """False where git has lost versions that the seals can't stand in for."""


def last_taken(baseline: Baseline, ours: Snapshot, theirs: Snapshot, shared: Collection[Seal] = ()) -> Base:
    """The base for merging `theirs` with `ours`.

    `shared` has the seals in the author's own changelog, if the author governs the skill too.
    """
    seals = [entry.seal for entry in baseline.entries]
    taken = next((seal for seal in seals if seal in shared or _takes(seal)), seals[-1])
    steps = [taken.origin] if taken.origin and _takes(taken) and taken not in shared else []
    seal, is_exact = taken, True
    while (files := baseline.files_of(seal)) is None:
        later = [one for one in reversed(seals[: seals.index(seal)]) if seal.digest in one.after]
        if not later:
            files, is_exact = ours, False
            break
        child = next((one for one in later if one.after[0] == seal.digest), later[0])
        if child.origin and child.after[0] == seal.digest:
            steps.insert(0, child.origin)
        else:
            is_exact = False
        seal = child
    base = origins.trace_back(files, steps, [ours, theirs])
    return Base(base, taken.version, taken == seals[-1] and taken not in shared, is_exact)


def origin_of(baseline: Baseline, files: Snapshot, authors: Snapshot | None) -> Origin | None:
    """For the seal of a new version. `authors` is the author's version, if the change takes one."""
    if authors is not None:
        return origins.record(files, authors, is_authors=True)
    if not any(_takes(entry.seal) for entry in baseline.entries):
        return None
    previous = baseline.files_of(baseline.newest)
    return None if previous is None else origins.record(files, previous, is_authors=False)


def taken_by(seal: Seal, files: Snapshot) -> Snapshot | None:
    """The author's version that a seal took, if it took one. `files` are the seal's."""
    return origins.trace_back(files, [seal.origin]) if seal.origin and _takes(seal) else None


def _takes(seal: Seal) -> bool:
    return seal.origin is not None and seal.origin.is_authors
