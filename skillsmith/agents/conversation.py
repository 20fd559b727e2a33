"""One agent from its start to its end, held to its limits."""

from __future__ import annotations

import asyncio
import json
import logging
import math
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

import acp
from acp import schema
from acp.client import ClientSideConnection

from skillsmith import __version__
from skillsmith.agents import endings
from skillsmith.agents.child import Child
from skillsmith.agents.client import Client
from skillsmith.agents.endings import Ending
from skillsmith.agents.login import Login
from skillsmith.agents.modes import Modes
from skillsmith.agents.permissions import Permissions
from skillsmith.agents.place import Place
from skillsmith.agents.presets import Agent
from skillsmith.agents.tokens import Meter
from skillsmith.agents.watcher import Watcher
from skillsmith.execution.process import Outcome, supervisor
from skillsmith.findings import SkillsmithError
from skillsmith.secrets import redact

CANCEL_SECONDS = 2.0
"""How long an agent has to wind up a turn that was cancelled."""

_TICK = 0.05
_SERVER_VARIABLES = ("HOME", "PATH", "LANG", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")

# The SDK logs a traceback for each message that it can't read. `--debug` shows those messages.
logging.getLogger("acp").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Turn:
    ending: Ending
    outcome: Outcome
    """As if the agent were a script. Its reply is `stdout`."""


class Conversation:
    """A context manager. The agent starts with the first `say`, and nothing of it outlives the block."""

    def __init__(self, agent: Agent, place: Place, watcher: Watcher) -> None:
        self.agent, self.place, self.watcher = agent, place, watcher
        self.meter = Meter(agent, place.skill.home)
        self.client = Client(Permissions.of(agent.settings, place), self.meter, watcher)
        self._child: Child | None = None
        self._connection: ClientSideConnection
        self._session: str | None = None
        self._login: Login | None = None
        self._prompted = False
        self._signals: list[int] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="skillsmith-agent-")))
            self._loop = stack.enter_context(asyncio.Runner())
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self._loop.run(self._end())

    def say(self, text: str, *, seconds: float | None = None) -> Turn:
        """One turn, however it ends. Raises only if the agent never took up the work."""
        if cap := self.meter.over():
            raise endings.capped(cap).error()
        started = time.monotonic()
        deadline = started + (seconds or math.inf)
        with self._catching_signals():
            ending = self._loop.run(self._turn(text, deadline))
            if ending.name == "silent" and not self.client.has_worked:
                self.watcher.note(f"{self.agent.name} is silent and has done nothing yet: starting it again")
                ending = self._loop.run(self._turn(text, deadline))
        refused_at_once = ending.name == "error" and not self.client.has_worked
        if refused_at_once or not self._prompted:
            raise ending.error()
        reply = self.client.reply
        return Turn(
            ending,
            replace(
                ending.outcome,
                seconds=time.monotonic() - started,
                stdout=reply.text(),
                truncated=reply.truncated,
            ),
        )

    def answer(self, text: str) -> str:
        """The reply to a turn that must go well."""
        turn = self.say(text)
        if turn.ending.name != "done":
            raise turn.ending.error()
        return turn.outcome.stdout

    async def _turn(self, text: str, deadline: float) -> Ending:
        self.client.begin_turn()
        child = self._child or await self._start()
        child.heard_at = time.monotonic()
        work = asyncio.create_task(self._prompt(text))
        ending = None
        while not work.done() and not (ending := self._cause_to_stop(child, deadline)):
            await asyncio.wait([work], timeout=_TICK)
        if ending:
            await self._cancel(work)
        self.meter.end_turn(child.take_usage())
        ending = ending or await self._ending_of(work, child)
        if ending.name != "done":
            await self._end()
        return ending

    def _cause_to_stop(self, child: Child, deadline: float) -> Ending | None:
        now = time.monotonic()
        if self._signals:
            return endings.interrupted(self._signals[0])
        if cap := self.meter.over():
            return endings.capped(cap)
        if self.client.modes and self.client.modes.failure:
            return endings.uncontrolled(self.client.modes.failure)
        if now >= deadline:
            return endings.out_of_time(self.agent)
        if now - max(child.heard_at, self.client.held_until) >= self.agent.settings.timeout:
            return endings.silent(self.agent, child.stray)
        return None

    async def _ending_of(self, work: asyncio.Task[str], child: Child) -> Ending:
        try:
            reason = work.result()
        except acp.RequestError as error:
            return endings.complained(self.agent, error.code, str(error), json.dumps(error.data or ""))
        except ConnectionError:
            outcome = await self._end()
            if not child.hung_up or outcome is None:
                return endings.garbled(self.agent, child.stray)
            return endings.died(self.agent, outcome, child.stray)
        except ValueError:
            return endings.garbled(self.agent, "a reply of the wrong shape")
        except SkillsmithError:
            await self._end()
            raise
        if self.client.modes and self.client.modes.failure:
            return endings.uncontrolled(self.client.modes.failure)
        cap = self.meter.over()
        return endings.capped(cap) if cap else endings.stopped(self.agent, reason)

    async def _start(self) -> Child:
        temporary = self._folder / "tmp"
        temporary.mkdir(exist_ok=True)
        argv = self.place.command(self.agent, temporary)
        child = Child(self._log)
        await child.start(argv, self.place.cwd, self.agent.environment(), self._folder, self.place.watched)
        self._child, self._connection = child, acp.connect_to_agent(cast(acp.Client, self.client), child)
        return child

    async def _prompt(self, text: str) -> str:
        if self._session is None:
            self._session = await self._open_session()
            text = f"{self.agent.settings.prompt}\n\n{text}".strip()
        modes = cast(Modes, self.client.modes)
        await modes.hold()
        if modes.failure:
            raise endings.uncontrolled(modes.failure).error()
        self._prompted = True
        self.meter.saw_text(text)
        block = schema.TextContentBlock(type="text", text=redact(text))
        response = await self._connection.prompt(self._session, [block])
        await modes.hold()
        return str(response.stop_reason)

    async def _open_session(self) -> str:
        agent, place = self.agent, self.place
        us = schema.Implementation(name="skillsmith", version=__version__)
        hello = await self._connection.initialize(acp.PROTOCOL_VERSION, client_info=us)
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            raise endings.other_version(agent, hello.protocol_version, acp.PROTOCOL_VERSION)
        abilities = hello.agent_capabilities and hello.agent_capabilities.session_capabilities
        takes_folders = abilities and abilities.additional_directories is not None
        env = [
            schema.EnvVariable(name=n, value=v)
            for n, v in agent.environment().items()
            if n in _SERVER_VARIABLES
        ]
        new_session = partial(
            self._connection.new_session,
            str(place.cwd),
            additional_directories=[str(place.bundle)] if place.bundle and takes_folders else None,
            mcp_servers=[
                schema.McpServerStdio(name=name, command=program, args=args, env=env)
                for name, (program, *args) in place.servers.items()
            ],
        )
        self._login = Login(agent, self._connection, hello)
        session = await self._login.around(new_session)
        modes = self.client.modes = Modes(agent, self._connection, session, self.watcher)
        if agent.settings.model and not agent.preset.model_variable:
            choice = next((o for o in session.config_options or () if "model" in (o.category, o.id)), None)
            if choice is None:
                raise endings.no_choice_of_model(agent)
            now = await self._connection.set_config_option(
                choice.id, session.session_id, agent.settings.model
            )
            modes.saw_options(now.config_options)
        return str(session.session_id)

    async def _cancel(self, work: asyncio.Task[str]) -> None:
        self.client.cancel_turn()
        if self._session:
            with suppress(ConnectionError):
                await self._connection.cancel(self._session)
                await asyncio.wait([work], timeout=CANCEL_SECONDS)
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)

    async def _end(self) -> Outcome | None:
        if self._child is None:
            return None
        child, self._child, self._session = self._child, None, None
        self.client.cancel_turn()
        modes, login, self.client.modes, self._login = self.client.modes, self._login, None, None
        if modes:
            await modes.close()
        if login:
            await login.undo()
        try:
            return await child.end()
        finally:
            await self._connection.close()

    def _log(self, label: str, message: Any) -> None:
        if self.watcher.log:
            self.watcher.log.add(f"{self.agent.name} {label}", message)

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        """Ctrl-C and its kin end the turn in good order. One that is ignored, as under nohup, stays so."""
        with ExitStack() as restore:
            for number in supervisor.RELAYED if threading.current_thread() is threading.main_thread() else ():
                if (before := signal.getsignal(number)) not in (signal.SIG_IGN, None):
                    signal.signal(number, lambda received, _: self._signals.append(received))
                    restore.callback(signal.signal, number, before)
            yield
