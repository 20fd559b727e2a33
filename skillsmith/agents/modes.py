"""Keep an agent in a mode in which it asks before it acts. In any other, the tool lists go unconsulted.

The protocol does not say what a mode means, so we go by its id.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import acp
from acp import schema
from acp.client import ClientSideConnection

from skillsmith.agents import endings
from skillsmith.agents.presets import Agent
from skillsmith.agents.watcher import Watcher
from skillsmith.findings import Finding

ANSWER_SECONDS = 10.0
"""How long an agent has to confirm a change of mode."""
MAX_CHANGES = 10
"""In one conversation. An agent that needs more does not stay where it is put."""

# These are compared with ids as `_plain` writes them. The lists are in the order of our preference.
_ASKING = ("default", "manual", "approve", "alwaysask", "ask", "prompt", "untrusted", "onrequest", "readonly")
_OFF = ("off", "false", "disabled", "no")
_APPROVES_ITSELF = re.compile(
    r"^auto$|auto(approv|accept|edit|pilot|run)|accept(edits|all)|(allow|approve)all|alwaysa(llow|pprove)"
    r"|smartapprove|bypass|yolo|skippermission|dontask|never|full(access|auto)|workspacewrite|danger"
)
_ABOUT_ASKING = re.compile(r"^mode$|approv|permission")

Option = schema.SessionConfigOptionSelect | schema.SessionConfigOptionBoolean


@dataclass
class _Dial:
    """One setting of a session that bears on whether the agent asks."""

    option: str | None
    """The id of its config option. None is the session's mode, the older way to offer the same."""
    value: str | bool
    choices: Sequence[str | bool]
    is_switch: bool = False
    """It turns automatic approval on and off."""

    def __str__(self) -> str:
        return f"`{self.option}: {self.value}`" if self.is_switch else f"the mode `{self.value}`"

    def first_of(self, names: Sequence[str]) -> str | bool | None:
        offered = {_plain(choice): choice for choice in (*self.choices, self.value)}
        return next((offered[name] for name in names if name in offered), None)


class Modes:
    """The modes of one session. `hold` sets them, and whatever the agent changes later is set back."""

    def __init__(
        self,
        agent: Agent,
        connection: ClientSideConnection,
        session: schema.NewSessionResponse,
        watcher: Watcher,
    ) -> None:
        self.failure: Finding | None = None
        """Why the agent can't be made to ask. Its work must then stop."""
        self._agent, self._connection, self._watcher = agent, connection, watcher
        self._session = session.session_id
        self._dials: dict[str | None, _Dial] = {}
        self._changes = 0
        self._setting: asyncio.Task[None] | None = None
        self.saw_options(session.config_options or ())
        if modes := session.modes:
            self._saw_mode(modes.current_mode_id, [mode.id for mode in modes.available_modes])

    def saw_options(self, options: Sequence[Option]) -> None:
        self._dials |= {dial.option: dial for dial in _dials_among(options)}

    def saw_update(self, session: str, update: schema.CurrentModeUpdate | schema.ConfigOptionUpdate) -> None:
        if session != self._session:
            return
        if isinstance(update, schema.CurrentModeUpdate):
            self._saw_mode(update.current_mode_id)
        else:
            self.saw_options(update.config_options)
        if self._setting and self._setting.done():
            self._setting = asyncio.create_task(self._set_all())

    async def hold(self) -> None:
        """Returns once the agent is in a mode that asks, or there is a `failure`."""
        if self._setting is None:
            self._check_choice()
            self._setting = asyncio.create_task(self._set_all())
        while not self._setting.done():
            await self._setting

    async def close(self) -> None:
        setting, self._setting = self._setting, None
        if setting:
            setting.cancel()
            await asyncio.wait([setting])

    def _saw_mode(self, mode: str, choices: Sequence[str] = ()) -> None:
        """Most agents offer their mode both ways. The protocol then prefers the config option."""
        same = (dial for dial in self._dials.values() if not dial.is_switch and mode in dial.choices)
        (next(same, None) or self._dials.setdefault(None, _Dial(None, mode, choices))).value = mode

    def _check_choice(self) -> None:
        """Refuse a `mode` that the agent does not have, and say where we can't tell which one asks."""
        dials = [dial for dial in self._dials.values() if not dial.is_switch]
        offered = [str(choice) for dial in dials for choice in dial.choices]
        if self._agent.settings.mode and self._agent.settings.mode not in offered:
            self.failure = endings.no_such_mode(self._agent, offered)
        for dial in dials:
            if self._wanted(dial) is None and not _approves_itself(dial):
                self._watcher.note(endings.unknown_mode(self._agent, str(dial)))

    def _wanted(self, dial: _Dial) -> str | bool | None:
        """None if the dial has no value that we know to ask."""
        if dial.is_switch:
            return dial.first_of((*_OFF, *_ASKING))
        for named in (self._agent.settings.mode, self._agent.preset.mode):
            if named and named in dial.choices:
                return named
        return dial.first_of(_ASKING)

    def _is_wrong(self, dial: _Dial) -> bool:
        wanted = self._wanted(dial)
        return _approves_itself(dial) if wanted is None else dial.value != wanted

    async def _set_all(self) -> None:
        while not self.failure and (dial := next(filter(self._is_wrong, self._dials.values()), None)):
            found, wanted = str(dial), self._wanted(dial)
            self._changes += 1
            if wanted is None:
                why = "it offers no mode that is known to ask"
            elif self._changes > MAX_CHANGES:
                why = f"it does not stay in `{wanted}`"
            elif not await self._set(dial, wanted):
                why = f"it did not agree to `{wanted}`"
            else:
                if not self._is_wrong(self._dials[dial.option]):
                    self._watcher.note(f"{self._agent.name} was in {found}, and is now set to `{wanted}`")
                continue
            self.failure = endings.will_not_ask(self._agent, found, why)

    async def _set(self, dial: _Dial, value: str | bool) -> bool:
        dial.value = value  # Unless the agent says otherwise, in an update or in its answer.
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                if dial.option is None:
                    await self._connection.set_session_mode(self._session, str(value))
                else:
                    answer = await self._connection.set_config_option(dial.option, self._session, value)
                    self.saw_options(answer.config_options)
        except (acp.RequestError, ValueError, TimeoutError):
            return False
        except ConnectionError:
            pass  # The turn meets that too, and says why the agent has gone.
        return True


def _dials_among(options: Sequence[Option]) -> Iterator[_Dial]:
    for option in options:
        is_switch = bool(_APPROVES_ITSELF.search(_plain(option.id)))
        if isinstance(option, schema.SessionConfigOptionBoolean):
            if is_switch:
                yield _Dial(option.id, option.current_value, (False, True), is_switch)
        elif is_switch or any(_ABOUT_ASKING.search(_plain(word)) for word in (option.id, option.category)):
            choices = [
                choice.value
                for one in option.options
                for choice in (one.options if isinstance(one, schema.SessionConfigSelectGroup) else [one])
            ]
            yield _Dial(option.id, option.current_value, choices, is_switch)


def _approves_itself(dial: _Dial) -> bool:
    return dial.is_switch or bool(_APPROVES_ITSELF.search(_plain(dial.value)))


def _plain(name: object) -> str:
    """`acceptEdits`, `accept-edits` and an address that ends in `#accept_edits` are one name."""
    return re.sub(r"^.*#|[\W_]", "", str(name).lower())
