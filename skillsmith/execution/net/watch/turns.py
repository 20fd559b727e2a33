"""Let calls on one path take turns.

A call is judged by what is on disk, and happens a moment after our answer. If another thread's call on that
path were judged in between, the run's own files would look like somebody else's.
"""

from __future__ import annotations

import time

from skillsmith.execution.net.watch.calls import MOVE, Call

_LONGEST_WAIT, _PAUSE = 2.0, 0.0001
_AMPLE_WORK_NS = 2_000_000


class Turns:
    def __init__(self) -> None:
        self._thread_at: dict[str, int] = {}
        self._paths_of: dict[int, tuple[str, str]] = {}

    def began(self, call: Call) -> None:
        self._paths_of[call.thread] = call.spot.path, call.target.path
        self._thread_at[call.spot.path] = self._thread_at[call.target.path] = call.thread

    def wait_for(self, call: Call) -> list[int]:
        """Wait until the calls that `call` could collide with are over, and give their threads."""
        self._forget(call.thread)
        paths = []
        if call.kind == MOVE and call.spot.is_folder:
            inside = f"{call.spot.path}/", f"{call.target.path}/"
            paths = [path for path in self._thread_at if f"{path}/".startswith(inside)]
        for path in {call.spot.path, call.target.path}:
            while path:  # A folder above it may be on the move.
                paths.append(path)
                path = path.rpartition("/")[0]
        threads = list({self._thread_at[path] for path in paths if path in self._thread_at})
        for thread in threads:
            _wait_out(thread)
            self._forget(thread)
        return threads

    def _forget(self, thread: int) -> None:
        for path in self._paths_of.pop(thread, ()):
            if self._thread_at.get(path) == thread:
                del self._thread_at[path]


def _wait_out(thread: int) -> None:
    """A thread has finished its call once it sleeps, has ended, or has done far more work than that takes."""
    deadline, first = time.monotonic() + _LONGEST_WAIT, None
    while _state(thread) in (b"R", b"D") and time.monotonic() < deadline:
        worked = _work_ns(thread)
        first = worked if first is None else first
        if worked - first > _AMPLE_WORK_NS:
            return
        time.sleep(_PAUSE)


def _state(thread: int) -> bytes:
    return _read(thread, "stat").rpartition(b") ")[2][:1]


def _work_ns(thread: int) -> int:
    if fields := _read(thread, "schedstat").split():
        return int(fields[0])
    ticks = _read(thread, "stat").rpartition(b") ")[2].split()[11:13]  # Not every kernel has the finer count.
    return sum(map(int, ticks)) * 10**7


def _read(thread: int, name: str) -> bytes:
    try:
        with open(f"/proc/{thread}/task/{thread}/{name}", "rb", buffering=0) as file:
            return file.read(1024)
    except OSError:
        return b""
