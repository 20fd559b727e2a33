"""The tools that only look."""

from __future__ import annotations

import datetime

from skillsmith.loop.audit import audit
from skillsmith.loop.check import check
from skillsmith.loop.result import Result
from skillsmith.loop.show import list_skills, show
from skillsmith.mcp import reach
from skillsmith.mcp.tool import Name, Tool, Word
from skillsmith.store.library import Library


class List(Tool):
    """List the library's skills, each with its description, its version, and how many of its
    observations are open or due for revision. Start here when you do not know a skill's name.
    """

    tool, title, effect = "list", "List skills", "reads"

    def perform(self, library: Library) -> Result:
        return list_skills(library)


class Show(Tool):
    """Read one skill's ledger: its rules, runs, observations and revisions. Follow the rules when you
    use the skill. An observation marked `due` calls for `revise`.
    """

    tool, title, effect = "show", "Show a skill's ledger", "reads"

    name: Name

    def perform(self, library: Library) -> Result:
        return show(library, reach.checked(library, self.name))


class Check(Tool):
    """Find format errors, broken guardrails, and drift between a skill's text and its files. It runs
    nothing, and looks at the live skill, not at a draft.
    """

    tool, title, effect = "check", "Check skills", "reads"

    names: tuple[Name, ...] = ()
    """Leave out for the whole library."""
    since: Word | None = None
    """A git branch or commit. Only what has gone wrong since then is reported."""

    def perform(self, library: Library) -> Result:
        return check(library, reach.selection(library, self.names), since=self.since)


class Audit(Tool):
    """Find what needs attention, most urgent first: observations that are due or overdue, runs that
    nobody reflected on, and all that `check` finds. Each finding's hint is the next step.
    """

    tool, title, effect = "audit", "Audit skills", "reads"

    names: tuple[Name, ...] = ()
    """Leave out for the whole library."""
    as_of: datetime.date | None = None
    """Judge review dates as if it were this day."""

    def perform(self, library: Library) -> Result:
        # A stored report would make its findings old news to the person's own `audit --quiet`.
        return audit(library, reach.selection(library, self.names), as_of=self.as_of, store=False)
