"""Start a script, see it to its end, and say how it went."""

from __future__ import annotations

import errno
import json
import marshal
import os
import re
import select
import shlex
import signal as signals
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from skillsmith.execution.process import supervisor
from skillsmith.execution.process.streams import Tap
from skillsmith.findings import Finding, Unusable
from skillsmith.formats.policy import Policy
from skillsmith.frozen import Frozen

TIMED_OUT = 124
KEPT_BYTES = 128 * 1024
"""How much of each stream an outcome holds, half from its start and half from its end."""

_POLL = 0.1
_INTERPRETERS = {
    ".py": "python3",
    ".sh": "bash",
    ".bash": "bash",
    ".zsh": "zsh",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".ts": "node",
    ".rb": "ruby",
    ".pl": "perl",
    ".php": "php",
    ".ps1": "pwsh",
}
_FAULTS = (signals.SIGSEGV, signals.SIGBUS, signals.SIGABRT, signals.SIGILL, signals.SIGFPE)

Fork = Callable[[int, Path, int, int], None]
"""Starts a supervisor, given its channel, working folder, stdout and stderr."""


class Outcome(Frozen):
    exit_code: int
    """As a shell gives it: 128+N after signal N. A time-out is 124."""
    signal: int | None = None
    timed_out: bool = False
    interrupted: bool = False
    seconds: float = 0.0
    stdout: str = ""
    stderr: str = ""
    truncated: bool = False
    """The middle of `stdout` was left out."""
    merged: bool = False
    """The user sent both streams to one file or pipe, so `stdout` holds both, in order."""
    cut_off: bool = False
    """Whoever read the output stopped reading."""

    def crash(self, scripts: Collection[str] = ()) -> str | None:
        """The kind of failure and its place, or None if the script didn't crash. It quotes no output.

        A place in one of these `scripts`, given by file name, is preferred to one in a library.
        """
        from skillsmith.execution.process import crashes

        if self.timed_out:
            return "timed out"
        if self.exit_code == 0 or self.interrupted or self.signal == signals.SIGPIPE:
            return None
        complaints = self.stdout if self.merged else self.stderr
        if crash := crashes.find(complaints, scripts):
            excused = self.cut_off and re.search(r"Broken ?[Pp]ipe|EPIPE", complaints)
            return None if excused or crash.kind == "KeyboardInterrupt" else str(crash)
        # A shell reports its child's fatal signal in words, and exits with 128+N.
        reported = (
            n for n in _FAULTS if self.exit_code == 128 + n and str(signals.strsignal(n)) in complaints
        )
        if number := self.signal or next(reported, None):
            return f"killed by {next((s.name for s in signals.Signals if s == number), f'signal {number}')}"
        return None


def command(run: str, skill_dir: Path, args: Sequence[str]) -> list[str]:
    """A `run` line as arguments. The folder goes in after the split, so any name is safe in it."""
    return [*(expand(word, skill_dir) for word in shlex.split(run)), *args]


def expand(text: str, skill_dir: Path) -> str:
    return re.sub(r"\$SKILL_DIR\b|\$\{SKILL_DIR\}", lambda _: str(skill_dir), text)


def script_command(script: Path) -> list[str]:
    """How to start a file: by its `#!` line, even if it isn't executable, or else by its suffix."""
    try:
        with script.open("rb") as file:
            first_line = os.fsdecode(file.readline(1024)).removeprefix("\ufeff")
    except OSError as error:
        raise _cannot_start(str(script), str(error.strerror), "check the script's path") from None
    path = str(script.absolute())
    if first_line.startswith("#!") and (words := first_line[2:].strip().split(maxsplit=1)):
        if Path(words[0]).name == "env" and words[1:] and not words[1].startswith("-"):
            words[1:] = words[1].split()
        return [*words, path]
    if interpreter := _INTERPRETERS.get(script.suffix.lower()):
        return [interpreter, path]
    if os.access(script, os.X_OK):
        return [path]
    raise _cannot_start(str(script), "nothing says what runs it", "give it a first line such as `#!/bin/sh`")


def skill_variables(skill_dir: Path, policy: Policy) -> dict[str, str]:
    return {
        "SKILL_DIR": str(skill_dir),
        "SKILL_POLICY": json.dumps(policy.to_json()),
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def environment(skill_dir: Path, policy: Policy) -> dict[str, str]:
    """The whole environment of a real run: the user's, and the skill's variables."""
    return {**os.environ, **skill_variables(skill_dir, policy)}


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float | None,
    attached: bool,
    leave_nothing: bool = False,
    keep: int = KEPT_BYTES,
    stop: threading.Event | None = None,
    watched: str | None = None,
    fork: Fork | None = None,
) -> Outcome:
    """Run a program to its end, or raise Unusable if it cannot start.

    When `attached`, it has our three streams and gets the signals that we get. Otherwise it has no
    input and no terminal, and any thread may call this. Setting `stop` interrupts it.

    All its descendants end with it after a time-out or an interrupt. After an ordinary exit they go
    on, as a server that the script has started should, unless `leave_nothing` is set. With a net's
    `watched`, they are all under that net for as long as they live.

    `fork` gives a supervisor in place of a fresh one, for a run that is not attached.
    """
    started = time.monotonic()
    job = marshal.dumps(([*map(str, argv)], dict(env), timeout, attached, leave_nothing, watched))
    received: list[int] = []
    taps = _taps(attached, keep)
    with _catching(received.append, taps[0].fit) if attached else ExitStack():
        try:
            child, channel = _start_supervisor(argv[0], cwd, env, attached, taps, fork)
            stays = False
            try:
                with suppress(ConnectionError):
                    channel.sendall(len(job).to_bytes(4) + job)
                failure, code, timed_out, stays = _await_report(channel, received, stop)
            finally:
                _part_with(child, channel, stays=stays)
        finally:
            seconds = time.monotonic() - started
            _drain(taps, received)
    if failure is not None:
        missing = failure == errno.ENOENT
        hint = "install it, or correct the command" if missing else "put its interpreter first in the command"
        raise _cannot_start(argv[0], os.strerror(failure), hint)
    signal = -code if code < 0 else None
    return Outcome(
        exit_code=TIMED_OUT if timed_out else 128 + signal if signal else code,
        signal=signal,
        timed_out=timed_out,
        interrupted=bool(received) or signal == signals.SIGINT,
        seconds=seconds,
        stdout=taps[0].excerpt.text(),
        stderr=taps[1].excerpt.text() if taps[1:] else "",
        truncated=taps[0].excerpt.truncated,
        merged=len(taps) == 1,
        cut_off=any(tap.cut_off for tap in taps),
    )


