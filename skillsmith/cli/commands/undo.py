from __future__ import annotations

from typing import Annotated

import typer

from skillsmith.cli import terminal
from skillsmith.cli.approval import can_ask, require_yes
from skillsmith.cli.options import Json, Name, Skills, Yes, finish, usage
from skillsmith.cli.terminal import plural, say, tell
from skillsmith.loop.undo import Undo, propose_undo, undo
from skillsmith.store.library import Library

EXAMPLE = """\
skillsmith undo workspace-checkup
skillsmith undo workspace-checkup --run R007 notes/thesis.md"""
MOST_LISTED = 200


def command(
    name: Name,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files and folders.")
    ] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="ID", help="If not the newest that changed a file.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go back.")] = False,
    yes: Yes = False,
    skills: Skills = None,
    as_json: Json = False,
) -> None:
    """Put back what a run deleted, overwrote or moved.

    A file that has changed since stays as it is; then the exit code is 1.
    """
    proposal = propose_undo(Library(skills), name, run=run, paths=paths or ())
    if dry_run or not proposal.files:
        finish(proposal, as_json, _present)
    if not as_json:
        _present(proposal)
        terminal.print_findings(proposal.findings, err=True)
    if not yes:
        if not can_ask(as_json):
            raise usage("there is nobody to ask", "add --yes to put them back, or --dry-run to only look")
        require_yes(f"Put back {plural(len(proposal.files), 'file')}?", "undo/declined")
    result = undo(proposal)
    if as_json:
        finish(result, as_json, _outcome)
    _outcome(result)
    terminal.print_findings(result.findings[len(proposal.findings) :], err=True)
    raise typer.Exit(0 if result.ok else 1)


def _present(proposal: Undo) -> None:
    say(f"{proposal.run or 'A run that was cut short'}, in {proposal.workspace}", bold=True)
    for file in proposal.files[:MOST_LISTED]:
        say(f"  {file.was:<8} {file.path}" + (f" -> {file.moved_to}" if file.moved_to else ""))
    if rest := proposal.files[MOST_LISTED:]:
        say(f"  and {len(rest):,} more, which --dry-run --json lists")
    if proposal.net == "copies" and proposal.files:
        tell("This run was not watched, so some of that may be your own work. Name paths to choose.", hang="")


def _outcome(result: Undo) -> None:
    say(f"Put back {plural(len(result.files), 'file')}.", colour="green")
    if result.replaced:
        say(f"What the run had left there is in {result.replaced}")
