"""The tools that write to a ledger."""

from __future__ import annotations

import datetime
import shlex
from collections.abc import Callable
from functools import partial
from typing import Annotated

from pydantic import WithJsonSchema

from skillsmith.findings import Refused
from skillsmith.logs.answers import Answers, Sighting
from skillsmith.logs.four_questions import EXAMPLE
from skillsmith.loop.learn import learn, rule
from skillsmith.loop.reflect import observe, reflect
from skillsmith.loop.review import Verdict, review
from skillsmith.mcp import prompts, reach
from skillsmith.mcp.tool import Confirmation, Name, Tool, as_options, asking, one_line, unless_moved
from skillsmith.questions import questions, refusals
from skillsmith.result import Result
from skillsmith.store.library import Library
from skillsmith.survey.briefing import brief
from skillsmith.survey.show import observation


class Learn(Tool):
    """Call at once when the person corrects what a skill had you do. `text`, a one-line instruction, becomes
    its rule.
    """

    tool, title, effect = "learn", "Learn from a correction", "replaces"

    name: Name
    text: str
    said: str = ""
    """Their words."""
    here: bool = False
    """This project only."""
    replaces: str | None = None
    """Rule to retire."""
    same_as: str | None = None
    """ID of the correction it repeats."""

    def perform(self, library: Library) -> Result | Confirmation:
        name = reach.checked(library, self.name)
        record = partial(learn, library, name, **self.model_dump(exclude={"name"}))
        given = as_options(said=self.said, replaces=self.replaces, same_as=self.same_as)
        options = [*given, *["--here"] * self.here]
        return _or_confirmation(record, "learn", library.find(name).argument, self.text, *options)


class Reflect(Tool):
    """Answer four questions about a skill's last run, or `runs` (IDs), or `all` unreflected. Omit `answers`
    first, to get the questions, evidence and shape.
    """

    tool, title, effect = "reflect", "Reflect on a run", "adds"
    shape = f"`answers` is like {' '.join(EXAMPLE.split())}"

    name: Name
    # Spelt out, the shape would be a third of all the definitions. The briefing and a refusal have it.
    answers: Annotated[Answers | None, WithJsonSchema({"type": "object"})] = None
    runs: tuple[str, ...] = ()
    all: bool = False

    def perform(self, library: Library) -> Result | Confirmation:
        name = reach.checked(library, self.name)
        if self.answers is not None:
            record = partial(reflect, library, name, self.answers, runs=self.runs, every=self.all)
            which = ["--all"] if self.all else ["--run", *self.runs] if self.runs else []
            return _or_confirmation(record, "reflect", library.find(name).argument, *which)
        briefing = brief(library, name, runs=self.runs, every=self.all)
        briefing.prompt = prompts.reflection(briefing, name)
        return briefing


class Observe(Tool, Sighting):
    """Record one fault of a skill. The first four categories are red: due at once. The rest wait for a
    repeat.
    """

    tool, title, effect = "observe", "Record an observation", "adds"

    name: Name

    def perform(self, library: Library) -> Result:
        return observe(library, reach.checked(library, self.name), **self.model_dump(exclude={"name"}))


class Review(Tool):
    """Settle an open observation. holds: still there, so due. fixed: a revision cured it. drop: it does not
    matter. extend: look again by `until`.
    """

    tool, title, effect = "review", "Review an observation", "replaces"

    name: Name
    id: str
    verdict: Verdict
    note: str
    """What you saw; for same-as, only the earlier ID."""
    until: datetime.date | None = None

    def perform(self, library: Library) -> Result | Confirmation:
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
        return Confirmation("\n".join(lines), unless_moved(row, look, settle), command)


class Rule(Tool):
    """Add a one-line rule to a skill, or `retire` one by its words or ID. For corrections use `learn`."""

    tool, title, effect = "rule", "Add or retire a rule", "replaces"

    name: Name
    text: str
    source: str | None = None
    """Observation ID."""
    retire: bool = False

    def perform(self, library: Library) -> Result | Confirmation:
        name = reach.checked(library, self.name)
        record = partial(rule, library, name, self.text, source=self.source, retire=self.retire)
        source = ["--from", self.source] if self.source else []
        return _or_confirmation(record, "rule", library.find(name).argument, self.text, *source)


def _or_confirmation(record: Callable[..., Result], *words: str) -> Result | Confirmation:
    """Record it, or ask the person first if one of its rules is destructive."""
    try:
        return record()
    except Refused as stopped:
        if refusals(stopped.findings) or not (asked := questions(stopped.findings)):
            raise
    text = "\n".join([f"Have agents follow this whenever they use {asked[0].about}?", *asking(asked)])
    act = partial(record, accept=[question.key for question in asked])
    return Confirmation(text, act, f"skillsmith {shlex.join(words)}", asks=tuple(asked))
