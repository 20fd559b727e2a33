"""Put back what a run deleted, changed or moved, wherever nothing has happened to it since."""

from __future__ import annotations

import fcntl
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from skillsmith.execution import files
from skillsmith.execution.net import housekeeping, keeping
from skillsmith.execution.net.record import Change, Record
from skillsmith.execution.net.terms import is_within


@dataclass
class Plan:
    record: Record
    ready: list[Change] = field(default_factory=list)
    spared: list[tuple[Change, str]] = field(default_factory=list)
    """Each with the reason why it stays as it is."""
    obstacles: dict[str, str] = field(default_factory=dict)
    """The files that must give way, each with the path that it is in the way of."""


def plan(record: Record, only: Collection[str] = ()) -> Plan:
    """What can go back as things are now; with `only`, at or below those paths."""
    changes = record.changes()
    wanted = [
        change
        for change in changes.all.values()
        if not only or any(is_within(change.database or change.origin, path) for path in only)
    ]
    wanted = [change for change in wanted if not _is_back(change, record)]
    latest = {change.origin: change for change in wanted}
    reasons = {c.id: reason for c in wanted if (reason := _reason(c, latest[c.origin]))}

    # What stays in its place holds back whatever needs that place, and a database its side files.
    lying_at = {change.place: change for change in wanted if change.place}
    needed_by: dict[str, list[Change]] = defaultdict(list)
    ways = list(keeping.in_the_way(wanted))
    for change, path in ways:
        if other := lying_at.get(path):
            needed_by[other.id].append(change)
        elif files.stamp_of(path) != changes.leftovers.get(path):
            reasons.setdefault(change.id, "something else is in its place now")
    for change in wanted:
        if database := latest.get(change.database or ""):
            needed_by[database.id].append(change)
            needed_by[change.id].append(database)
        elif change.database:
            reasons[change.id] = "a database's side file never goes back alone"
    held = list(reasons)
    for id in held:
        for change in needed_by[id]:
            if change.id not in reasons:
                reasons[change.id] = "it can't go back without a file that has changed since"
                held.append(change.id)
    return Plan(
        record,
        ready=[change for change in wanted if change.id not in reasons],
        spared=[(c, reasons[c.id]) for c in wanted if c.id in reasons and not stat.S_ISDIR(c.mode)],
        obstacles={path: change.origin for change, path in ways if change.id not in reasons},
    )


def _is_back(change: Change, record: Record) -> bool:
    """The run was cut short before it touched the file, or somebody has put it back by hand."""
    if stat.S_ISDIR(change.mode):
        return change.place is None and os.path.isdir(change.origin) and not os.path.islink(change.origin)
    stays = change.place in (None, change.origin) and not change.database
    return bool(stays and change.kept and keeping.is_as_kept(change, change.origin, record))


def _reason(change: Change, latest: Change) -> str | None:
    if stat.S_ISDIR(change.mode):
        return None
    if change.place and change.left is None and not change.by_others:  # The run's end went unrecorded.
        if os.path.lexists(change.origin):
            return "the run was cut short, so a later change can't be told from its own"
        change.place = None
    if change.by_others or change is not latest:
        return "another program changed it during the run"
    if change.place and files.stamp_of(change.place) != change.left:
        return "it has changed since the run"
    return "a program has this database open" if change.place and _is_in_use(change.place) else None


