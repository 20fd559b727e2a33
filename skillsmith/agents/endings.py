"""The ways in which an agent's turn ends, each with what to tell the user."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from skillsmith.agents.presets import Agent
from skillsmith.evolving.replies import Unavailable
from skillsmith.execution.process import TIMED_OUT, Outcome
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.kinds import Kind
from skillsmith.loop.run import REFUSED
from skillsmith.secrets import redact
from skillsmith.store.home import SETTINGS

TIMEOUT = "agent/timeout"
LOGIN = "agent/login"
MODE = "agent/mode"

_DEBUG = "run it again with --debug, and read the log"
_NAME_THE_MODE = f"if it has a mode that asks, name that as its `mode` in {SETTINGS}"
_NEEDS_LOGIN = re.compile(
    r"(?i)authentication required|not logged in|/login|api.key (is )?(not valid|missing)"
)
_LOGIN_CODES = (-32000, 401, 403)


@dataclass(frozen=True)
class Ending:
    name: Literal["done", "gave up", "interrupted", "capped", "silent", "out of time", "error", "died"]
    outcome: Outcome
    finding: Finding | None = None

    def error(self) -> BaseException:
        """For a caller that can do nothing with a turn that ended so."""
        if self.finding is None:
            return KeyboardInterrupt()
        if self.finding.is_(Kind.AGENT_UNAVAILABLE):
            return Unavailable(self.finding)
        return Refused(self.finding) if self.name == "capped" else Unusable(self.finding)


def stopped(agent: Agent, reason: str) -> Ending:
    """The agent ended the turn itself, for one of the protocol's reasons."""
    if reason == "end_turn":
        return Ending("done", Outcome(0))
    why = {
        "refusal": "it refused the task",
        "max_tokens": "its model ran out of room",
        "max_turn_requests": "it took too many steps",
    }.get(reason, "it cancelled its own work")
    message = f"{agent.name} did not finish: {why}"
    return Ending("gave up", Outcome(1), Finding("agent/gave-up", message, hint="reword or split the task"))


def interrupted(signal: int) -> Ending:
    return Ending("interrupted", Outcome(128 + signal, interrupted=True))


def capped(cap: Finding) -> Ending:
    return Ending("capped", Outcome(REFUSED), cap)


def silent(agent: Agent, stray: str) -> Ending:
    message = f"{agent.name} was silent for {agent.settings.timeout:g} s, and was ended"
    hint = f"see that it works by itself, logged in; if it is only slow, raise its `timeout` in {SETTINGS}"
    finding = Finding(TIMEOUT, message, hint=hint, detail=_last_words(stray))
    return Ending("silent", Outcome(TIMED_OUT, timed_out=True), finding)


def out_of_time(agent: Agent) -> Ending:
    finding = Finding(TIMEOUT, f"{agent.name} ran out of time, and was ended", hint="allow it more time")
    return Ending("out of time", Outcome(TIMED_OUT, timed_out=True), finding)


def complained(agent: Agent, code: object, message: str, data: str) -> Ending:
    said = _last_words(message if data == '""' else f"{message} {data}")
    if code in _LOGIN_CODES or _NEEDS_LOGIN.search(said or ""):
        return Ending("error", Outcome(1), _login(agent, said))
    finding = Finding("agent/failed", f"{agent.name} answered with an error", hint=_DEBUG, detail=said)
    return Ending("error", Outcome(1), finding)


def died(agent: Agent, outcome: Outcome, stray: str) -> Ending:
    said = _last_words(f"{stray}\n{outcome.stderr}")
    message = f"{agent.name} ended before it had answered, with exit code {outcome.exit_code}"
    hint = _DEBUG
    if re.search("Permission denied|Read-only file|EACCES|EROFS", said or ""):
        hint = f"if it must write there, add the path to its `writes` in {SETTINGS}"
    finding = Finding("agent/died", message, hint=hint, detail=said)
    if _NEEDS_LOGIN.search(said or ""):
        finding = _login(agent, said)
    return Ending("died", replace(outcome, exit_code=outcome.exit_code or 1), finding)


def garbled(agent: Agent, stray: str) -> Ending:
    message = f"{agent.name} does not speak the Agent Client Protocol"
    hint = "its `command` must start it in ACP mode, as `gemini --acp` does"
    return Ending(
        "error", Outcome(1), Finding("agent/protocol", message, hint=hint, detail=_last_words(stray))
    )


def other_version(agent: Agent, its: int, ours: int) -> Unavailable:
    message = f"{agent.name} speaks version {its} of the protocol, and skillsmith version {ours}"
    return Unavailable(Finding("agent/protocol", message, hint="update the older of the two"))


def no_choice_of_model(agent: Agent) -> Unavailable:
    message = f"{agent.name} offers no choice of model through the protocol"
    hint = f"in {SETTINGS}, take out its `model` and name the model in its `command`"
    return Unavailable(Finding("agent/model", message, hint=hint))


def uncontrolled(failure: Finding) -> Ending:
    """The agent is in a mode in which the tool lists do not bind it."""
    return Ending("error", Outcome(REFUSED), failure)


def will_not_ask(agent: Agent, mode: str, why: str) -> Finding:
    message = f"{agent.name} was stopped: it is in {mode}, where it may act without asking, and {why}"
    return Finding(MODE, message, hint=f"turn off automatic approval in its own settings; {_NAME_THE_MODE}")


def no_such_mode(agent: Agent, offered: Sequence[str]) -> Finding:
    mend = f"set its `mode` to one of {', '.join(offered)}" if offered else "take out its `mode`"
    return Finding(MODE, f"{agent.name} has no mode `{agent.settings.mode}`", hint=f"in {SETTINGS}, {mend}")


def unknown_mode(agent: Agent, mode: str) -> str:
    return f"{agent.name} is in {mode}, which is not known to ask before it acts: {_NAME_THE_MODE}"


def _login(agent: Agent, said: str | None) -> Finding:
    return Finding(LOGIN, f"{agent.name} needs a login", hint=agent.preset.login, detail=said)


def _last_words(text: str) -> str | None:
    lines = redact(text).strip().splitlines()[-10:]
    return textwrap.dedent("\n".join(line[:300] for line in lines)) or None
