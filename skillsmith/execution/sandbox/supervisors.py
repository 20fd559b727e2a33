"""Our end of the fork server. A process has one, from when it is first needed until the process ends."""

from __future__ import annotations

import atexit
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from skillsmith.execution import sandbox
from skillsmith.execution.process.supervisor import RELAYED
from skillsmith.findings import Finding, Refused

_PROGRAM = str(Path(__file__).with_name("fork_server.py"))


class _Server:
    def __init__(self) -> None:
        python = [sys.executable, "-I", "-S", "-X", "utf8", _PROGRAM, sandbox.nono_folder()]
        self.requests, theirs = socket.socketpair()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, RELAYED)  # as a supervisor expects to find them
        try:
            self.process = subprocess.Popen(
                [*python, str(theirs.fileno())],
                cwd="/",
                env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        finally:
            theirs.close()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        atexit.register(self._close)

    def forks(self, descriptors: list[int]) -> bool:
        with suppress(ConnectionError):
            socket.send_fds(self.requests, [b"?"], descriptors)
            return bool(self.requests.recv(1))
        return False

    def _close(self) -> None:
        self.requests.close()
        with suppress(subprocess.TimeoutExpired):  # It waits for its supervisors, and ends by itself.
            self.process.wait(0.1)


_lock = threading.Lock()
_server: _Server | None = None


def prepare() -> None:
    """Have the server load while we do other work. What stands in its way is said when a case is started."""
    with _lock, suppress(Refused, OSError):
        _running()


def fork(channel: int, cwd: Path, stdout: int, stderr: int) -> None:
    """For `process.run`, whose `argv` then comes from `sandbox.isolated`."""
    folder = os.open(cwd, os.O_RDONLY)
    try:
        with _lock:
            if not _running().forks([channel, folder, stdout, stderr]):
                message = "cannot set up the sandbox: the process that starts the cases has ended"
                raise Refused(Finding("guard/sandbox", message, hint="run the command again"))
    finally:
        os.close(folder)


def _running() -> _Server:
    global _server
    if _server is None or _server.process.poll() is not None:
        _server = _Server()
    return _server
