"""What a held system call is about to do, read from its arguments and its caller's memory."""

from __future__ import annotations

import os
import stat

OPEN, CUT, DELETE, REMOVE_FOLDER, MOVE, LINK, MAKE, CHMOD = range(8)
NO_REPLACE, EXCHANGE = 1, 2
"""The flags of a move."""

_CURRENT_FOLDER = -100
_NO_FOLLOW, _A_FOLDER, _FOLLOW, _EMPTY_PATH = 0x100, 0x200, 0x400, 0x1000
_NEW_ONLY = os.O_CREAT | os.O_EXCL
_MAX_PATH = 4096
_OWN_NAMES = {  # They mean another file to us than to the caller.
    "/proc/self/": "",
    "/proc/thread-self/": "",
    "/dev/fd/": "fd/",
    "/dev/stdin": "fd/0",
    "/dev/stdout": "fd/1",
    "/dev/stderr": "fd/2",
}


class Spot:
    """A path that a call names."""

    __slots__ = ("_base", "_name", "path", "status")

    def __init__(self, path: str, status: os.stat_result | None, base: str = "", name: str = "") -> None:
        self.path = path
        """With every link resolved, as far as the call would."""
        self.status = status
        """None if nothing is there."""
        self._base, self._name = base, name

    @property
    def is_folder(self) -> bool:
        return self.status is not None and stat.S_ISDIR(self.status.st_mode)

    @property
    def is_file(self) -> bool:
        """A file or a link, as opposed to a folder, a pipe, a device or a setting of the kernel's."""
        status = self.status
        return (
            status is not None
            and stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK)
            and status.st_nlink > 0
            and not self.path.startswith(("/proc/", "/sys/"))
        )

    def typed(self) -> str | None:
        """The path as the caller spelt it, where that goes through a link."""
        if not self._name or self.status is None:
            return None
        try:
            typed = os.path.normpath(os.path.join(os.readlink(self._base), self._name))
            # `link/..` is not what it looks like, so see that this is the same file.
            if typed != self.path and self.status.st_ino in (os.lstat(typed).st_ino, os.stat(typed).st_ino):
                return typed
        except OSError:
            pass
        return None


class Call:
    __slots__ = ("flags", "kind", "spot", "target", "thread")

    def __init__(self, thread: int, kind: int, spot: Spot, target: Spot, flags: int) -> None:
        self.thread, self.kind, self.spot, self.target, self.flags = thread, kind, spot, target, flags


def read(thread: int, name: str, arguments: list[int]) -> Call | None:
    """None for a call that touches no file. Raises PermissionError if the caller can't be looked into."""
    try:
        kind, spot, target, flags = _Caller(thread).meaning(name, arguments)
    except (FileNotFoundError, ProcessLookupError, OverflowError, _Fails):
        return None
    if kind in (OPEN, CUT) and spot.status is not None and not spot.is_file:
        return None
    return Call(thread, kind, spot, target or spot, flags)


class _Fails(Exception):
    """The kernel will refuse this call by itself."""


