"""Look at and copy a workspace's files. A link is a link here: nothing follows one."""

from __future__ import annotations

import errno
import fcntl
import hashlib
import os
import shutil
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

PARTIAL = ".skillsmith-partial-"
"""How the name of a copy starts until it is whole."""

_FICLONE = 0x40049409
_CHUNK = 1 << 20


def walk(
    folder: str, leaves_out: Callable[[os.DirEntry[str]], bool] | None = None
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file, link and folder that can be seen below `folder`, with its relative path."""
    pending = [(folder, "")]
    while pending:
        place, prefix = pending.pop()
        with suppress(OSError), os.scandir(place) as entries:
            for entry in entries:
                if leaves_out and leaves_out(entry):
                    continue
                if entry.is_file(follow_symlinks=False) or entry.is_symlink():
                    yield prefix + entry.name, entry
                elif entry.is_dir():
                    pending.append((entry.path, f"{prefix}{entry.name}/"))
                    yield prefix + entry.name, entry


class Content:
    """A file's bytes, or a link's target, read when first needed. What can't be read equals nothing."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.stat = os.lstat(path)
        self.size = self.stat.st_size
        self.is_link = stat.S_ISLNK(self.stat.st_mode)

    @classmethod
    def at(cls, path: str) -> Content | None:
        try:
            return cls(path)
        except OSError:
            return None

    @cached_property
    def digest(self) -> bytes | None:
        return self._digest_of_first(self.size)

    def equals(self, other: Content) -> bool:
        return self.size == other.size and self.starts_with(other)

    def starts_with(self, other: Content) -> bool:
        if self.size < other.size or self.is_link != other.is_link or other.digest is None:
            return False
        return other.digest == (self.digest if self.size == other.size else self._digest_of_first(other.size))

    def _digest_of_first(self, size: int) -> bytes | None:
        digest = hashlib.sha256()
        try:
            if self.is_link:
                return os.fsencode(os.readlink(self.path))
            with open(self.path, "rb", buffering=0, opener=_open_as_it_is) as file:
                while size and (chunk := file.read(min(size, _CHUNK))):
                    digest.update(chunk)
                    size -= len(chunk)
        except OSError:
            return None
        return digest.digest()


def _open_as_it_is(path: str, flags: int) -> int:
    """Open without following a link or waiting on a pipe, should one have taken a file's place."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)


def copy(source: str, target: str) -> None:
    """Copy a file or link to a new path, with its owner, mode and times; as a reflink where there are any."""
    was = os.lstat(source)
    if stat.S_ISLNK(was.st_mode):
        os.symlink(os.readlink(source), target)
        return
    with (
        open(source, "rb", buffering=0, opener=_open_as_it_is) as old,
        open(target, "xb", opener=_open_as_it_is) as new,
    ):
        if was.st_size < 4096 or not _reflinked(old.fileno(), new.fileno()):
            shutil.copyfileobj(old, new)
            new.flush()
        with suppress(PermissionError):
            os.fchown(new.fileno(), was.st_uid, was.st_gid)
        os.fchmod(new.fileno(), stat.S_IMODE(was.st_mode))
        os.utime(new.fileno(), ns=(was.st_atime_ns, was.st_mtime_ns))


def _reflinked(source: int, target: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.ioctl(target, _FICLONE, source)
            return True
    return False


def place(source: str, target: str) -> None:
    """Make `source` appear at `target` too, whole or not at all, and never over something else."""
    with suppress(OSError):
        os.link(source, target, follow_symlinks=False)
        return
    partial = os.path.join(os.path.dirname(target), f"{PARTIAL}{zlib.crc32(os.fsencode(source)):08x}")
    try:
        with suppress(FileNotFoundError):
            os.unlink(partial)  # left by a kill
        copy(source, partial)
        try:
            os.link(partial, target, follow_symlinks=False)
        except OSError:  # the name is taken, or the file system has no hard links
            if os.path.lexists(target):
                raise FileExistsError(errno.EEXIST, "something else is there now", target) from None
            os.rename(partial, target)
    finally:
        with suppress(OSError):
            os.unlink(partial)
