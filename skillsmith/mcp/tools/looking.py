"""The tools that only look."""

from __future__ import annotations

import datetime
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from skillsmith.mcp import reach
from skillsmith.mcp.tool import Name, Tool, Word
from skillsmith.result import Result
from skillsmith.store.library import Library
from skillsmith.survey.audit import audit
from skillsmith.survey.check import check
from skillsmith.survey.listing import list_skills
from skillsmith.survey.show import show

PAGE = 50
Offset = Annotated[int, Field(ge=0)]
"""The `next_offset` of the last result."""


@dataclass(kw_only=True)
class _Page(Result):
    """A part of a result's lists: those of a large library would fill a model's context."""

    whole: Result
    offset: int

    def to_json(self) -> dict[str, Any]:
        data, end = self.whole.to_json(), self.offset + PAGE
        lists = {key: value for key, value in data.items() if isinstance(value, list)}
        data |= {key: value[self.offset : end] for key, value in lists.items()}
        if more := {key: len(value) - end for key, value in lists.items() if len(value) > end}:
            data |= {"more": more, "next_offset": end}
        return data


class List(Tool):
    """List the skills, and what is due in each. For more, pass `next_offset` as `offset`."""

    tool, title, effect = "list", "List skills", "reads"

    offset: Offset = 0

    def perform(self, library: Library) -> Result:
        return _Page(whole=list_skills(library), offset=self.offset)


class Show(Tool):
    """Read a skill's rules, runs, observations and revisions. Follow the rules; a later one wins."""

    tool, title, effect = "show", "Show a skill's ledger", "reads"

    name: Name

    def perform(self, library: Library) -> Result:
        return show(library, reach.checked(library, self.name))


class Check(Tool):
    """Find format errors, drift and broken guardrails in live skills (default: all)."""

    tool, title, effect = "check", "Check skills", "reads"

    names: tuple[Name, ...] = ()
    since: Word | None = None
    """Only what is new since this git ref."""
    offset: Offset = 0

    def perform(self, library: Library) -> Result:
        checked = check(library, reach.selection(library, self.names), since=self.since)
        return _Page(whole=checked, offset=self.offset)


class Audit(Tool):
    """Find what needs attention, most urgent first. Includes `check`."""

    tool, title, effect = "audit", "Audit skills", "reads"

    names: tuple[Name, ...] = ()
    as_of: datetime.date | None = None
    offset: Offset = 0

    def perform(self, library: Library) -> Result:
        # A stored report would make its findings old news to the person's own `audit --quiet`.
        audited = audit(library, reach.selection(library, self.names), as_of=self.as_of, store=False)
        return _Page(whole=audited, offset=self.offset)
