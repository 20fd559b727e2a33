"""Asking the owner: the gate's questions, and at the end of `apply` and `rollback`, whether to commit."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import typer

from skillsmith.cli import render, terminal
from skillsmith.cli.options import finish, usage
from skillsmith.findings import Finding, Refused
from skillsmith.questions import Question, questions, refusals

if TYPE_CHECKING:  # Commands that only ask should not load the gate.
    from skillsmith.gate.proposal import Proposal

T = TypeVar("T")
Accept = Annotated[
    list[str] | None,
    typer.Option(
        "--accept", metavar="KEY", help="The owner's yes to the question with this key. Repeatable."
    ),
]


def can_ask(as_json: bool) -> bool:
    return terminal.is_interactive() and not as_json


def require_yes(question: str, rule: str = "gate/declined") -> None:
    if not terminal.confirm(question):
        raise Refused(Finding(rule, "nothing was changed", "note"))


def agreed(findings: Sequence[Finding]) -> list[str]:
    """Ask one skill's questions, and return their keys: all or, after a no, none.

    Nothing is asked where some other finding stops the change anyway.
    """
    asked = [] if refusals(findings) else questions(findings)
    return [question.key for question in asked] if all(map(_accepts, asked)) else []


def asking(operation: Callable[..., T], accept: Sequence[str] | None = None, as_json: bool = False) -> T:
    """Call an operation that takes `accept`. If only questions stop it, ask them and call it again."""
    try:
        return operation(accept=accept or ())
    except Refused as stopped:
        if not (can_ask(as_json) and (keys := agreed(stopped.findings))):
            raise
    return operation(accept=[*(accept or ()), *keys])


def _accepts(question: Question) -> bool:
    terminal.say(err=True)
    render.question(question)
    return terminal.confirm("Accept this?")


def approve(propose: Callable[[], Proposal], *, yes: bool, dry_run: bool, as_json: bool) -> NoReturn:
    from skillsmith.gate.proposal import with_open_questions

    proposal = with_open_questions(propose)
    asks = not (yes or dry_run)
    if not as_json:
        _present(proposal)
    if proposal.questions and asks and can_ask(as_json):
        proposal = proposal.accepting(agreed(proposal.questions))
        if proposal.questions:  # The person has seen them, and said no.
            basis = proposal.basis
            hint = "mend the draft, or set it aside with `skillsmith revise {skill} --discard`"
            declined = Finding(
                "gate/declined", "nothing was changed", "note", hint=hint if basis.change.draft else None
            )
            raise Refused(*basis.skill.place([declined]))
    if proposal.questions:
        left = proposal if as_json else replace(proposal, findings=[*proposal.questions])
        finish(left, as_json, lambda _: terminal.say("Nothing was changed: it needs the owner's yes."))
    if asks and not can_ask(as_json):
        raise usage(
            "the gate passed, but there is nobody to ask", "add --yes to commit, or --dry-run to only look"
        )
    if asks:
        require_yes(f"Commit this as {proposal.skill} {proposal.version}?")
    result = proposal if dry_run else _commit(proposal)
    if not as_json:
        result = replace(result, findings=[f for f in result.findings if f not in proposal.findings])
    finish(result, as_json, _outcome)


def _commit(proposal: Proposal) -> Proposal:
    """A draft goes away with its commit, and may be the folder that the person is in."""
    from skillsmith.loop.apply import commit

    draft, root = proposal.basis.change.draft, proposal.basis.skill.home.root
    if not (draft and Path.cwd().is_relative_to(draft)):
        return commit(proposal)
    os.chdir(root)
    result = commit(proposal)
    message, hint = "the draft that you are in is gone", f"`cd {shlex.quote(str(root))}`"
    return replace(
        result, findings=[*result.findings, Finding("gate/draft-gone", message, "note", hint=hint)]
    )


def _present(proposal: Proposal) -> None:
    count = len(proposal.questions)
    state = "all five guardrails hold" + f", with {terminal.plural(count, 'question')} open" * bool(count)
    terminal.say(f"{proposal.skill} {proposal.previous} -> {proposal.version}: {state}", bold=True)
    render.cases(proposal.cases)
    for note in proposal.notes:
        terminal.tell(f"  {note}", hang="    ")
    terminal.print_findings(finding for finding in proposal.findings if not isinstance(finding, Question))
    terminal.say()
    render.diff(proposal.diff)


def _outcome(proposal: Proposal) -> None:
    if proposal.commit:
        terminal.say(f"Committed {proposal.commit[:7]}: {proposal.skill} {proposal.version}", colour="green")
    else:
        terminal.say("Dry run: nothing was changed.")
