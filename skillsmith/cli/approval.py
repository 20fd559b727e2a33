"""The end of `apply` and `rollback`: show the proposal, ask, and commit."""

from __future__ import annotations

import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from skillsmith.cli import render, terminal
from skillsmith.cli.options import finish, usage
from skillsmith.findings import Finding, Refused
from skillsmith.loop.apply import Proposal, commit


def approve(proposal: Proposal, *, yes: bool, dry_run: bool, as_json: bool) -> NoReturn:
    asks = not (yes or dry_run)
    if not as_json:
        _present(proposal)
    if asks and (as_json or not terminal.is_interactive()):
        raise usage(
            "the gate passed, but there is nobody to ask", "add --yes to commit, or --dry-run to only look"
        )
    if asks and not terminal.confirm(f"Commit this as {proposal.skill} {proposal.version}?"):
        raise Refused(Finding("gate/declined", "nothing was changed", "note"))
    result = proposal if dry_run else _commit(proposal)
    if not as_json:
        result = replace(result, findings=[f for f in result.findings if f not in proposal.findings])
    finish(result, as_json, _outcome)


def _commit(proposal: Proposal) -> Proposal:
    """A draft goes away with its commit, and may be the folder that the person is in."""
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
    terminal.say(
        f"{proposal.skill} {proposal.previous} -> {proposal.version}: all five guardrails hold", bold=True
    )
    render.cases(proposal.cases)
    for note in proposal.notes:
        terminal.tell(f"  {note}", hang="    ")
    terminal.print_findings(proposal.findings)
    terminal.say()
    render.diff(proposal.diff)


def _outcome(proposal: Proposal) -> None:
    if proposal.commit:
        terminal.say(f"Committed {proposal.commit[:7]}: {proposal.skill} {proposal.version}", colour="green")
    else:
        terminal.say("Dry run: nothing was changed.")
