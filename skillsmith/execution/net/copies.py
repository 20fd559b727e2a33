"""The net for a run that can't be watched: copy the workspace before it, and compare afterwards.

It stops nothing, and can't tell the run's changes from anybody else's.
"""

from __future__ import annotations

import errno
import os
import stat
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillsmith.execution import files
from skillsmith.execution.net import keeping
from skillsmith.execution.net.keeping import KeptFiles
from skillsmith.execution.net.record import Change, Record, Stop
from skillsmith.execution.net.terms import SMALL, Rank, Ranking, is_within
from skillsmith.findings import Finding, Refused
from skillsmith.snapshot import LOGS

_COARSEST_CLOCK_NS = 2 * 10**9
_OUT_OF_REACH = (errno.ENOENT, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)


class Copies:
    def __init__(self, record: Record, named: Sequence[str], max_files: int) -> None:
        """Copy the workspace, and what is protected in the `named` paths outside it."""
        self._record, self._kept_files, self._ranking = record, KeptFiles(record), Ranking(record.terms)
        workspace = record.terms.workspace
        outside = {path for path in (*named, *self._ranking.links) if not is_within(path, workspace)}
        self._tops = [workspace, *sorted(outside if record.terms.protect or record.terms.append_only else ())]
        self._started = time.time_ns()
        self._before: dict[str, os.stat_result] = {}
        self._places: dict[str, int] = {}
        """The housekeeping folders that the latest walk has left out, with their inodes."""
        for path, status in self._walk():
            self._before[path] = status
            if len(self._before) > max_files:
                message = f"{workspace} has over {max_files:,} files, too many to copy before the run"
                hint = "give a smaller folder with `--workspace`, or raise `net_max_files` in skillsmith.yaml"
                raise Refused(Finding("net/too-large", message, hint=hint))
        self._changes = [change for path in self._before if (change := self._copy(path))]
        self._places_before, self._places = self._places, {}

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        records = os.path.dirname(os.path.dirname(self._record.folder))

        def leaves_out(entry: os.DirEntry[str]) -> bool:
            if not entry.is_dir(follow_symlinks=False):  # A hook of ours may write to a ledger meanwhile.
                return entry.name in LOGS and os.path.exists(f"{os.path.dirname(entry.path)}/SKILL.md")
            if is_place := self._ranking.of_folder(entry.path).place is not None:
                self._places[entry.path] = entry.inode()
            return is_place or entry.path == records

        for top in self._tops:
            for path in (top, *(entry.path for _, entry in files.walk(top, leaves_out))):
                if status := files.status_of(path):
                    yield path, status

    def _copy(self, path: str) -> Change | None:
        status = self._before[path]
        if stat.S_ISDIR(status.st_mode):
            return self._kept_files.change_for(path, status, Rank.UNLISTED)
        rank, place = self._ranking.of(path)
        if rank < Rank.APPEND_ONLY and not self._ranking.is_inside(path):
            return None
        change = self._kept_files.change_for(path, status, rank)
        change.database = place.path if place and place.is_database else None
        if rank != Rank.DELETABLE or status.st_size < SMALL:
            try:
                self._kept_files.keep(change, path, spare=rank == Rank.DELETABLE)
            except OSError as error:
                if error.errno not in _OUT_OF_REACH or error.filename != path:
                    raise
        return change

    def settle(self) -> None:
        """Write down what has changed, and let go of the other copies."""
        record, now = self._record, dict(self._walk())
        self._follow_moves(now)
        self._changes += self._moved_places()
        for change in self._changes:
            untouched = self._is_untouched(change.origin, now.get(change.origin))
            keeping.look_again(change, record, untouched=untouched)
            if stop := _breach(change) or keeping.loss(change, record):
                record.add_stop(stop)
        changed = {change.origin for change in self._changes if not change.idle}
        for change in self._changes:
            if change.database:
                change.idle = change.database not in changed
            self._kept_files.close(change)
        ways = keeping.in_the_way(change for change in self._changes if not change.idle)
        record.add_leftovers({path: files.stamp(now[path]) for _, path in ways if path in now})
        self._kept_files.note_size()

    def _is_untouched(self, path: str, now: os.stat_result | None) -> bool:
        """A file that changed just before the run could change again, and keep its times."""
        before = self._before.get(path)
        if now is None or before is None or before.st_ctime_ns > self._started - _COARSEST_CLOCK_NS:
            return False
        return (now.st_ino, now.st_ctime_ns) == (before.st_ino, before.st_ctime_ns)

    def _follow_moves(self, now: dict[str, os.stat_result]) -> None:
        """Set each change's `place`. A file has moved if its content has turned up under another name."""
        arrived = {
            path: status for path, status in now.items() if not _is_one(status, self._before.get(path))
        }
        by_inode = {status.st_ino: path for path, status in arrived.items()}
        missing = [one for one in self._changes if not _is_one(self._before[one.origin], now.get(one.origin))]
        for change in missing:
            change.place = self._renamed(change, by_inode.get(change.inode), now)
            arrived.pop(change.place or "", None)
        missing = [change for change in missing if change.place is None]
        for change in missing:  # an edit, by way of a new file
            if (there := arrived.get(change.origin)) and stat.S_IFMT(there.st_mode) == stat.S_IFMT(
                change.mode
            ):
                change.place = change.origin
                del arrived[change.origin]
        by_size: dict[int, list[str]] = defaultdict(list)
        for path, status in arrived.items():
            by_size[status.st_size].append(path)
        for change in (change for change in missing if change.place is None):
            alike = by_size[self._before[change.origin].st_size]
            if place := next((path for path in alike if self._copied(change, path)), None):
                change.place = place
                alike.remove(place)

    def _moved_places(self) -> list[Change]:
        """A `.git` that has moved with its folder must go back with it."""
        moved_to = {change.origin: change.place for change in self._changes if change.place != change.origin}
        changes = []
        for path, inode in self._places_before.items():
            folder, name = os.path.split(path)
            place = f"{moved_to.get(folder)}/{name}"
            if self._places.get(place) == inode and (status := files.status_of(place)):
                change = self._kept_files.change_for(path, status, Rank.HOUSEKEEPING)
                changes.append(replace(change, place=place, whole=True))
        return changes

    def _renamed(self, change: Change, path: str | None, now: dict[str, os.stat_result]) -> str | None:
        """`path`, if the file was renamed to it. Having its inode is not enough: inodes are soon reused."""
        if path is None:
            return None
        before = self._before[change.origin]
        if stat.S_ISDIR(before.st_mode):
            return path if stat.S_ISDIR(now[path].st_mode) else None
        grown = before.st_size and change.kept and files.starts_with(path, self._record.copy_of(change))
        return path if grown or files.stamp(now[path]) == files.stamp(before) else None

    def _copied(self, change: Change, path: str) -> bool:
        """Whether `path` is a copy of the file. Empty files all look alike, so they must share a name too."""
        named = self._before[change.origin].st_size or os.path.basename(path) == os.path.basename(
            change.origin
        )
        return bool(named and change.kept and files.same(path, self._record.copy_of(change)))


def _is_one(status: os.stat_result, other: os.stat_result | None) -> bool:
    if other is None:
        return False
    return (status.st_ino, stat.S_IFMT(status.st_mode)) == (other.st_ino, stat.S_IFMT(other.st_mode))


def _breach(change: Change) -> Stop | None:
    if change.place is None and change.rank >= Rank.STAYS:
        return Stop("lost", change.origin, change.rank, "deleted")
    if change.place != change.origin and change.rank >= Rank.APPEND_ONLY:
        return Stop("lost", change.origin, change.rank, "moved")
    return None