def _is_in_use(path: str) -> bool:
    if housekeeping.is_database(path):
        with suppress(PermissionError), open(path, "r+b") as database:
            try:
                fcntl.lockf(database, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return True
    return False


def carry_out(plan: Plan) -> list[tuple[Change, str]]:
    """Gives what could not go back, and why. Whatever is replaced goes to the record's `replaced/`."""
    record, failures = plan.record, []
    moving = {change.place: change for change in plan.ready if change.place not in (None, change.origin)}
    vacated = sorted(filter(None, moving), reverse=True)
    try:
        with _unlocked([*plan.obstacles, *vacated, *(change.origin for change in plan.ready)]):
            for path, wanted in plan.obstacles.items():
                if change := moving.get(path):
                    _park(change, path, min(path, wanted, key=len), record)
                elif not any(change.place == path for change in plan.ready if change.database):
                    shutil.move(path, _aside(record, path))
            for change in sorted(plan.ready, key=lambda change: change.origin):
                try:
                    _put_back(change, record)
                    record.mark_undone(change)
                except OSError as error:
                    failures.append((change, str(error.strerror)))
        _finish_folders(plan.ready, vacated)
    finally:
        record.release()
    return failures


@contextmanager
def _unlocked(paths: Iterable[str]) -> Iterator[None]:
    """Make the user's read-only folders around these paths writable, for the time being."""
    modes = {}
    try:
        for folder in sorted({os.path.dirname(path) for path in paths}):
            while not (status := files.status_of(folder)):
                folder = os.path.dirname(folder)
            if stat.S_ISDIR(status.st_mode) and not status.st_mode & stat.S_IWUSR:
                with suppress(OSError):
                    os.chmod(folder, status.st_mode | stat.S_IWUSR)
                    modes[folder] = stat.S_IMODE(status.st_mode)
        yield
    finally:
        for folder, mode in modes.items():
            with suppress(OSError):
                os.chmod(folder, mode)


def _park(change: Change, path: str, beside: str, record: Record) -> None:
    """Move a file out of another's way until its own turn comes. A later `undo` would find it there."""
    change.place = f"{os.path.dirname(beside)}/{files.PARTIAL}{change.id}"
    shutil.move(path, change.place)
    record.add_change(change)


def _put_back(change: Change, record: Record) -> None:
    origin = change.origin
    os.makedirs(os.path.dirname(origin), exist_ok=True)
    if change.whole:
        os.rename(str(change.place), origin)
        return
    if stat.S_ISDIR(change.mode):
        os.makedirs(origin, mode=0o700, exist_ok=True)
        return
    if os.path.isdir(origin) and not os.path.islink(origin):  # Its files have been taken out of the way.
        for folder, _, _ in os.walk(origin, topdown=False):
            os.rmdir(folder)
    if change.place not in (None, origin):
        files.move(str(change.place), origin)
    if change.kept and change.place is None:
        files.place(_readable(record.copy_of(change)), origin)
        _restore_access(change)
    elif change.kept and change.edited:
        files.copy(origin, _aside(record, origin))
        files.overwrite(record.copy_of(change), origin, in_place=os.lstat(origin).st_ino == change.inode)
        _restore_access(change)


def _readable(copy: str) -> str:
    """A file can be deleted, and so kept, though its own owner may not read it."""
    if not os.path.islink(copy) and not os.access(copy, os.R_OK):
        os.chmod(copy, stat.S_IRUSR)
    return copy


def _restore_access(change: Change) -> None:
    """The owner first, since changing it clears the set-ID bits."""
    with suppress(OSError):
        now = os.lstat(change.origin)
        if change.owner and change.owner != [now.st_uid, now.st_gid]:
            os.lchown(change.origin, *change.owner)
    if not os.path.islink(change.origin):
        with suppress(OSError):
            os.chmod(change.origin, stat.S_IMODE(change.mode))


def _finish_folders(changes: list[Change], vacated: list[str]) -> None:
    """Remove the folders that a move has left empty, and give the others their permissions last."""
    folders = {change.origin: change for change in changes if stat.S_ISDIR(change.mode)}
    moved = {change.place for change in folders.values()}
    for path in vacated:
        if path in moved and path not in folders:
            with suppress(OSError):
                os.rmdir(path)
    for path in sorted(folders, reverse=True):
        _restore_access(folders[path])


def _aside(record: Record, path: str) -> str:
    os.makedirs(f"{record.folder}/replaced", exist_ok=True)
    return f"{record.folder}/replaced/{os.urandom(3).hex()}-{os.path.basename(path)[-60:]}"
