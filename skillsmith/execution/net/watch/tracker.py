"""Which files the run has made, and where those that were there before have gone.

We answer a call before it happens, and never hear how it went. So what a call would do is only
`expect`ed, and is entered here once the disk shows it.
"""

from __future__ import annotations

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from skillsmith.execution import files
from skillsmith.execution.net import housekeeping, keeping
from skillsmith.execution.net.housekeeping import Place
from skillsmith.execution.net.keeping import KeptFiles
from skillsmith.execution.net.record import Change, Stop
from skillsmith.execution.net.terms import Rank, Ranking
from skillsmith.execution.net.watch.calls import Call
from skillsmith.execution.net.watch.turns import Turns
from skillsmith.execution.net.watch.writers import Writers

_NEWEST_COPIES = 16


@dataclass(eq=False)
class Original:
    """A file that was there before the run. It keeps its standing wherever it goes."""

    change: Change
    housekeeping: Place | None
    inode: int
    """The one that it has now: a file that the run renames onto it takes its place."""
    replacer: int | None = None
    """The thread that has tried to rename a file of the run's onto it."""


class _Expected(NamedTuple):
    thread: int
    since: float
    path: str
    before: int | None
    """The inode at `path` until the call has happened."""
    happened: Callable[[os.stat_result | None], None]
    failed: Callable[[], None] | None


