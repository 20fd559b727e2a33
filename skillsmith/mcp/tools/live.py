"""The tools that run or change the live skill. Each asks the person first."""

from __future__ import annotations

import shlex
import threading
from asyncio import CancelledError
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import anyio.from_thread
from pydantic import Field

from skillsmith.gate.proposal import Proposal, with_open_questions
from skillsmith.loop.amend import propose_amendment
from skillsmith.loop.apply import commit, propose
from skillsmith.loop.rollback import propose_rollback
from skillsmith.loop.run import preview, run
from skillsmith.loop.run.runners import Script
from skillsmith.mcp import reach
from skillsmith.mcp.tool import Confirmation, Name, Tool, Word, as_options, asking, one_line, unless_moved
from skillsmith.result import Result
from skillsmith.store.library import Library
from skillsmith.survey.show import show

Message = Annotated[Word, Field(description="What changed, and why.")]


class _Cancelled(threading.Event):
    """Reads as set, in a call's worker thread, once the client has cancelled that call or gone."""

    def is_set(self) -> bool:
        try:
            anyio.from_thread.check_cancelled()
        except CancelledError:
            return True
        return False


class Run(Tool):
    """Run a skill's script on the person's real files, with their yes. Then `reflect`. To try a change, use
    `test`.
    """

    tool, title, effect = "run", "Run a skill for real", "runs"

    name: Name
    args: tuple[Word, ...] = ()
    workspace: Word = ""
    """Folder to run in."""
    script: Word | None = None
    """In place of the policy's `run`."""
    trigger: str = "mcp"
    """Why it runs."""
    timeout: Annotated[float, Field(gt=0, le=3600)] = 300
    """Seconds; 300 by default."""

    def perform(self, library: Library) -> Confirmation:
        script, workspace = (
            Script(self.args, self.script, self.timeout, stop=_Cancelled()),
            Path(self.workspace),
        )

        look = partial(preview, library, reach.checked(library, self.name), script)
        seen = look()
        lines = (
            f"Run {seen.skill} {seen.version} for real, outside the sandbox?",
            "",
            f"Command: {one_line(shlex.join(seen.argv))}",
            f"In: {one_line(str((library.cwd / workspace).resolve()))}",
            f"Time limit: {self.timeout:g} s",
        )
        start = partial(run, library, self.name, script, trigger=self.trigger, workspace=workspace)
        options = as_options(workspace=self.workspace, script=self.script)
        words = [
            "run",
            library.find(self.name).argument,
            *options,
            *(["--", *self.args] if self.args else []),
        ]
        return Confirmation(
            "\n".join(lines), unless_moved(seen, look, start), f"skillsmith {shlex.join(words)}"
        )


class Apply(Tool):
    """Gate a draft and, with the person's yes, commit it. Give `closes` or `planned`. If refused, mend the
    draft and retry.
    """

    tool, title, effect = "apply", "Apply a draft", "replaces"

    name: Name
    message: Message
    closes: tuple[str, ...] = ()
    """Observation IDs (`--for` in hints)."""
    planned: bool = False
    """The person asked for this change."""
    amend: bool = False
    """Replace the newest revision."""
    version: str | None = None
    retire: tuple[str, ...] = ()
    """Cases to drop, if planned."""
    dry_run: bool = False

    def perform(self, library: Library) -> Result | Confirmation:
        judge = partial(
            propose_amendment if self.amend else partial(propose, planned=self.planned),
            library,
            reach.checked(library, self.name),
            self.message,
            closes=self.closes,
            version=self.version,
            retire=self.retire,
        )
        proposal = with_open_questions(judge)
        if self.dry_run:
            return _preview(proposal)
        why = ["--for", *proposal.closes] if proposal.closes else ["--planned"]
        why += ["--amend"] if self.amend else []
        retired = [word for case in self.retire for word in ("--retire", case)]
        words = [
            "apply",
            proposal.basis.skill.argument,
            *why,
            *retired,
            *as_options(version=self.version),
            "-m",
            self.message,
        ]
        return consent_to(library, self.name, proposal, words)


class Rollback(Tool):
    """Go back to the previous version, or `to` another, through the gate and with the person's yes."""

    tool, title, effect = "rollback", "Roll a skill back", "replaces"

    name: Name
    message: Message
    to: str | None = None
    dry_run: bool = False

    def perform(self, library: Library) -> Result | Confirmation:
        judge = partial(
            propose_rollback, library, reach.checked(library, self.name), self.message, to=self.to
        )
        proposal = with_open_questions(judge)
        words = ["rollback", proposal.basis.skill.argument, *as_options(to=self.to), "-m", self.message]
        return _preview(proposal) if self.dry_run else consent_to(library, self.name, proposal, words)


def _preview(proposal: Proposal) -> Proposal:
    """The proposal for a dry run. No tool takes `--accept`, so its questions get a different hint."""
    hint = "only the person can answer this: call again without `dry_run`, and they are asked"
    asked = proposal.questions
    return replace(proposal, findings=[replace(f, hint=hint) if f in asked else f for f in proposal.findings])


def consent_to(library: Library, name: str, proposal: Proposal, words: list[str]) -> Confirmation:
    """The Confirmation for committing a proposal. `commit` itself refuses if anything changes meanwhile."""
    answered = [row for row in show(library, name).observations if row.id in proposal.closes]
    agreed = proposal.accepting([question.key for question in proposal.questions])
    lines = (
        f"Commit this as {proposal.skill} {proposal.version}? It is {proposal.previous} now.",
        "",
        f"Message: {one_line(proposal.message)}",
        *(f"For {row.id} ({row.signal}, {row.category}): {one_line(row.text)}" for row in answered),
        *map(one_line, proposal.notes),
        *(f"{finding.severity.capitalize()}: {one_line(finding.message)}" for finding in agreed.findings),
        *asking(proposal.questions),
        "",
        proposal.diff,
    )
    planned = not proposal.closes
    unproven = any(row.signal == "red" and proposal.closes[row.id] != "revised" for row in answered)
    command = f"skillsmith {shlex.join(words)}"
    routine = not (planned or unproven or proposal.loosens)
    return Confirmation(
        "\n".join(lines), partial(commit, agreed), command, routine, tuple(proposal.questions)
    )
