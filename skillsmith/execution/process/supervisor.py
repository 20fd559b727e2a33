"""The parent of one script, run as a program of its own by `process.run`, or forked for a case.

It adopts whatever the script leaves behind, so that even a daemon can be found and ended; it keeps
the time limit; it ends the script if skillsmith dies; and it holds the safety net, for which it stays
until the last of the script's descendants has gone. Its one argument is a socket. There it
reads the job, then a byte for each signal to pass on, and at last writes how the script ended.

Every run pays for this file's imports, so they are few.
"""

from __future__ import annotations

import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable

    from skillsmith.execution.net.watch.watcher import Watcher
else:
    import _signal as signal  # All that `signal` adds is enums, which take as long as Python's own start.

RELAYED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
GRACE = 2.0
"""Seconds between asking a script to end and killing it."""

_PR_SET_CHILD_SUBREAPER = 36


def _start(argv: list[str], env: dict[str, str], attached: bool) -> int:
    defaults = signal.SIGPIPE, signal.SIGXFSZ  # Python ignores these two, and a child would inherit that.
    return os.posix_spawnp(argv[0], argv, env, setsigmask=(), setsigdef=defaults, setsid=not attached)


def main(channel: int, start: Callable[[list[str], dict[str, str], bool], int] = _start) -> None:
    os.set_inheritable(channel, False)
    argv, env, timeout, attached, leave_nothing, record = marshal.loads(_read_job(channel))
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child_ended = _wake_on_child_exit()
    for number in RELAYED:
        _consume(number)  # It came before there was a script to get it.

    def spawn() -> int:
        return start(argv, env, attached)

    try:
        watcher = _watcher(record) if record else None
        script = watcher.start(spawn) if watcher else spawn()
    except OSError as error:
        _report(channel, (error.errno, 0, False, False))
        return
    status, timed_out, disturbed = _await(script, channel, child_ended, timeout)
    if leave_nothing or disturbed:
        _end_all(script)
    stays = watcher is not None and reap({})
    if watcher:
        watcher.settle(final=not stays)
    if stays:
        _step_aside()
    _report(channel, (None, os.waitstatus_to_exitcode(status), timed_out, stays))
    if watcher and stays:
        while reap({}):
            os.read(child_ended, 4096)
        watcher.settle(final=True)


def _watcher(record: str) -> Watcher:
    sys.path.append(__file__.rsplit("/", 4)[0])
    from skillsmith.execution.net.watch.watcher import Watcher

    return Watcher(record)


def _report(channel: int, report: tuple[int | None, int, bool, bool]) -> None:
    try:
        os.write(channel, marshal.dumps(report))
    except OSError:  # skillsmith has been killed.
        return


def _step_aside() -> None:
    """Let go of the streams, the working folder and the terminal, to stay on in the background."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.chdir("/")
    if os.getpgrp() != os.getpid():
        os.setsid()


def _read_job(channel: int) -> bytes:
    size = int.from_bytes(os.read(channel, 4))
    job = b""
    while len(job) < size and (more := os.read(channel, size - len(job))):
        job += more
    return job


def _wake_on_child_exit() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    return reader


def _await(script: int, channel: int, child_ended: int, timeout: float | None) -> tuple[int, bool, bool]:
    """Wait for the script. Gives its status, whether it timed out, and whether it was told to stop."""
    never = float("inf")
    ask_at = never if timeout is None else time.monotonic() + timeout
    kill_at, last_interrupt = never, -never
    timed_out = disturbed = False
    sources = [channel, child_ended]
    ended: dict[int, int] = {}
    while reap(ended) and script not in ended:
        now = time.monotonic()
        if now >= kill_at:
            _send(signal.SIGKILL)
            kill_at = now + GRACE
        if now >= ask_at:
            _send(signal.SIGTERM)
            ask_at, kill_at = never, min(kill_at, now + GRACE)
            timed_out = disturbed = True
        ready = select.select(sources, [], [], min(ask_at - now, kill_at - now, 3600))[0]
        if child_ended in ready:
            os.read(child_ended, 4096)
        if channel in ready:
            if not (message := os.read(channel, 1)):
                sources.remove(channel)
            number = message[0] if message else signal.SIGTERM
            # A signal for the whole process group, such as Ctrl-C, has reached the script already.
            if not _consume(number):
                _send(number)
            # A script may handle one Ctrl-C and go on. Two in a row mean that it has to end.
            now, disturbed = time.monotonic(), True
            if number != signal.SIGINT or now - last_interrupt < GRACE:
                kill_at = min(kill_at, now + GRACE)
            last_interrupt = now
    return ended[script], timed_out, disturbed or bool(signal.sigpending() & set(RELAYED))


def _consume(number: int) -> bool:
    """Whether the supervisor got this signal itself. It starts with the relayed signals blocked."""
    return number in signal.sigpending() and signal.sigwait([number]) == number


def reap(ended: dict[int, int]) -> bool:
    """Note the status of each child that has ended, and say whether any child is left."""
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended[child[0]] = child[1]
    except ChildProcessError:
        return False
    return True


def _end_all(script: int) -> None:
    _kill(-script, signal.SIGKILL)  # Where orphans can't be adopted, their group is all that finds them.
    give_up = time.monotonic() + GRACE  # A child under sudo is not ours to kill.
    while reap({}) and time.monotonic() < give_up:
        _send(signal.SIGKILL)
        time.sleep(0.002)


def _send(number: int) -> None:
    """Signal every process below this one."""
    children: dict[int, list[int]] = {}
    for pid, parent in _processes():
        children.setdefault(parent, []).append(pid)
    family = children.pop(os.getpid(), [])
    for pid in family:
        family += children.pop(pid, [])
        _kill(pid, number)


def _kill(pid: int, number: int) -> None:
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return


def _processes() -> list[tuple[int, int]]:
    """Each process and its parent."""
    if sys.platform != "linux":
        with os.popen("/bin/ps -axo pid=,ppid=") as table:
            return [(int(pid), int(parent)) for pid, parent in map(str.split, table)]
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:
                found.append((int(name), int(stat.read().rpartition(b")")[2].split()[1])))
        except (OSError, IndexError):
            continue
    return found


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)