class Tracker:
    def __init__(self, kept_files: KeptFiles, ranking: Ranking) -> None:
        self._kept_files, self._ranking = kept_files, ranking
        self.writers, self.turns = Writers(), Turns()
        self.expected: list[_Expected] = []
        self._originals: list[Original] = []
        self._at: dict[str, Original] = {}
        self._made: dict[str, int] = {}
        self._made_by_name: dict[str, list[str]] = defaultdict(list)
        self._shared: set[str] = set()
        """Files of the run's that somebody else has written to."""
        self._awaited: dict[str, Original] = {}

    def original(self, path: str, status: os.stat_result) -> Original | None:
        """None if the run made the file."""
        if self._made.get(path) == status.st_ino:
            return None
        known = self._at.get(path)
        if known and known.inode == status.st_ino:
            return known
        is_folder = stat.S_ISDIR(status.st_mode)
        rank, place = (
            (Rank.UNLISTED, self._ranking.of_folder(path).place) if is_folder else self._ranking.of(path)
        )
        found = self._at[path] = Original(
            self._kept_files.change_for(path, status, rank), place, status.st_ino
        )
        found.change.database = place.path if place and place.is_database else None
        self._originals.append(found)
        return found

    def expect(
        self,
        thread: int,
        path: str,
        now: os.stat_result | None,
        happened: Callable[[os.stat_result | None], None],
        failed: Callable[[], None] | None = None,
    ) -> None:
        """Call `happened` once something other than `now` is at `path`, or `failed` if it never is."""
        before = now.st_ino if now else None
        self.expected.append(_Expected(thread, time.monotonic(), path, before, happened, failed))

    def wait_for_turn(self, call: Call) -> bool:
        """Whether other threads have been at its paths. Then what `call` saw there may be out of date."""
        threads = self.turns.wait_for(call)
        for thread in threads:
            self.catch_up(thread)
        return bool(threads)

    def catch_up(self, caller: int | None = None, *, ended: bool = False) -> None:
        """Enter what has happened. The `caller` of a new call has finished its last one."""
        expected, self.expected = self.expected, []
        for one in expected:
            over = ended or one.thread == caller or _is_past(one)
            status = files.status_of(one.path)
            if (status.st_ino if status else None) != one.before:
                one.happened(status)
            elif not over:
                self.expected.append(one)
            elif one.failed:
                one.failed()
        for path in self.writers.others():
            if path in self._made:
                self._shared.add(path)
            elif (original := self._at.get(path)) and (
                original.change.kept or original.change.origin != path
            ):
                original.change.by_others = True

    def made(self, path: str, status: os.stat_result | None) -> None:
        if status is None:
            return
        if original := self._awaited.pop(path, None):
            self._arrive(original, path, status.st_ino)
        else:
            self._made[path] = status.st_ino
            self._made_by_name[path.rpartition("/")[2]].append(path)

    def deleted(self, path: str, *, to_be_replaced: bool = False) -> None:
        self._made.pop(path, None)
        self._shared.discard(path)
        self.writers.moved(path, None)
        if original := self._at.pop(path, None):
            original.change.place = None
            if to_be_replaced:
                self._awaited[path] = original

    def moved(self, moves: list[tuple[str, str]]) -> None:
        """All at once, since two files may swap their names."""
        lifted = [(self._made.pop(old, None), self._at.pop(old, None), old, new) for old, new in moves]
        for inode, original, old, new in lifted:
            if inode is not None and (edited := self._at.get(new)):
                self._arrive(edited, new, inode)
            else:
                self.deleted(new)
                if inode is not None:
                    self._made[new] = inode
                    self._made_by_name[new.rpartition("/")[2]].append(new)
                elif original:
                    self._arrive(original, new, original.inode)
            self.writers.moved(old, new)

    def left_workspace(self, path: str, inode: int) -> None:
        """The original counts as deleted. The file that lives on outside is the run's own."""
        self.deleted(path)
        self._made[path] = inode

    def copy_of(self, path: str) -> str | None:
        """A file that the run has made in the workspace, with this one's content."""
        name = path.rpartition("/")[2]
        empty = not os.lstat(path).st_size  # All empty files look alike, so those go by name.
        newest = () if empty else islice(reversed(self._made), _NEWEST_COPIES)
        for other in chain(newest, reversed(self._made_by_name.get(name, ()))):
            fits = other in self._made and self._ranking.is_inside(other) and files.same(other, path)
            if fits and not self._ranking.of(other).place:
                return other
        return None

    def new_version_of(self, original: Original) -> str | None:
        """An editor moves a file aside, writes a new one under its name, and deletes the old one."""
        origin = original.change.origin
        status = files.status_of(origin) if origin in self._made and origin not in self._shared else None
        is_ours = status and stat.S_ISREG(status.st_mode) and self._made[origin] == status.st_ino
        return origin if is_ours else None

    def lives_on(self, path: str, copy: str) -> None:
        """The file at `path` is deleted, and one of the run's takes its standing."""
        if copy in self._made and path in self._at:
            self._arrive(self._at.pop(path), copy, self._made.pop(copy))

    def start_over(self, original: Original) -> None:
        """Somebody else has changed it since it was kept, so what it holds now must be kept as well."""
        earlier = original.change
        self._originals.append(Original(earlier, original.housekeeping, original.inode))
        fresh = self._kept_files.change_for(earlier.origin, os.lstat(earlier.place or ""), earlier.rank)
        original.change = replace(fresh, place=earlier.place)

    def _arrive(self, original: Original, path: str, inode: int) -> None:
        self._at[path] = original
        original.change.place, original.inode, original.replacer = path, inode, None
        if not original.housekeeping:
            self.writers.watch(path.rpartition("/")[0])

    def settle(self, *, final: bool) -> Iterator[Stop]:
        """Write down how each file is now, and give the breaches that only this shows."""
        self.catch_up(ended=final)
        record = self._kept_files.record
        for original in self._originals:
            change = original.change
            if change.place and (change.kept or change.place != change.origin):
                now = files.status_of(change.place)
                change.by_others |= now is None or now.st_ino != original.inode
            keeping.look_again(change, record)
            being_written = not final and self.writers.is_open(change.place or "")
            if not (change.by_others or being_written) and (stop := keeping.loss(change, record)):
                yield stop
        self._pass_over_housekeeping()
        for original in self._originals:
            (self._kept_files.close if final else self._kept_files.list)(original.change)
        live = [original.change for original in self._originals if not original.change.idle]
        if leftovers := {path: stamp for _, path in keeping.in_the_way(live) if (stamp := self._own(path))}:
            record.add_leftovers(leftovers)
        self._kept_files.note_size()

    def _pass_over_housekeeping(self) -> None:
        """A side file goes back only with its database, and a tool's folder only if it was wrecked."""
        changed = {one.change.origin for one in self._originals if not one.change.idle}
        places = {one.housekeeping for one in self._originals if one.housekeeping}
        undone = {p for p in places if (p.path in changed if p.is_database else p.is_wrecked())}
        for one in self._originals:
            if (place := one.housekeeping) and place.is_database:
                one.change.idle = place not in undone or not (one.change.kept or one.change.place)
            elif place:
                one.change.idle |= place not in undone or (place.replaceable and not one.change.place)

    def _own(self, path: str) -> files.Stamp | None:
        status = files.status_of(path)
        if status is None or path in self._shared:
            return None
        is_side_file = path.endswith(housekeeping.SIDE_FILES)
        return files.stamp(status) if is_side_file or self._made.get(path) == status.st_ino else None


def _is_past(expected: _Expected) -> bool:
    """Whether the caller has had its chance: it is gone, or has long been busy with something else."""
    waited = time.monotonic() - expected.since
    return waited > 5 or (waited > 0.05 and not os.path.exists(f"/proc/{expected.thread}"))
