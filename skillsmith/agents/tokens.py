"""What a conversation has spent, held against its own cap and the day's."""

from __future__ import annotations

import datetime
from pathlib import Path

from skillsmith.agents.presets import Agent
from skillsmith.findings import Finding
from skillsmith.folders import keep_newest, key_of, state_folder
from skillsmith.store.home import SETTINGS, Home

_CHARACTERS_PER_TOKEN = 4
_BOOKING_STEP = 1000
_DAYS_KEPT = 31


class Meter:
    """Counts a conversation's tokens.

    Agents report their count when a turn ends, which is too late to stop a runaway one, so until then the
    turn is estimated. Each call of the model reads its whole context, and a call ends where a tool does. For
    an agent that reports nothing, the length of the text stands in.
    """

    def __init__(self, agent: Agent, home: Home) -> None:
        self.exact = True
        """Whether the agent itself gave the count of every turn."""
        self._agent, self._home = agent, home
        self._settled = self._booked = self._running_total = 0
        self._earlier_calls = self._context = self._characters = 0
        self._today = self._read_day()

    @property
    def spent(self) -> int:
        turn = max(self._earlier_calls + self._context, self._characters // _CHARACTERS_PER_TOKEN)
        return max(self._settled + turn, self._running_total)

    def __str__(self) -> str:
        return f"{'' if self.exact else 'about '}{self.spent:,} tokens"

    def saw_text(self, text: str) -> None:
        self._characters += len(text)

    def saw_context(self, used: int, running_total: int | None) -> None:
        self._context = used
        self._running_total = running_total or self._running_total

    def saw_tool_end(self) -> None:
        self._earlier_calls, self._context = self._earlier_calls + self._context, 0

    def end_turn(self, reported: int | None) -> None:
        self.exact &= bool(reported or self._running_total)
        self._settled = self._settled + reported if reported else self.spent
        self._earlier_calls = self._context = self._characters = 0
        self._book()

    def over(self) -> Finding | None:
        """The cap that has been reached, if any."""
        if self.spent - self._booked >= _BOOKING_STEP:
            self._book()
        name, cap, daily = self._agent.name, self._agent.settings.max_tokens, self._home.settings.daily_tokens
        if (today := self._today + self.spent - self._booked) >= daily:
            message = f"agents have spent {today:,} tokens today, and the cap is {daily:,}"
            hint = f"go on tomorrow, or raise `daily_tokens` in {SETTINGS}"
            return Finding("agent/daily-cap", message, hint=hint)
        if self.spent > cap:
            message = f"{name} was stopped: it has spent {self.spent:,} tokens, and its cap is {cap:,}"
            hint = f"give it a smaller task, or raise `max_tokens` for it under `agents` in {SETTINGS}"
            return Finding("agent/token-cap", message, hint=hint)
        return None

    @property
    def _day(self) -> Path:
        return state_folder() / "tokens" / key_of(self._home.root) / datetime.date.today().isoformat()

    def _book(self) -> None:
        """Add what was spent to the day's file. Appending a line needs no lock, and survives a kill."""
        day = self._day
        if more := self.spent - self._booked:
            day.parent.mkdir(parents=True, exist_ok=True)
            with day.open("a") as file:
                file.write(f"{more}\n")
            keep_newest(day.parent, _DAYS_KEPT)
        self._booked, self._today = self.spent, self._read_day()

    def _read_day(self) -> int:
        amounts = self._day.read_bytes().split() if self._day.is_file() else []
        return sum(int(amount) for amount in amounts if amount.removeprefix(b"-").isdigit())
