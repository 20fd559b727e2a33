"""An agent at work, as it looks in a terminal."""

from __future__ import annotations

import asyncio
import os
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from skillsmith.agents.permissions import ToolCall
from skillsmith.agents.protocol_log import ProtocolLog
from skillsmith.agents.watcher import Watcher
from skillsmith.cli import terminal
from skillsmith.store.home import Home

_LINE = 200


class Stream(Watcher):
    """Steps and tools go to stderr, so that stdout holds nothing but the reply."""

    def __init__(self, log: ProtocolLog | None, replies_to: TextIO | None) -> None:
        super().__init__(log)
        self._out = replies_to
        self._mid_line = False

    def said(self, text: str) -> None:
        if self._out:
            with suppress(BrokenPipeError):  # The run goes on, and is recorded.
                print(terminal.safe(text), end="", file=self._out, flush=True)
            self._mid_line = not text.endswith("\n")

    def end_line(self) -> None:
        if self._mid_line:
            self.said("\n")

    def aside(self, text: str) -> None:
        self.note(text)
        self._out = None

    def note(self, text: str) -> None:
        self.end_line()
        terminal.tell(_shortened(text), err=True, colour="cyan")

    def used(self, call: ToolCall) -> None:
        self.end_line()
        terminal.say(f"  > {_shortened(str(call))}", err=True, dim=True)

    async def confirm(self, question: str, seconds: float) -> bool | None:
        if not terminal.is_interactive():
            return None
        self.end_line()
        loop, keyboard, typed = asyncio.get_running_loop(), sys.stdin.fileno(), asyncio.Event()
        termios.tcflush(keyboard, termios.TCIFLUSH)  # A late yes to the last question is none to this one.
        print(terminal.safe(f"{question} [y/N, {seconds:g} s] "), end="", file=sys.stderr, flush=True)
        loop.add_reader(keyboard, typed.set)
        try:
            await typed.wait()
        except asyncio.CancelledError:
            terminal.say(err=True)
            raise
        finally:
            loop.remove_reader(keyboard)
        return os.read(keyboard, 1024).decode(errors="replace").strip().lower() in ("y", "yes", "是")


@contextmanager
def streaming(home: Home, *, debug: bool, replies: bool = False) -> Iterator[Stream]:
    stream = Stream(ProtocolLog(home) if debug else None, sys.stdout if replies else None)
    try:
        yield stream
    finally:
        stream.end_line()
        if stream.log and stream.log.path.exists():
            terminal.say(f"The protocol log is {terminal.near(stream.log.path)}", err=True, dim=True)


def _shortened(text: str) -> str:
    line = terminal.one_line(text)
    return line if len(line) <= _LINE else f"{line[: _LINE - 1]}…"
