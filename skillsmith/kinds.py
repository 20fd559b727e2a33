"""What kind of thing each finding is. Code decides on these, and not on a finding's ID or its words."""

from __future__ import annotations

from enum import Flag, auto
from functools import cache


class Kind(Flag):
    SPEC = auto()
    DRIFT = auto()
    LINK = auto()
    GUARDRAIL = auto()
    TRACE = auto()
    LEDGER = auto()
    DUE = auto()
    OVERDUE = auto()
    BLOCKS_RUNS = auto()
    IDLE = auto()
    UNGOVERNED = auto()
    UNREADABLE_ROW = auto()
    GROWTH = auto()
    ACROSS_SKILLS = auto()
    """It takes the whole library to find it."""
    UNUSED = auto()
    FILE = auto()
    SYSTEM = auto()
    """The operating system refused, so the next try may go otherwise."""
    GIT = auto()
    NOT_FOUND = auto()
    AMBIGUOUS = auto()
    REQUEST = auto()
    """The fault is in what the gate was asked to do, not in the skill's files."""
    FOUND_BY_RUNNING = auto()
    """A question that the gate may ask only once it has run the skill's code."""
    TIMED_OUT = auto()
    AGENT_UNAVAILABLE = auto()


_KINDS = {
    "spec/": Kind.SPEC,
    "drift/": Kind.DRIFT,
    "guard/": Kind.GUARDRAIL,
    "guard/trace": Kind.TRACE,
    "policy/": Kind.GUARDRAIL,
    "ledger/": Kind.LEDGER,
    "ledger/due": Kind.DUE,
    "ledger/overdue": Kind.OVERDUE,
    "ledger/open-red": Kind.BLOCKS_RUNS,
    "ledger/idle": Kind.IDLE,
    "ledger/ungoverned": Kind.UNGOVERNED,
    "ledger/unreadable": Kind.UNREADABLE_ROW,
    "size/": Kind.GROWTH,
    "size/listing": Kind.ACROSS_SKILLS,
    "library/twin": Kind.GROWTH | Kind.ACROSS_SKILLS,
    "library/unused": Kind.GROWTH | Kind.ACROSS_SKILLS | Kind.UNUSED,
    "file/": Kind.FILE,
    "file/unusable": Kind.SYSTEM,
    "git/": Kind.GIT,
    "skill/dangling-link": Kind.LINK,
    "skill/not-found": Kind.NOT_FOUND,
    "skill/in-plugin": Kind.NOT_FOUND,
    "skill/ambiguous": Kind.AMBIGUOUS,
    "gate/no-change": Kind.REQUEST,
    "gate/unknown-key": Kind.REQUEST,
    "ask/behaviour": Kind.FOUND_BY_RUNNING,
    "ask/untested": Kind.FOUND_BY_RUNNING,
    "agent/timeout": Kind.TIMED_OUT,
    "agent/login": Kind.AGENT_UNAVAILABLE,
    "agent/mode": Kind.AGENT_UNAVAILABLE,
    "agent/daily-cap": Kind.AGENT_UNAVAILABLE,
}
"""An ID has the kinds of its family, and its own."""


@cache
def kind_of(id: str) -> Kind:
    return _KINDS.get(f"{id.partition('/')[0]}/", Kind(0)) | _KINDS.get(id, Kind(0))
