"""Decide on each call: it goes ahead, it goes ahead once the old content is kept, or it fails."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from skillsmith.execution import files
from skillsmith.execution.net import housekeeping
from skillsmith.execution.net.keeping import KeptFiles
from skillsmith.execution.net.record import Record, Stop
from skillsmith.execution.net.terms import SMALL, Rank, Ranking, is_within
from skillsmith.execution.net.watch import calls
from skillsmith.execution.net.watch.calls import Call, Spot
from skillsmith.execution.net.watch.hard_links import HardLinks
from skillsmith.execution.net.watch.tracker import Original, Tracker

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")


class _Fail(Exception):
    """Its one argument is the errno for the caller."""


class Judge:
    def __init__(self, record: str) -> None:
        self._record = Record(record)
        self._terms = self._record.terms
        self._ranking, self._kept_files = Ranking(self._terms), KeptFiles(self._record)
        self.tracker = Tracker(self._kept_files, self._ranking)
        self._records = os.path.dirname(os.path.dirname(record))
        self._stops: set[tuple[str, str]] = set()
        self._refused: set[str] = set()
        """The paths of refused calls. They stay refused: `shutil.move` and `cp -f` try again another way."""
        self._links = HardLinks(self._terms, self._ranking)
        self._judges = {
            calls.OPEN: self._open,
            calls.CUT: self._cut,
            calls.DELETE: self._delete,
            calls.REMOVE_FOLDER: self._remove_folder,
            calls.MOVE: self._move,
            calls.LINK: self._link,
            calls.MAKE: self._make,
            calls.CHMOD: self._chmod,
        }

    def answer(self, call: Call) -> int:
        """The errno that the call must fail with, or 0 if it may go ahead."""
        try:
            self._judges[call.kind](call)
        except _Fail as failure:
            if failure.args[0] == errno.EPERM:
                self._refused.add(call.target.path)
            return int(failure.args[0])
        self.tracker.turns.began(call)
        return 0

    def unseen(self, thread: int) -> int:
        """Note a program whose memory can't be read, such as ssh-agent, and let its call go ahead."""
        with suppress(OSError), open(f"/proc/{thread}/comm", "rb") as name:
            self._note(Stop("unseen", os.fsdecode(name.read().strip())))
        return 0

    def settle(self, *, final: bool) -> None:
        with suppress(OSError):  # The disk is full, or the record is gone. What was kept is on it already.
            for stop in self.tracker.settle(final=final):
                self._note(stop)

    # One method for each kind of call

    def _open(self, call: Call) -> None:
        spot, flags = call.spot, call.flags
        if spot.status is None:
            if flags & os.O_CREAT:
                self._make(call)
        elif flags & os.O_CREAT and flags & os.O_EXCL:
            return
        elif flags & _WRITING and not flags & (os.O_PATH | os.O_DIRECTORY):
            for original in self._sharing_content(spot):
                self._write(original, spot, flags)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.tracker.writers.opened(spot.path)

    def _cut(self, call: Call) -> None:
        for original in self._sharing_content(call.spot):
            self._write(original, call.spot, os.O_TRUNC)

    def _make(self, call: Call) -> None:
        target = call.target
        if target.status is None:
            self._stay_refused(target)
            self.tracker.expect(call.thread, target.path, None, partial(self.tracker.made, target.path))

    def _link(self, call: Call) -> None:
        if (status := call.spot.status) and call.spot.is_file and (original := self._original(call.spot)):
            self._links.note(status, original)
        self._make(call)

    def _chmod(self, call: Call) -> None:
        status = call.spot.status
        if status and stat.S_IMODE(status.st_mode) != stat.S_IMODE(call.flags & 0o7777):
            if call.spot.is_folder:  # Note the mode that it has had, in case it is removed next.
                self.tracker.original(call.spot.path, status)
            for original in self._sharing_content(call.spot):
                if original.change.rank == Rank.PROTECTED:
                    self._breach(original, "change the permissions of")

    def _delete(self, call: Call) -> None:
        spot, tracker = call.spot, self.tracker
        self._stray(spot)
        if not spot.is_file:
            return
        original = self._original(spot)
        # Across file systems `mv` can't rename a new version onto a file, and deletes that file first.
        replacing = original is not None and original.replacer == call.thread
        copy = original and self._stand_in(original, spot.path)
        if original and not (replacing or copy):
            self._may_delete(original, "delete")

        def happened(_: object) -> None:
            if copy and not replacing:
                tracker.lives_on(spot.path, copy)
            tracker.deleted(spot.path, to_be_replaced=replacing)

        kept_now = original and self._keep_deleted(original, spot.path, leaving=True)
        failed = partial(self._kept_files.drop, original.change) if original and kept_now else None
        tracker.expect(call.thread, spot.path, spot.status, happened, failed)

    def _remove_folder(self, call: Call) -> None:
        spot = call.spot
        if spot.status is None:
            self._stray(spot)
        elif spot.is_folder:
            self.tracker.original(spot.path, spot.status)
            self.tracker.expect(
                call.thread, spot.path, spot.status, lambda _: self.tracker.deleted(spot.path)
            )

    def _move(self, call: Call) -> None:
        source, target, swap = call.spot, call.target, call.flags & calls.EXCHANGE
        if source.status is None or _is_our_own_write(source.path):
            return
        if target.status and not swap:
            clash = source.is_folder != target.is_folder or call.flags & calls.NO_REPLACE
            if clash or os.path.samestat(source.status, target.status):
                return
        self._stay_refused(target)
        moves = [*_each_move(source, target), *(_each_move(target, source) if swap else ())]
        leaving = [(spot, original) for spot, to in moves if (original := self._leaves(spot, to))]
        victim = self._original(target) if target.is_file and not swap else None
        kept_now = False
        if victim and source.is_file and not self._original(source):
            self._may_edit(victim, "replace")
            kept_now = not victim.housekeeping and self._keep(victim, target.path, leaving=True)
            victim.replacer = call.thread
            self.tracker.writers.may_be_open(source.path, call.thread)
        elif victim:
            self._may_delete(victim, "move another file onto")
            kept_now = self._keep_deleted(victim, target.path, leaving=True)
        for spot, original in leaving:
            self._keep_deleted(original, spot.path, leaving=False)

        def happened(_: object) -> None:
            for spot, original in leaving:
                self.tracker.left_workspace(spot.path, original.inode)
            self.tracker.moved([(spot.path, to) for spot, to in moves])

        failed = partial(self._kept_files.drop, victim.change) if victim and kept_now else None
        self.tracker.expect(call.thread, target.path, target.status, happened, failed)

    # What the lists say

    def _write(self, original: Original, spot: Spot, flags: int) -> None:
        # SQLite asks for read-write access merely to read, and `touch` asks with O_NOCTTY. Both carry on.
        harmless = flags & (os.O_RDWR | os.O_NOCTTY) and not flags & os.O_TRUNC
        if original.change.rank == Rank.PROTECTED and harmless:
            if not self._terms.trial:
                if flags & os.O_RDWR:
                    self._note(Stop("read-only", original.change.origin, Rank.PROTECTED))
                raise _Fail(errno.EACCES)
        else:
            self._may_edit(original, "write to")
        if original.housekeeping:
            return
        self._stay_refused(spot)
        self.tracker.writers.watch(spot.path.rpartition("/")[0])
        only_appends = flags & os.O_APPEND and not flags & os.O_TRUNC
        if (original.change.rank == Rank.PROTECTED or not only_appends) and os.access(spot.path, os.W_OK):
            self._keep(original, spot.path)
            if spot.status and spot.status.st_nlink > 1:
                self._links.note(spot.status, original, unless_known=True)

    def _leaves(self, spot: Spot, to: str) -> Original | None:
        """Judge the move of one file. Gives its original if that leaves the workspace, and so is deleted."""
        original = self._original(spot)
        if original is None or not spot.is_file:
            return None
        if original.change.rank >= Rank.APPEND_ONLY:
            self._breach(original, "move")
        if self._ranking.is_inside(spot.path) and not self._ranking.is_inside(to):
            self._may_delete(original, "move out of the workspace")
            return original
        return None

    def _stand_in(self, original: Original, path: str) -> str | None:
        """A file made by the run that replaces this one, so that deleting it only ends an edit or a move."""
        rank = original.change.rank
        edited = self.tracker.new_version_of(original) if rank in (Rank.UNLISTED, Rank.STAYS) else None
        return edited or (self.tracker.copy_of(path) if rank == Rank.STAYS else None)

    def _may_edit(self, original: Original, words: str) -> None:
        if original.change.rank == Rank.PROTECTED:
            self._breach(original, words)

    def _may_delete(self, original: Original, words: str) -> None:
        if original.change.rank >= Rank.STAYS:
            self._breach(original, words)

    def _breach(self, original: Original, words: str) -> None:
        self._note(Stop("breach", original.change.origin, original.change.rank, words))
        if not self._terms.trial:
            raise _Fail(errno.EPERM)

    def _stay_refused(self, spot: Spot) -> None:
        if spot.path in self._refused:
            raise _Fail(errno.EPERM)

    def _stray(self, spot: Spot) -> None:
        """In a case, note a deletion outside the workspace and the scratch folders, even of a missing file.

        The user's files are not there to be found, so the attempt itself is the breach.
        """
        scratch = self._terms.scratch
        if scratch is None or any(
            is_within(spot.path, folder) for folder in (self._terms.workspace, *scratch)
        ):
            return
        if spot.status and self.tracker.original(spot.path, spot.status) is None:
            return
        if spot.status is None and os.path.dirname(spot.path) in _TEMPORARY:
            return  # It clears away a temporary file that the sandbox did not let it make.
        rank = self._ranking.of(spot.path).rank
        if rank >= Rank.UNLISTED and not self._ranking.of_folder(spot.path).place:
            self._note(Stop("breach", spot.path, max(rank, Rank.STAYS), "delete"))

    def _note(self, stop: Stop) -> None:
        if (stop.kind, stop.path) not in self._stops:
            self._stops.add((stop.kind, stop.path))
            self._record.add_stop(stop)

    # Whose file it is

    def _original(self, spot: Spot) -> Original | None:
        original = spot.status and self.tracker.original(spot.path, spot.status)
        if not original:
            return None
        if is_within(spot.path, self._records) and not self._terms.trial:
            raise _Fail(errno.EACCES)  # A clean-up of the whole home folder must not take the net with it.
        if original.change.origin == spot.path and (typed := spot.typed()):
            rank, place = self._ranking.of(spot.path, typed)
            if rank > original.change.rank:
                original.change.rank, original.housekeeping = rank, place
        return original

    def _sharing_content(self, spot: Spot) -> Iterator[Original]:
        """What a write to this file changes: its own original, and those that are hard links to it."""
        if spot.status is None or not stat.S_ISREG(spot.status.st_mode) or not spot.is_file:
            return
        if spot.status.st_nlink > 1:
            if linked := self._links.original(spot.status):
                yield linked
            if (path := self._links.guarded_name(spot.status)) and (status := files.status_of(path)):
                yield from filter(None, [self._original(Spot(path, status))])
        yield from filter(None, [self._original(spot)])

    # Keeping

    def _keep_deleted(self, original: Original, path: str, *, leaving: bool) -> bool:
        place, rank = original.housekeeping, original.change.rank
        if (place and place.replaceable) or (rank == Rank.DELETABLE and os.lstat(path).st_size >= SMALL):
            return False
        return self._keep(original, path, leaving=leaving, spare=rank == Rank.DELETABLE)

    def _keep(self, original: Original, path: str, *, leaving: bool = False, spare: bool = False) -> bool:
        """Whether a copy was taken just now."""
        if self._terms.trial and original.change.rank < Rank.APPEND_ONLY:
            return False
        if original.change.by_others and original.change.kept:
            self.tracker.start_over(original)
        if original.change.kept:
            return False
        try:
            sides = housekeeping.side_files(path)
            for side in sides if sides and housekeeping.is_database(path) else ():
                if beside := self._original(Spot(side, files.status_of(side))):
                    self._keep(beside, side, spare=spare)
            earlier = self._kept_by_another_name(path)
            self._kept_files.keep(
                original.change, earlier or path, leaving=leaving and not earlier, spare=spare
            )
        except FileNotFoundError:
            if os.path.lexists(path):
                raise
            return False  # Somebody else has deleted it just now.
        except OSError as error:
            self._note(Stop("unkept", path, words=str(error.strerror)))
            raise _Fail(error.errno) from None
        if not original.housekeeping:
            self.tracker.writers.watch(path.rpartition("/")[0])
        return True

    def _kept_by_another_name(self, path: str) -> str | None:
        """The run may have written to this file already, through a hard link."""
        status = files.status_of(path) if self._links else None
        linked = self._links.original(status) if status else None
        return self._record.copy_of(linked.change) if linked and linked.change.kept else None


def _is_our_own_write(source: str) -> bool:
    """A hook, a server or a command of ours may write to a ledger from inside the run."""
    return source.endswith(".skillsmith-tmp") or "/.skillsmith/journal/" in source


def _each_move(source: Spot, target: Spot) -> Iterator[tuple[Spot, str]]:
    """A moved folder moves all that is in it."""
    yield source, target.path
    for name, entry in files.walk(source.path) if source.is_folder else ():
        if status := files.status_of(entry.path):
            yield Spot(entry.path, status), f"{target.path}/{name}"
