"""Look at, compare and copy a workspace's files. A link is a link here: nothing follows one."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

PARTIAL = ".skillsmith-partial-"
"""How the name of a copy starts until it is whole."""

Stamp = list[int]
"""A file's type, size and time. Unlike its inode, these stay the same when `undo` puts it back."""

_FICLONE = 0x40049409
_CHUNK = 1 << 20
_BLOCK = 4096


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


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def stamp(status: os.stat_result) -> Stamp:
    return [stat.S_IFMT(status.st_mode), status.st_size, status.st_mtime_ns]


def stamp_of(path: str) -> Stamp:
    status = status_of(path)
    return stamp(status) if status else []


def room_taken(status: os.stat_result) -> int:
    return max(_BLOCK, min(status.st_size, status.st_blocks * 512))


def room_left(folder: str) -> int:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize


def same(one: str, other: str) -> bool:
    """Whether two files have the same content. One that can't be read equals nothing."""
    return stamp_of(one)[:2] == stamp_of(other)[:2] and starts_with(one, other)


def starts_with(path: str, start: str) -> bool:
    try:
        if os.path.islink(path) or os.path.islink(start):
            return os.readlink(path) == os.readlink(start)
        with _opened(path) as whole, _opened(start) as part:
            while chunk := os.read(part, _CHUNK):
                if os.read(whole, len(chunk)) != chunk:
                    return False
    except OSError:
        return False
    return True


def linked(source: str, target: str) -> bool:
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:  # another file system, or another user's file
        return False
    return True


def copy(source: str, target: str) -> None:
    """Copy a file or link to a new path, with its owner, mode and times; whole or not at all."""
    was = os.lstat(source)
    if stat.S_ISLNK(was.st_mode):
        os.symlink(os.readlink(source), target)
        os.utime(target, ns=(was.st_atime_ns, was.st_mtime_ns), follow_symlinks=False)
    elif not _cloned_on_macos(source, target):
        with _opened(source) as old, _opened(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as new:
            try:
                _fill(old, new, was)
            except OSError:
                os.unlink(target)
                raise


def move(source: str, target: str) -> None:
    """Move a file, but never onto an existing one."""
    if not linked(source, target):
        place(source, target)
    os.unlink(source)


def place(source: str, target: str) -> None:
    """Make a copy of `source` appear at `target`, whole or not at all, and never over something else."""
    with _copy_beside(source, target) as partial:
        if not linked(partial, target):  # The name is taken, or the file system has no hard links.
            if os.path.lexists(target):
                raise FileExistsError(errno.EEXIST, "something else is there now", target)
            os.rename(partial, target)


def overwrite(source: str, target: str, *, in_place: bool) -> None:
    """Writing `in_place` also reaches the target's other names, and the programs that have it open."""
    was = os.lstat(source)
    if in_place and stat.S_ISREG(was.st_mode) and not os.path.islink(target) and os.access(target, os.W_OK):
        with _opened(source) as old, _opened(target, os.O_WRONLY | os.O_TRUNC) as new:
            _fill(old, new, was)
    else:
        with _copy_beside(source, target) as partial:
            os.replace(partial, target)


@contextmanager
def _copy_beside(source: str, target: str) -> Iterator[str]:
    partial = os.path.join(os.path.dirname(target), PARTIAL + os.urandom(4).hex())
    copy(source, partial)
    try:
        yield partial
    finally:
        with suppress(OSError):
            os.unlink(partial)


@contextmanager
def _opened(path: str, flags: int = os.O_RDONLY) -> Iterator[int]:
    """A descriptor, opened without following a link or blocking on a pipe that has replaced the file."""
    descriptor = os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _fill(old: int, new: int, was: os.stat_result) -> None:
    """Copy a file's content, mode, times and owner: by reflink if possible, else with holes for zeros."""
    if was.st_size < _BLOCK or not _reflinked(old, new):
        size, hole = 0, False
        while chunk := os.read(old, min(_CHUNK, was.st_size + _BLOCK)):
            hole = len(chunk) == _CHUNK and chunk == bytes(_CHUNK)
            done = len(chunk) if hole else 0
            while done < len(chunk):
                done += os.pwrite(new, chunk[done:], size + done)
            size += done
        if hole:
            os.ftruncate(new, size)
    with suppress(PermissionError):
        os.fchmod(new, stat.S_IMODE(was.st_mode))
        os.utime(new, ns=(was.st_atime_ns, was.st_mtime_ns))
    if (was.st_uid, was.st_gid) != (os.geteuid(), os.getegid()):
        with suppress(OSError):
            os.fchown(new, was.st_uid, was.st_gid)


def _reflinked(source: int, target: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.ioctl(target, _FICLONE, source)
            return True
    return False


def _cloned_on_macos(source: str, target: str) -> bool:
    if sys.platform == "darwin":
        import ctypes

        return not ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0)
    return False
