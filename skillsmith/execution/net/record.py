"""One run's record on disk: what it changed, the earlier content, and the calls that were stopped.

    terms       what the run was allowed, and under which net
    changes     JSON lines, written before each call goes ahead; a later line replaces an earlier one
    stops       JSON lines
    kept/       the earlier content of files, under names that no pattern takes
    replaced/   what `undo` took out of the way
    filed       the run's ID in the ledger, and how many of its stops have been reported
    size        the bytes that are kept

The folder is locked for as long as any process of the run lives.
"""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from skillsmith.execution.files import Stamp
from skillsmith.execution.net.terms import Rank, Terms
from skillsmith.frozen import Frozen

NetKind = Literal["watch", "copies"]
StopKind = Literal["breach", "lost", "read-only", "unkept", "unseen"]
"""A call that broke a list; a breach that showed only afterwards; a protected file that could not be opened
read-write; a file that could not be kept; a program whose calls could not be read."""


@dataclass
class Change:
    """A file, link or folder that was there before the run, and what became of it."""

    id: str
    origin: str
    place: str | None
    """Where it is now, or None if it is gone."""
    rank: Rank
    mode: int
    inode: int
    owner: list[int] | None = None
    """Its user and group."""
    whole: bool = False
    """A folder whose files are not on record. It has been moved, and goes back in one piece."""
    kept: bool = False
    """Its earlier content is in the record."""
    edited: bool = False
    left: Stamp | None = None
    """The stamp of the file at `place`, as the run left it."""
    by_others: bool = False
    """Somebody else changed it after the run had."""
    database: str | None = None
    """For a side file such as `-wal`, the path of its database."""
    idle: bool = False
    """It needs no undoing after all, or has been undone."""

    @property
    def verb(self) -> Literal["deleted", "changed", "moved"]:
        return "deleted" if self.place is None else "changed" if self.edited else "moved"


class Stop(Frozen):
    kind: StopKind
    path: str
    rank: Rank = Rank.UNLISTED
    words: str = ""
    """What the call would have done, such as "delete"; or why the file could not be kept."""


@dataclass
class Changes:
    all: dict[str, Change] = field(default_factory=dict)
    leftovers: dict[str, Stamp] = field(default_factory=dict)
    """Files that the run made where earlier ones would have to go back."""


class Record:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._held: int | None = None
        self._appending: dict[str, int] = {}

    @classmethod
    def start(cls, folder: str, terms: Terms, net: NetKind) -> Record:
        record = cls(folder)
        os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
        os.mkdir(folder, 0o700)
        record.hold()
        os.mkdir(f"{folder}/kept")
        record._write("terms", {"net": net, **vars(terms)})
        return record

    def hold(self) -> None:
        self._held = os.open(self.folder, os.O_RDONLY)
        fcntl.flock(self._held, fcntl.LOCK_SH)

    def release(self) -> None:
        for descriptor in (*self._appending.values(), *filter(None, [self._held])):
            os.close(descriptor)
        self._held, self._appending = None, {}

    @property
    def is_live(self) -> bool:
        handle = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(handle)
        return False

    @cached_property
    def terms(self) -> Terms:
        return Terms(**{key: value for key, value in self._read("terms", {}).items() if key != "net"})

    @property
    def net(self) -> NetKind | None:
        """None if the record is damaged."""
        net: NetKind | None = self._read("terms", {}).get("net")
        return net

    def copy_of(self, change: Change) -> str:
        return f"{self.folder}/kept/{change.id}"

    def add_change(self, change: Change) -> None:
        self._append("changes", vars(change))

    def add_leftovers(self, stamps: dict[str, Stamp]) -> None:
        self._append("changes", {"leftovers": stamps})

    def mark_undone(self, change: Change) -> None:
        self._append("changes", {"undone": change.id})

    def changes(self) -> Changes:
        found, undone = Changes(), set()
        for line in self._lines("changes"):
            if "leftovers" in line:
                found.leftovers |= line["leftovers"]
            elif "undone" in line:
                undone.add(line["undone"])
            else:
                found.all[line["id"]] = Change(**{**line, "rank": Rank(line["rank"])})
        found.all = {id: change for id, change in found.all.items() if not (change.idle or id in undone)}
        return found

    def add_stop(self, stop: Stop) -> None:
        self._append("stops", vars(stop))

    def stops(self) -> list[Stop]:
        return [Stop(**{**line, "rank": Rank(line["rank"])}) for line in self._lines("stops")]

    @property
    def run(self) -> str | None:
        """None if skillsmith was killed before the run had its row."""
        run: str | None = self._read("filed", {}).get("run")
        return run

    def unreported(self) -> list[Stop]:
        filed = self._read("filed", {})
        return self.stops()[filed.get("stops", 0) :]

    def file(self, run: str | None, reported: int) -> None:
        """Note the run's ID, and that so many more of its stops have been reported."""
        self._write("filed", {"run": run, "stops": self._read("filed", {}).get("stops", 0) + reported})

    @property
    def size(self) -> int:
        return int(self._read("size", 0))

    @size.setter
    def size(self, size: int) -> None:
        self._write("size", size)

    def _read(self, name: str, default: Any) -> Any:
        return next(self._lines(name), default)

    def _lines(self, name: str) -> Iterator[Any]:
        with suppress(FileNotFoundError), open(f"{self.folder}/{name}", "rb") as file:
            for line in file:
                with suppress(ValueError):  # torn by a power cut or a full disk
                    yield json.loads(line)

    def _write(self, name: str, value: object) -> None:
        with open(f"{self.folder}/{name}.new", "w", encoding="ascii") as file:
            json.dump(value, file)
        os.replace(file.name, f"{self.folder}/{name}")

    def _append(self, name: str, value: object) -> None:
        if name not in self._appending:
            flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
            self._appending[name] = os.open(f"{self.folder}/{name}", flags, 0o600)
        line = f"\n{json.dumps(value)}".encode()
        while line:
            line = line[os.write(self._appending[name], line) :]
