"""The supervisor's thread that answers a run's system calls, for as long as any of its processes lives."""

from __future__ import annotations

import _thread
import errno
import fcntl
import os
import select

from skillsmith.execution.net.watch import calls
from skillsmith.execution.net.watch.seccomp import Listener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skillsmith.execution.net.watch.judge import Judge

_SOON_MS, _QUIET_MS = 5, 1000


class Watcher:
    def __init__(self, record: str) -> None:
        self._record = record
        fcntl.flock(os.open(record, os.O_RDONLY), fcntl.LOCK_SH)  # as `Record.hold` does, and for good
        self._judge: Judge | None = None
        self._busy = _thread.allocate_lock()
        self._events = select.poll()
        self._outlives_script = self._unsettled = False

    def start(self, spawn: Callable[[], int]) -> int:
        """Call `spawn` under the filter, and give the ID of the process that it starts."""
        result: list[int | OSError] = []
        spawned = _thread.allocate_lock()

        def under_filter() -> None:
            try:
                self._listener = Listener()
                result.append(spawn())
            except OSError as error:
                result.append(error)
            spawned.release()
            select.poll().poll()  # Stay: a script may have asked to die with the thread that started it.

        spawned.acquire()
        _thread.start_new_thread(under_filter, ())
        with spawned:
            if isinstance(result[0], OSError):
                raise result[0]
            _thread.start_new_thread(self._serve, ())
            return result[0]

    def settle(self, *, final: bool) -> None:
        """Write down how the run has left each file. Unless that is `final`, some process of it goes on."""
        with self._busy:
            self._outlives_script, self._unsettled = True, False
            if self._judge:
                self._judge.settle(final=final)

    def _serve(self) -> None:
        listener = self._listener.descriptor
        self._events.register(listener, select.POLLIN)
        try:
            while True:
                ready = dict(self._events.poll(self._patience()))
                if ready.get(listener) == select.POLLHUP:
                    return
                with self._busy:
                    if listener in ready:
                        self._answer()
                    elif self._judge:
                        self._judge.tracker.catch_up()
                if not ready and self._patience() == _QUIET_MS and self._outlives_script:
                    self.settle(final=False)
        finally:
            os.close(listener)  # Should we fail, the calls fail too: none hangs, and none goes unjudged.

    def _patience(self) -> int | None:
        if self._judge and self._judge.tracker.expected:
            return _SOON_MS
        return _QUIET_MS if self._unsettled else None

    def _answer(self) -> None:
        if not (request := self._listener.receive()):
            return
        request_id, thread, name, arguments = request
        try:
            try:
                call = calls.read(thread, name, arguments)
                if call and self._loaded().tracker.wait_for_turn(call):
                    call = calls.read(thread, name, arguments)
            except PermissionError:
                error = self._loaded().unseen(thread)
            else:
                if self._judge:  # Also with no call to judge: an unread closing would swallow the next.
                    self._judge.tracker.catch_up(thread)
                error = self._loaded().answer(call) if call else 0
        except OSError as failure:
            error = failure.errno or errno.EIO
        self._listener.answer(request_id, error)

    def _loaded(self) -> Judge:
        """Many runs touch no file, and those need not wait for these imports."""
        if self._judge is None:
            from skillsmith.execution.net.watch.judge import Judge

            self._judge = Judge(self._record)
            if (closings := self._judge.tracker.writers.descriptor) >= 0:
                self._events.register(closings, select.POLLIN)
        self._unsettled = True
        return self._judge
