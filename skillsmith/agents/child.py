"""The agent's process, as a transport for the SDK: one JSON message a line, each way."""

from __future__ import annotations

import asyncio
import json
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillsmith.execution import process
from skillsmith.execution.process import Outcome

MAX_MESSAGE = 32 * 2**20
MAX_STRAY_LINES = 1000
EXIT_SECONDS = 1.0
"""How long an agent has to leave by itself once its input is closed."""

_CONNECT = 'exec <"$1" >"$2"; shift 2; exec "$@"'


class Child:
    """It runs under `process.run`, whose supervisor ends all that it starts, even if we are killed.

    That gives a program no input, so the two talk through named pipes in `folder`.
    """

    def __init__(self, log: Callable[[str, Any], None]) -> None:
        self.heard_at = time.monotonic()
        self.stray = ""
        """The last line that was no message. A few, such as a banner, do no harm."""
        self.hung_up = False
        """Whether its output ended. Otherwise a lost connection means that it sent too much garbage."""
        self._stray_lines = 0
        self._usage: int | None = None
        self._log = log
        self._stop = threading.Event()

    async def start(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], folder: Path, watched: str | None
    ) -> None:
        loop = asyncio.get_running_loop()
        inlet, outlet = folder / "stdin", folder / "stdout"
        for pipe in (inlet, outlet):
            pipe.unlink(missing_ok=True)
            os.mkfifo(pipe, 0o600)
        # We hold the agent's ends too while it lives, so that ours see an end only when it has gone.
        its_input, our_input = (os.open(pipe, os.O_RDONLY | os.O_NONBLOCK) for pipe in (inlet, outlet))
        our_output, its_output = (os.open(pipe, os.O_WRONLY) for pipe in (inlet, outlet))
        self._reader = asyncio.StreamReader(MAX_MESSAGE)
        self._reading, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(self._reader), os.fdopen(our_input, "rb", 0)
        )
        self._writing, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(our_output, "wb", 0))

        def live() -> Outcome:
            try:
                return process.run(
                    ["/bin/sh", "-c", _CONNECT, "sh", str(inlet), str(outlet), *argv],
                    cwd=cwd,
                    env=env,
                    timeout=None,
                    attached=False,
                    leave_nothing=True,
                    stop=self._stop,
                    watched=watched,
                )
            finally:
                os.close(its_input)
                os.close(its_output)

        self._life = loop.run_in_executor(None, live)

    async def end(self) -> Outcome:
        """Returns once the agent and all its descendants are gone."""
        try:
            if not self._writing.is_closing():
                self._writing.abort()
            await asyncio.wait([self._life], timeout=EXIT_SECONDS)
        finally:
            self._stop.set()
        try:
            outcome = await self._life
        finally:
            self._reading.close()
        self._log("ended", {"exit": outcome.exit_code, "stderr": outcome.stderr})
        return outcome

    def take_usage(self) -> int | None:
        """The tokens that came with the last result. The SDK's model of a result has no place for them."""
        usage, self._usage = self._usage, None
        return usage

    async def send(self, message: dict[str, Any]) -> None:
        if self._writing.is_closing():
            self.hung_up = True
            raise ConnectionError("the agent has gone")
        self._log("->", message)
        self._writing.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        while self._stray_lines <= MAX_STRAY_LINES:
            try:
                line = await self._reader.readline()
            except ValueError:
                self.stray = f"a line of more than {MAX_MESSAGE >> 20} MB"
                break
            if not line:
                self.hung_up = True
                return None
            if message := self._decoded(line):
                return message
        return None

    async def close(self) -> None:
        """The pipes close in `end`."""

    def _decoded(self, line: bytes) -> dict[str, Any] | None:
        message = None
        with suppress(ValueError, RecursionError):
            message = json.loads(line)
        if not (isinstance(message, dict) and "jsonrpc" in message):
            if text := line.decode(errors="replace").strip():
                self.stray, self._stray_lines = text, self._stray_lines + 1
                self._log("stray", text)
            return None
        self.heard_at = time.monotonic()
        self._log("<-", message)
        match message.get("result"):
            case {"usage": {"totalTokens": int(total)}} if total > 0:
                self._usage = total
            case {"usage": {"inputTokens": int(read), "outputTokens": int(written)}} if read + written > 0:
                self._usage = read + written
        return message