class _Caller:
    def __init__(self, thread: int) -> None:
        self._proc = f"/proc/{thread}/"

    def meaning(self, name: str, arguments: list[int]) -> tuple[int, Spot, Spot | None, int]:
        """A call's kind, what it acts on, the target of a move or link, and its flags or mode."""
        a, b, c, d, e, _ = arguments
        at, here = self._at, _CURRENT_FOLDER
        match name:
            case "openat":
                return self._opening(a, b, c)
            case "open":
                return self._opening(here, a, b)
            case "creat":
                return self._opening(here, a, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            case "openat2":
                return self._opening(a, b, int.from_bytes(self._memory(c, 8), "little"))
            case "unlinkat":
                return REMOVE_FOLDER if c & _A_FOLDER else DELETE, at(a, b), None, 0
            case "unlink" | "rmdir":
                return REMOVE_FOLDER if name == "rmdir" else DELETE, at(here, a), None, 0
            case "renameat" | "renameat2":
                return MOVE, at(a, b), at(c, d), e if name == "renameat2" else 0
            case "rename":
                return MOVE, at(here, a), at(here, b), 0
            case "truncate":
                return CUT, at(here, a, follow=True), None, 0
            case "ftruncate" | "fallocate":
                return CUT, self._opened(a), None, os.O_WRONLY
            case "linkat":
                return LINK, at(a, b, follow=bool(e & _FOLLOW), or_itself=bool(e & _EMPTY_PATH)), at(c, d), 0
            case "link":
                return LINK, at(here, a), at(here, b), 0
            case "mkdirat":
                return MAKE, at(a, b), None, 0
            case "symlinkat":
                return MAKE, at(b, c), None, 0
            case "mkdir" | "symlink":
                return MAKE, at(here, a if name == "mkdir" else b), None, 0
            case "fchmod":
                return CHMOD, self._opened(a), None, b
            case "chmod":
                return CHMOD, at(here, a, follow=True), None, b
        flags = d if name == "fchmodat2" else 0
        return CHMOD, at(a, b, follow=not flags & _NO_FOLLOW, or_itself=bool(flags & _EMPTY_PATH)), None, c

    def _opening(self, folder: int, address: int, flags: int) -> tuple[int, Spot, None, int]:
        follow = not flags & os.O_NOFOLLOW and flags & _NEW_ONLY != _NEW_ONLY
        return OPEN, self._at(folder, address, follow=follow), None, flags

    def _opened(self, descriptor: int) -> Spot:
        return Spot(*_look(f"{self._proc}fd/{descriptor & 0x7FFF_FFFF}", follow=True))

    def _at(self, folder: int, address: int, *, follow: bool = False, or_itself: bool = False) -> Spot:
        name = os.fsdecode(self._text(address))
        if not name:
            if or_itself:
                return self._opened(folder)
            raise _Fails
        if name[0] != "/":
            in_current = folder & 0xFFFF_FFFF == _CURRENT_FOLDER & 0xFFFF_FFFF
            base = f"{self._proc}cwd" if in_current else f"{self._proc}fd/{folder & 0x7FFF_FFFF}"
            return Spot(*_look(f"{base}/{name}", follow), base, name)
        if name.startswith(("/proc/", "/dev/")):
            for prefix, ours in _OWN_NAMES.items():
                if name.startswith(prefix):
                    return Spot(*_look(f"{self._proc}{ours}{name.removeprefix(prefix)}", follow))
        return Spot(*_look(f"{self._proc}root{name}", follow), f"{self._proc}root", name[1:])

    def _text(self, address: int) -> bytes:
        for size in (256, _MAX_PATH):
            text, end, _ = self._memory(address, size).partition(b"\0")
            if end:
                return text
        raise _Fails

    def _memory(self, address: int, size: int) -> bytes:
        memory = os.open(f"{self._proc}mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, address & 0x00FF_FFFF_FFFF_FFFF)  # The top byte may be a tag.
        except OSError:
            raise _Fails from None
        finally:
            os.close(memory)


def _look(path: str, follow: bool) -> tuple[str, os.stat_result | None]:
    """Where a path leads, and what is there. The kernel resolves it, as it will for the call."""
    try:
        try:
            return _resolved(path, follow)
        except FileNotFoundError:
            if follow and os.access(path, os.F_OK, follow_symlinks=False):  # a link to a file yet to be made
                return os.path.realpath(path), None
            folder, _, name = path.rstrip("/").rpartition("/")
            try:
                return f"{_resolved(folder, follow=True)[0].rstrip('/')}/{name}", None
            except FileNotFoundError:
                return os.path.realpath(path), None
    except OSError:
        raise _Fails from None


def _resolved(path: str, follow: bool) -> tuple[str, os.stat_result]:
    handle = os.open(path, os.O_PATH if follow else os.O_PATH | os.O_NOFOLLOW)
    try:
        return os.readlink(f"/proc/self/fd/{handle}"), os.fstat(handle)
    finally:
        os.close(handle)
