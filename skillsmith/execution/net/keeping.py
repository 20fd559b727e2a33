"""Taking a file's content into a run's record, and telling afterwards whether it was needed."""

from __future__ import annotations

import errno
import itertools
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress

from skillsmith.execution import files
from skillsmith.execution.net import housekeeping
from skillsmith.execution.net.record import Change, Record, Stop
from skillsmith.execution.net.terms import SMALL, Rank

_SPARE_DISK = 64 << 20


class KeptFiles:
    """A record's `kept/` folder.

    Copies that are required may fill `Terms.room`. Spare ones, of files that `delete` allows to go, may take
    a tenth more.
    """

    def __init__(self, record: Record) -> None:
        self.record = record
        writer = os.urandom(3).hex()  # An agent that is started again has a second watcher.
        self._ids = (f"{writer}-{number}" for number in itertools.count())
        self._taken: dict[str, tuple[bool, int]] = {}
        """For each copy, whether it is spare, and its size."""
        self._free = {False: record.terms.room, True: record.terms.room // 10}
        self._listed: dict[str, dict[str, object]] = {}

    def change_for(self, path: str, status: os.stat_result, rank: Rank) -> Change:
        owner = [status.st_uid, status.st_gid]
        return Change(next(self._ids), path, path, rank, status.st_mode, status.st_ino, owner)

    def keep(self, change: Change, source: str, *, spare: bool = False, leaving: bool = False) -> None:
        """Raises OSError unless the copy is only `spare`. A file that is `leaving` need not be copied."""
        try:
            status = os.lstat(source)
            size, copy = files.room_taken(status), self.record.copy_of(change)
            if size > self._free[spare]:
                raise OSError(errno.EDQUOT, f"a run may keep only {self.record.terms.room / 2**30:g} GB")
            if not (leaving and status.st_nlink == 1 and files.linked(source, copy)):
                if size > SMALL and size > files.room_left(self.record.folder) - _SPARE_DISK:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                files.copy(source, copy)
            change.kept, change.idle = True, False
            self._taken[change.id] = spare, size
            self._free[spare] -= size
            self.list(change)
        except OSError:
            self.drop(change)
            if not spare:
                raise

    def drop(self, change: Change) -> None:
        if change.kept:
            with suppress(OSError):
                os.unlink(self.record.copy_of(change))
            change.kept = False
            spare, size = self._taken.pop(change.id)
            self._free[spare] += size

    def list(self, change: Change) -> None:
        """Write a change to the record, if it differs from what was last written."""
        worth_it = change.kept or not change.idle or change.id in self._listed
        if worth_it and vars(change) != self._listed.get(change.id):
            self.record.add_change(change)
            self._listed[change.id] = dict(vars(change))

    def close(self, change: Change) -> None:
        """The run is over: let go of a copy that turned out to be needless."""
        if change.idle or (change.verb == "moved" and not (change.by_others or change.database)):
            self.drop(change)
        self.list(change)

    def note_size(self) -> None:
        self.record.size = sum(size for _, size in self._taken.values())


def look_again(change: Change, record: Record, *, untouched: bool = False) -> None:
    """Fill in how the run has left a file."""
    now = files.status_of(change.place) if change.place else None
    change.left = now and files.stamp(now)
    if change.place and change.kept:
        change.edited = not (untouched or is_as_kept(change, change.place, record))
    beyond_help = change.place is None and not change.kept and not stat.S_ISDIR(change.mode)
    change.idle = beyond_help or (change.place == change.origin and not change.edited)


def is_as_kept(change: Change, path: str, record: Record) -> bool:
    now = files.status_of(path)
    return now is not None and now.st_mode == change.mode and files.same(path, record.copy_of(change))


def loss(change: Change, record: Record) -> Stop | None:
    """The breach, if an append-only file has lost its start or a protected one has changed."""
    if change.rank < Rank.APPEND_ONLY or not (change.edited and change.place and change.kept):
        return None
    if change.rank == Rank.PROTECTED:
        whole = files.same(change.place, record.copy_of(change))
        return Stop("lost", change.origin, change.rank, "changed the permissions of" if whole else "changed")
    grew = files.starts_with(change.place, record.copy_of(change))
    return None if grew else Stop("lost", change.origin, change.rank, "rewrote")


def in_the_way(changes: Iterable[Change]) -> Iterator[tuple[Change, str]]:
    """Each file that has to give way before a change can be undone."""
    obstacles: dict[str, str | None] = {"/": None}

    def obstacle_to(folder: str) -> str | None:
        unknown = []
        while folder not in obstacles:
            unknown.append(folder)
            folder = os.path.dirname(folder)
        found = obstacles[folder]
        for below in reversed(unknown):
            status = None if found else files.status_of(below)
            obstacles[below] = found = below if status and not stat.S_ISDIR(status.st_mode) else found
        return found

    for change in changes:
        origin = change.origin
        if obstacle := obstacle_to(os.path.dirname(origin)):
            yield change, obstacle
        elif origin != change.place and (status := files.status_of(origin)):
            if not stat.S_ISDIR(status.st_mode):
                yield change, origin
            elif not stat.S_ISDIR(change.mode):
                inside = (entry for _, entry in files.walk(origin) if not entry.is_dir(follow_symlinks=False))
                yield from ((change, entry.path) for entry in inside)
        # A later journal, played back over an earlier database, would wreck it.
        if change.verb != "moved" and (sides := housekeeping.side_files(origin)):
            yield from ((change, side) for side in sides if housekeeping.is_database(origin))