def _taps(attached: bool, keep: int) -> list[Tap]:
    """One tap for stdout and one for stderr; or one for both, where that keeps their order."""
    if not attached:
        return [Tap(None, keep), Tap(None, keep)]
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    if os.isatty(1):
        # stderr stays a pipe: a pager would read its keys from a terminal there, and get none.
        return [Tap(1, keep, terminal=True), Tap(2, keep)]
    with suppress(OSError):
        if os.path.sameopenfile(1, 2):
            return [Tap(1, keep)]
    return [Tap(1, keep), Tap(2, keep)]


@contextmanager
def _catching(on_signal: Callable[[int], None], on_resize: Callable[[], None]) -> Iterator[None]:
    """Outlive the signals that would end us. One that is ignored, as under nohup, stays so."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (*supervisor.RELAYED, signals.SIGWINCH):
                if (before := signals.getsignal(number)) not in (signals.SIG_IGN, None):
                    signals.signal(
                        number, lambda n, _: on_signal(n) if n in supervisor.RELAYED else on_resize()
                    )
                    restore.callback(signals.signal, number, before)
        yield


def _start_supervisor(
    program: str, cwd: Path, env: Mapping[str, str], attached: bool, taps: list[Tap], fork: Fork | None
) -> tuple[subprocess.Popen[bytes] | None, socket.socket]:
    """Start the supervisor. Closing its channel, for whatever reason, makes it end the script."""
    ours, theirs = socket.socketpair()
    mask = signals.pthread_sigmask(signals.SIG_BLOCK, supervisor.RELAYED)
    try:
        for tap in taps:
            tap.start()
        if fork:
            fork(theirs.fileno(), cwd, taps[0].inlet, taps[-1].inlet)
            return None, ours
        child = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, str(theirs.fileno())],
            cwd=cwd,
            env=env,
            stdin=None if attached else subprocess.DEVNULL,
            stdout=taps[0].inlet,
            stderr=taps[-1].inlet,
            pass_fds=[theirs.fileno()],
            start_new_session=not attached,
        )
    except BaseException as error:
        ours.close()
        if isinstance(error, OSError):
            raise _cannot_start(program, str(error), "check the folder that it runs in") from None
        raise
    finally:
        theirs.close()
        signals.pthread_sigmask(signals.SIG_SETMASK, mask)
    return child, ours


def _part_with(child: subprocess.Popen[bytes] | None, channel: socket.socket, *, stays: bool) -> None:
    """Close the channel, and wait for the supervisor to end unless it stays. A forked one is no `child`."""
    with channel, suppress(OSError):
        channel.shutdown(socket.SHUT_WR)
        while not (child or stays) and channel.recv(1024):
            continue
    if child and stays:
        threading.Thread(target=child.wait, daemon=True).start()
    elif child:
        child.wait()


def _await_report(
    channel: socket.socket, received: list[int], stop: threading.Event | None
) -> tuple[int | None, int, bool, bool]:
    """Pass on signals until the supervisor reports.

    It gives the errno of a failed start, the exit code, whether time ran out, and whether it stays behind.
    """
    relayed = 0
    while not select.select([channel], [], [], _POLL)[0]:
        if stop and stop.is_set() and not received:
            received.append(signals.SIGTERM)
        if news := bytes(received[relayed:]):
            with suppress(ConnectionError):
                channel.sendall(news)
            relayed += len(news)
    try:
        failure, code, timed_out, stays = marshal.loads(channel.recv(1024))
    except (EOFError, ConnectionError):  # Something killed the supervisor.
        return None, -signals.SIGKILL, False, False
    return failure, code, timed_out, stays


def _drain(taps: list[Tap], received: list[int]) -> None:
    """Wait until the output is delivered; after a signal, not for a reader that has stalled."""
    for tap in taps:
        tap.finish()
    for tap in taps:
        while tap.is_alive() and not received:
            tap.join(_POLL)
        tap.join(supervisor.GRACE)


def _cannot_start(program: str, reason: str, hint: str) -> Unusable:
    return Unusable(Finding("run/cannot-start", f"cannot start `{program}`: {reason}", hint=hint))
