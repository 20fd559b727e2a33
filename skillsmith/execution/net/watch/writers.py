"""Notice when somebody else writes to a file that the run has changed, so that `undo` spares it.

We see each time that the run opens a file for writing, and inotify reports each time that anyone closes
one. A closing that no opening of the run's accounts for was somebody else's.
"""

from __future__ import annotations

import ctypes
import os
import stat
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

_CLOSED_AFTER_WRITING, _NOT_ONCE_DELETED = 0x8, 0x0400_0000
_EVENT = struct.Struct("iIII")


class Writers:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self.descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        """Negative where the user has used up inotify. Then nothing is noticed."""
        self._folders: dict[int, str] = {}
        self._watched: set[str] = set()
        self._open: Counter[str] = Counter()

    def watch(self, folder: str) -> None:
        if folder not in self._watched:
            self._watched.add(folder)
            self._folders[self._subscribe(folder)] = folder

    def opened(self, path: str) -> None:
        if path.rpartition("/")[0] in self._watched:
            self._count(path)

    def may_be_open(self, path: str, thread: int) -> None:
        """Count the openings that a thread still holds from before the file's folder was watched."""
        if path not in self._open:
            with suppress(OSError), os.scandir(f"/proc/{thread}/fd") as descriptors:
                for link in descriptors:
                    with suppress(OSError):  # closed meanwhile
                        if os.readlink(link) == path and os.lstat(link).st_mode & stat.S_IWUSR:
                            self._count(path)

    def is_open(self, path: str) -> bool:
        return path in self._open

    def moved(self, path: str, to: str | None) -> None:
        """A file or folder has another name now, or none."""
        if (count := self._open.pop(path, 0)) and to:
            self._open[to] = count
        if path in self._watched:
            self._watched.remove(path)
            if to:
                self.watch(to)

    def others(self) -> Iterator[str]:
        """The files that somebody else has written to since the last call."""
        for path in self._closed() if self._folders and self.descriptor >= 0 else ():
            if (count := self._open.pop(path, 0)) > 1:
                self._open[path] = count - 1
            elif not count:
                yield path

    def _count(self, path: str) -> None:
        self._open[path] += 1
        if self._open[path] == 2:
            # inotify merges like events in a row. The file's own events keep those of its folder apart.
            self._subscribe(path)

    def _subscribe(self, path: str) -> int:
        events = _CLOSED_AFTER_WRITING | _NOT_ONCE_DELETED
        return int(self._libc.inotify_add_watch(self.descriptor, os.fsencode(path), events))

    def _closed(self) -> Iterator[str]:
        try:
            events = os.read(self.descriptor, 1 << 16)
        except BlockingIOError:
            return
        end = 0
        while end < len(events):
            folder, kinds, _, size = _EVENT.unpack_from(events, end)
            end += _EVENT.size + size
            if kinds & _CLOSED_AFTER_WRITING and folder in self._folders:
                name = events[end - size : end].rstrip(b"\0")
                yield f"{self._folders[folder]}/{os.fsdecode(name)}"
