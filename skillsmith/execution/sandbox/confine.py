"""Puts itself in the sandbox and then becomes the script. The package builds its command line.

    confine.py NONO_FOLDER (online|offline) [r:PATH | w:PATH | e:NAME=VALUE]... -- PROGRAM [ARG]...

nono-py does the main work, with Landlock or Seatbelt. On Linux this adds what nono-py leaves open: the
modes and times of outside files, Unix sockets, and the powers of root.

A case calls `main` in a child of the fork server. Nothing here is imported from skillsmith.
"""

from __future__ import annotations

import ctypes
import os
import signal
import struct
import sys
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from typing import Any

CANNOT_CONFINE = 126
CANNOT_START = 127

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY = -100, 0x8000, 1
_MOUNT_SETATTR, _LANDLOCK_CREATE, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT = 442, 444, 445, 446
_LANDLOCK_REFER, _LANDLOCK_RESOLVE_UNIX, _ABI_WITH_RESOLVE_UNIX = 1 << 13, 1 << 16, 9
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _CAPABILITY_VERSION_3 = 22, 2, 0x20080522
_SOCKET_CALLS = {"x86_64": 41, "aarch64": 198, "riscv64": 198}

_libc = ctypes.CDLL(None, use_errno=True)


@cache
def load_nono(folder: str) -> Any:
    """nono-py's native module alone. The package around it takes a hundred times as long to import."""
    for suffix in EXTENSION_SUFFIXES:
        if os.path.exists(path := f"{folder}/_nono_py{suffix}"):
            loader = ExtensionFileLoader("nono_py._nono_py", path)
            module = loader.create_module(ModuleSpec(loader.name, loader, origin=path))
            loader.exec_module(module)
            return module
    raise ImportError(f"nono-py has no native module in {folder}")


def main(arguments: list[str]) -> None:
    end = arguments.index("--")
    (nono_folder, network, *options), argv = arguments[:end], arguments[end + 1 :]
    read, write, variables = ([o[2:] for o in options if o.startswith(kind)] for kind in ("r:", "w:", "e:"))
    try:
        confine(load_nono(nono_folder), read, write, online=network == "online")
    except (OSError, RuntimeError, ValueError) as error:
        _fail(f"cannot set up the sandbox: {error}", CANNOT_CONFINE)
    os.environ.update(variable.partition("=")[::2] for variable in variables)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these two, and exec would keep that.
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        _fail(f"cannot start `{argv[0]}`: {error.strerror}", CANNOT_START)


def _fail(message: str, code: int) -> None:
    print(f"skillsmith: {message}", file=sys.stderr)
    sys.exit(code)


def confine(nono: Any, read: list[str], write: list[str], *, online: bool) -> None:
    linux = sys.platform == "linux"
    if linux and can_have_own_mounts():
        write = write + _mount_read_only_except(write)
    grants = nono.CapabilitySet()
    for paths, mode in ((read, nono.AccessMode.READ), (write, nono.AccessMode.READ_WRITE)):
        for path in filter(os.path.exists, paths):
            (grants.allow_path if os.path.isdir(path) else grants.allow_file)(path, mode)
    if not online:
        grants.block_network()
    if not linux:
        nono.apply(grants)
        return
    if online:
        nono.apply_landlock(grants)
    else:
        nono.apply_seccomp(grants)  # Landlock alone would let UDP through.
        _shut_out_unix_sockets()
    _call(_libc.capset, struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


@cache
def can_have_own_mounts() -> bool:
    """Tried in a child, since some systems let a process in and then refuse it everything."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        _enter_user_namespace()
        _call(_libc.unshare, _CLONE_NEWNS)
        _set_mounts("/", recursive=True, add=_MOUNT_ATTR_RDONLY)
        os._exit(0)
    finally:
        os._exit(1)


def _enter_user_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    _call(_libc.unshare, _CLONE_NEWUSER)
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ):
        with open(f"/proc/self/{name}", "wb", buffering=0) as file:
            file.write(text.encode())


def _mount_read_only_except(write: list[str]) -> list[str]:
    """Landlock lets chmod, touch and setfattr through; a read-only mount does not. Gives paths to add."""
    _enter_user_namespace()
    _call(_libc.unshare, _CLONE_NEWNS)
    _set_mounts("/", recursive=True, add=_MOUNT_ATTR_RDONLY)
    for path in write:
        if os.path.exists(path) and not path.startswith("/dev/"):  # A device takes writes on any mount.
            _call(_libc.mount, os.fsencode(path), os.fsencode(path), None, _MS_BIND | _MS_REC, None)
            _set_mounts(path, recursive=False, remove=_MOUNT_ATTR_RDONLY)
    os.chdir(os.getcwd())
    # Process pools keep their locks in /dev/shm, so give them an empty one.
    in_use = any(path.startswith("/dev/shm") for path in write)
    return [] if in_use or _libc.mount(b"shm", b"/dev/shm", b"tmpfs", 0, b"size=256m") else ["/dev/shm"]


def _set_mounts(path: str, *, recursive: bool, add: int = 0, remove: int = 0) -> None:
    change = struct.pack("4Q", add, remove, _MS_PRIVATE, 0)
    flags = _AT_RECURSIVE if recursive else 0
    _call(_libc.syscall, _MOUNT_SETATTR, _AT_FDCWD, os.fsencode(path), flags, change, len(change))


def _shut_out_unix_sockets() -> None:
    """Through them a script could ask Docker, a database or the desktop to do what it may not."""
    if _call(_libc.syscall, _LANDLOCK_CREATE, None, 0, 1) < _ABI_WITH_RESOLVE_UNIX:
        forbid_unix_sockets()
        return
    # Only the sockets that are made inside stay within reach. Each layer must allow moves for itself.
    handled = struct.pack("Q", _LANDLOCK_RESOLVE_UNIX | _LANDLOCK_REFER)
    ruleset = _call(_libc.syscall, _LANDLOCK_CREATE, handled, len(handled), 0)
    moves = struct.pack("=Qi", _LANDLOCK_REFER, os.open("/", os.O_PATH))
    _call(_libc.syscall, _LANDLOCK_ADD_RULE, ruleset, 1, moves, 0)
    _call(_libc.syscall, _LANDLOCK_RESTRICT, ruleset, 0)


def forbid_unix_sockets() -> None:
    """An older kernel can't tell inside from outside, so no such socket is made. Pairs still are."""
    if (socket_call := _SOCKET_CALLS.get(os.uname().machine)) is None:
        return
    load, skip_unless, answer = 0x20, 0x15, 0x06
    steps = [
        (load, 0, 0, 0),  # the system call
        (skip_unless, 0, 3, socket_call),
        (load, 0, 0, 16),  # its first argument
        (skip_unless, 0, 1, 1),  # AF_UNIX
        (answer, 0, 0, 0x0005_000D),  # EACCES
        (answer, 0, 0, 0x7FFF_0000),  # allow
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    _call(
        _libc.prctl,
        _PR_SET_SECCOMP,
        _SECCOMP_MODE_FILTER,
        struct.pack("HP", len(steps), ctypes.addressof(code)),
    )


def _call(function: Any, *arguments: int | bytes | None) -> int:
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__}: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    main(sys.argv[1:])
