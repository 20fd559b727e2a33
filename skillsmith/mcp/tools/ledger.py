"""The tools that write to a ledger."""

from __future__ import annotations

import datetime
import shlex
from collections.abc import Callable
from functools import partial

from skillsmith.findings import Refused
from skillsmith.logs.answers import Answers, Sighting
from skillsmith.loop.learn import learn, rule
from skillsmith.loop.reflect import observe, reflect
from skillsmith.loop.review import Verdict, review
from skillsmith.mcp import prompts, reach
from skillsmith.mcp.tool import Name, Question, Tool, asking, one_line, unless_moved
from skillsmith.questions import questions, refusals
from skillsmith.result import Result
from skillsmith.store.library import Library
from skillsmith.survey.briefing import brief
from skillsmith.survey.show import observation


class Learn(Tool):
    """Call this at once when the person corrects what a skill had you do, so that they never have to say it
    again. The text becomes a rule, in force from the skill's next use.
    """

    tool, title, effect = "learn", "Learn from a correction", "replaces"

    name: Name
    text: str
    """What to do from now on, as a one-line instruction."""
    said: str = ""
    """The person's own words."""
    here: bool = False
    """It holds in this project only."""
    replaces: str | None = None
    """A rule that this one retires: some of its words, or its ID."""
    same_as: str | None = None
    """The ID of a correction that had to be given again."""

    def perform(self, library: Library) -> Result | Question:
        name = reach.checked(library, self.name)
        record = partial(learn, library, name, **self.model_dump(exclude={"name"}))
        return _or_question(record, f"learn {shlex.join([name, self.text, *['--here'] * self.here])}")


class Reflect(Tool):
    """After using a skill, answer the four questions about that run. Call it without `answers` first to
    get the run's evidence and the open observations. For each question give observations with
    evidence, or say exactly what you checked. Finding nothing is fine; "all good" is refused.
    """

    tool, title, effect = "reflect", "Reflect on a run", "adds"

    name: Name
    answers: Answers | None = None
    """Your answers to the four questions."""
    runs: tuple[str, ...] = ()
    """Run IDs. Leave out for the newest run that has no reflection; if there is none, one is recorded."""
    all: bool = False
    """In place of `runs`: every run that has no reflection."""

    def perform(self, library: Library) -> Result | Question:
        name = reach.checked(library, self.name)
        if self.answers is not None:
            record = partial(reflect, library, name, self.answers, runs=self.runs, every=self.all)
            return _or_question(record, f"reflect {shlex.quote(name)}")
        briefing = brief(library, name, runs=self.runs, every=self.all)
        briefing.prompt = prompts.reflection(briefing, name)
        return briefing


class Observe(Tool, Sighting):
    """Record one fault of a skill that you noticed outside a reflection. data-loss, crash, guardrail and
    security are red, and due for revision at once. The rest are yellow, and wait for a repeat.
    """

    tool, title, effect = "observe", "Record an observation", "adds"

    name: Name

    def perform(self, library: Library) -> Result:
        return observe(library, reach.checked(library, self.name), **self.model_dump(exclude={"name"}))


class Review(Tool):
    """Settle an open observation after looking at it again. Dropping a red, or calling one fixed, needs
    the person's yes.
    """

    tool, title, effect = "review", "Review an observation", "replaces"

    name: Name
    id: str
    """Such as O003."""
    verdict: Verdict
    """holds: still there, so it is due. fixed: a revision has cured it. drop: it does not matter.
    extend: look again by `until`. same-as: it repeats an earlier observation."""
    note: str
    """What you saw. For same-as, the earlier observation's ID alone."""
    until: datetime.date | None = None

    def perform(self, library: Library) -> Result | Question:
        skill = reach.find(library, self.name)
        settle = partial(review, library, self.name, self.id, self.verdict, self.note, until=self.until)

        look = partial(observation, library, self.name, self.id)
        row = look()
        closes = row.is_open and self.verdict in ("drop", "fixed")
        if row.signal != "red" or not closes or not self.note.strip():
            return settle()
        lines = (
            f"Close the red {row.id} of {skill.name} as {'dropped' if self.verdict == 'drop' else 'fixed'}?",
            "No test case proves that the fault is gone.",
            "",
            f"{row.category}: {one_line(row.text)}",
            f"Evidence: {one_line(row.evidence)}",
            f"The agent's note: {one_line(self.note)}",
        )
        command = (
            f"skillsmith review {skill.handle} {row.id} --{self.verdict} --note {shlex.quote(self.note)}"
        )
        return Question("\n".join(lines), unless_moved(row, look, settle), command)


class Rule(Tool):
    """Add a one-line rule that agents read before they use the skill, or retire one. For a correction, call
    `learn`.
    """

    tool, title, effect = "rule", "Add or retire a rule", "replaces"

    name: Name
    text: str
    """The rule. To retire one, some of its words or its ID."""
    source: str | None = None
    """The ID of the observation that taught it."""
    retire: bool = False

    def perform(self, library: Library) -> Result | Question:
        name = reach.checked(library, self.name)
        record = partial(rule, library, name, self.text, source=self.source, retire=self.retire)
        return _or_question(record, f"rule {shlex.join([name, self.text])}")


def _or_question(record: Callable[..., Result], command: str) -> Result | Question:
    """Record it, or ask the person first if one of its rules is destructive."""
    try:
        return record()
    except Refused as stopped:
        if refusals(stopped.findings) or not (asked := questions(stopped.findings)):
            raise
    text = "\n".join([f"Have agents follow this whenever they use {asked[0].about}?", *asking(asked)])
    act = partial(record, accept=[question.key for question in asked])
    return Question(text, act, f"skillsmith {command}", asks=tuple(asked))
