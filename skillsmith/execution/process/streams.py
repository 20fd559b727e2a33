"""A script's output on its way to the user, and the part of it that is kept."""

from __future__ import annotations

import os
import select
import subprocess
import termios
import threading
from contextlib import suppress

_CHUNK = 1 << 16
_PIPE_CAPACITY = 1 << 20


class Excerpt:
    """The start and the end of a stream, within a fixed size."""

    def __init__(self, size: int) -> None:
        self._half = size // 2
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half]

    @property
    def truncated(self) -> bool:
        return self._total > 2 * self._half

    def text(self) -> str:
        if not self.truncated:
            return (self._head + self._tail).decode(errors="replace")
        # Cut between lines, or else words: half of a secret would no longer be recognised as one.
        head = self._head.rpartition(b"\n")[0] or self._head.rpartition(b" ")[0] or self._head
        tail = self._tail.partition(b"\n")[2] or self._tail.partition(b" ")[2] or self._tail
        gap = f"\n[... {self._total - len(head) - len(tail):,} bytes left out ...]\n"
        return (head + gap.encode() + tail).decode(errors="replace")


class Tap(threading.Thread):
    """Reads what a script writes to `inlet`, keeps an excerpt, and copies all of it to `outlet`.

    With `terminal`, the inlet is a pseudo-terminal, so that the script buffers and colours its output
    as it would on the real one.
    """

    def __init__(self, outlet: int | None, keep: int, *, terminal: bool = False) -> None:
        super().__init__(daemon=True)
        self.excerpt = Excerpt(keep)
        self.cut_off = False
        """The outlet took no more, as after `| head`."""
        self._outlet = outlet
        self._terminal = terminal
        self._source, self.inlet = os.openpty() if terminal else os.pipe()
        self._finished, self._finish = os.pipe()
        os.set_blocking(self._source, False)
        if terminal:
            modes = termios.tcgetattr(self.inlet)
            modes[1] &= ~termios.OPOST  # The real terminal translates line ends.
            termios.tcsetattr(self.inlet, termios.TCSANOW, modes)
            self.fit()

    def fit(self) -> None:
        """Take on the real terminal's size."""
        if self._terminal and self._outlet is not None:
            with suppress(termios.error):
                termios.tcsetwinsize(self._source, termios.tcgetwinsize(self._outlet))

    def finish(self) -> None:
        """The script has ended: pass on what it wrote, and wait for nothing more."""
        os.close(self.inlet)
        os.close(self._finish)

    def run(self) -> None:
        try:
            while self._finished not in select.select([self._source, self._finished], [], [])[0]:
                if self._copy() == 0:
                    return
            left = _PIPE_CAPACITY
            while (count := self._copy()) and left > 0:
                left -= count
            if count != 0:
                self._hand_over()
        finally:
            self._terminal = False
            os.close(self._source)  # The script's next write fails, as it would without us.
            os.close(self._finished)

    def _copy(self) -> int | None:
        """Move one chunk. Gives its size: 0 at the end, and None when nothing is waiting."""
        try:
            data = os.read(self._source, _CHUNK)
        except BlockingIOError:
            return None
        except OSError:  # How a pseudo-terminal ends.
            return 0
        self.excerpt.add(data)
        unsent = memoryview(data)
        while unsent and self._outlet is not None:
            try:
                unsent = unsent[os.write(self._outlet, unsent) :]
            except BlockingIOError:
                select.select([], [self._outlet], [])
            except OSError:
                self.cut_off = True
                return 0
        return len(data)

    def _hand_over(self) -> None:
        """The script left a process running that still writes here. `cat` serves it after we are gone."""
        os.set_blocking(self._source, True)
        subprocess.run(
            ["/bin/sh", "-c", "exec 3<&0; cat <&3 &"],
            stdin=self._source,
            stdout=subprocess.DEVNULL if self._outlet is None else self._outlet,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={"PATH": os.defpath},
            check=False,
        )
