"""Linux's seccomp user notification: the kernel holds a chosen system call until we have answered."""

from __future__ import annotations

import _thread
import ctypes
import errno
import fcntl
import os
import struct
import sys

_MACHINES = {  # the kernel's name for the instruction set, and its column in `_NUMBERS`
    "x86_64": (0xC000003E, 0),
    "aarch64": (0xC00000B7, 1),
    "riscv64": (0xC00000F3, 1),
}
_NUMBERS = {
    "open": (2, None),
    "creat": (85, None),
    "openat": (257, 56),
    "openat2": (437, 437),
    "truncate": (76, 45),
    "ftruncate": (77, 46),
    "fallocate": (285, 47),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rmdir": (84, None),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "link": (86, None),
    "linkat": (265, 37),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
}
_SECCOMP, _IO_URING_SETUP = (317, 277), 425
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_ONLY_WITH = {"open": (1, _WRITING), "openat": (2, _WRITING), "fallocate": (1, 0xFFFF_FFFE)}
"""These are held only if that argument has one of these bits. So reading costs nothing."""

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _HOLD, _FAIL = 0x7FFF_0000, 0x7FC0_0000, 0x0005_0000
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE, _NO_NEW_PRIVILEGES = 1, 8, 32, 38
_RECEIVE, _SEND, _SET_FLAGS = 0xC050_2100, 0xC018_2101, 0x4008_2104
_GO_AHEAD = _WAKE_ON_SAME_CORE = 1
_REQUEST, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")


class Listener:
    """Creating one puts the filter on this thread and all that it starts. Another thread must answer."""

    def __init__(self) -> None:
        architecture, column = _MACHINES[os.uname().machine]
        self._names = {number: name for name, both in _NUMBERS.items() if (number := both[column])}
        self.descriptor = _install(_program(architecture, self._names), _SECCOMP[column])
        try:
            fcntl.ioctl(self.descriptor, _SET_FLAGS, _WAKE_ON_SAME_CORE)
        except OSError:  # Before Linux 6.6 an answer just takes a little longer.
            return

    def receive(self) -> tuple[int, int, str, list[int]] | None:
        """The next call's request ID, thread, name and arguments; or None if its caller has gone."""
        request = bytearray(_REQUEST.size)
        try:
            fcntl.ioctl(self.descriptor, _RECEIVE, request)
        except (FileNotFoundError, InterruptedError):
            return None
        request_id, thread, _, number, _, _, *arguments = _REQUEST.unpack(request)
        return request_id, thread, self._names[number], arguments

    def answer(self, request_id: int, error: int) -> None:
        """Let the call go ahead, or with an `error` make it fail."""
        try:
            fcntl.ioctl(
                self.descriptor, _SEND, _ANSWER.pack(request_id, 0, -error, 0 if error else _GO_AHEAD)
            )
        except FileNotFoundError:  # The caller was killed meanwhile.
            return


def obstacle() -> str | None:
    """Why a run can't be watched here, or None if it can."""
    system = os.uname()
    if sys.platform != "linux" or system.machine not in _MACHINES or sys.maxsize < 2**32:
        return "only 64-bit Linux can watch a run"
    if tuple(map(int, system.release.replace("-", ".").replace("+", ".").split(".")[:2])) < (5, 5):
        return "watching a run takes Linux 5.5"
    if not os.path.exists("/proc/self/mem") or _ptrace_scope() > (2 if os.geteuid() == 0 else 1):
        return "this system lets no process look into its children"
    failures: list[str] = []
    done = _thread.allocate_lock()

    def try_it() -> None:  # on a thread of its own, since a filter can't be taken off again
        try:
            os.close(Listener().descriptor)
        except OSError as error:
            busy = error.errno == errno.EBUSY
            failures.append("another program already watches this one" if busy else str(error))
        finally:
            done.release()

    done.acquire()
    _thread.start_new_thread(try_it, ())
    with done:
        return next(iter(failures), None)


def _ptrace_scope() -> int:
    try:
        with open("/proc/sys/kernel/yama/ptrace_scope", "rb") as setting:
            return int(setting.read())
    except OSError:
        return 0


def _program(architecture: int, names: dict[int, str]) -> bytes:
    allow, hold = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _HOLD)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), allow, (_LOAD, 0, 0, 0)]
    # What goes through io_uring can't be seen. Programs that find it missing use the ordinary calls.
    steps += [(_IF_EQUAL, 0, 1, _IO_URING_SETUP), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for number, name in names.items():
        body = [hold]
        if name in _ONLY_WITH:
            argument, bits = _ONLY_WITH[name]
            body = [(_LOAD, 0, 0, 16 + 8 * argument), (_IF_ANY_BIT, 0, 1, bits), hold, allow]
        steps += [(_IF_EQUAL, 0, len(body), number), *body]
    return b"".join(struct.pack("HBBI", *step) for step in (*steps, allow))


def _install(program: bytes, seccomp: int) -> int:
    libc, long = ctypes.CDLL(None, use_errno=True), ctypes.c_long
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    flags, privileged = _NEW_LISTENER | _WAIT_KILLABLE, True
    while (descriptor := libc.syscall(long(seccomp), long(_SET_FILTER), long(flags), header)) < 0:
        error = ctypes.get_errno()
        if error == errno.EINVAL and flags & _WAIT_KILLABLE:  # before Linux 5.19
            flags ^= _WAIT_KILLABLE
        elif error == errno.EACCES and privileged:  # Only root may filter a program that can become root.
            libc.prctl(_NO_NEW_PRIVILEGES, long(1), long(0), long(0), long(0))
            privileged = False
        else:
            raise OSError(error, f"seccomp: {os.strerror(error)}")
    return int(descriptor)
