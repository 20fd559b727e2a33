"""`undo`: `propose_undo` says what of a run can go back, the front end asks, and `undo` puts it back."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.execution.net import archive, phrases
from skillsmith.execution.net import undo as undoing
from skillsmith.execution.net.record import Change, NetKind, Record
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.folders import kept_folder
from skillsmith.frozen import Frozen
from skillsmith.logs import ids
from skillsmith.result import Result
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey.net_records import is_file


class File(Frozen):
    path: str
    """From the workspace; or whole, if it lies outside."""
    was: str
    """What the run did: deleted, changed or moved."""
    moved_to: str | None


@dataclass(kw_only=True)
class Undo(Result):
    """Its findings are the files that stay as they are."""

    skill: str
    run: str | None
    workspace: str
    net: NetKind | None
    files: list[File]
    done: bool = False
    replaced: Path | None = None
    """Where the run's own versions of those files are now."""
    record: Record = field(repr=False)
    paths: Sequence[str] = field(repr=False)


def propose_undo(library: Library, name: str, *, run: str | None = None, paths: Sequence[str] = ()) -> Undo:
    """For the given run, or else the newest that has changed any file. `paths` narrows it."""
    skill = library.find(name)
    only = [_resolved(library.cwd / path) for path in paths]
    with skill.placing():
        for record in _records(skill, run):
            proposal = _described(skill.name, undoing.plan(record, only), only)
            if proposal.findings and not (proposal.files or run):
                proposal.findings += _earlier(skill, record, only)
            if proposal.files or proposal.findings:
                return proposal
        of = f" of {run}" if run else " there" if paths else ""
        hint = f"`skillsmith show {{skill}}` lists what is kept, which stays for {archive.DAYS} days"
        raise Refused(Finding("undo/nothing", f"there is nothing{of} to undo", hint=hint))


def undo(proposal: Undo) -> Undo:
    """Put back the files that were proposed. It is refused if any of them has changed meanwhile."""
    record = proposal.record
    plan = undoing.plan(record, proposal.paths)
    if _described(proposal.skill, plan, proposal.paths).files != proposal.files:
        raise Refused(Finding("undo/moved", "the files changed after they were listed", hint="run it again"))
    failures = undoing.carry_out(plan)
    failed = [_finding(record, change, f"it can't go back ({why})") for change, why in failures]
    still_lost = {finding.witness for finding in failed}
    replaced = Path(record.folder, "replaced")
    return replace(
        proposal,
        files=[file for file in proposal.files if file.path not in still_lost],
        done=True,
        replaced=replaced if replaced.exists() else None,
        findings=[*proposal.findings, *failed],
    )


def _earlier(skill: Skill, newest: Record, only: Sequence[str]) -> list[Finding]:
    """A note that names an earlier run which can still be undone, when the newest can't."""
    for record in archive.records(kept_folder(skill.folder)):
        if (
            record.run
            and record.folder < newest.folder
            and any(map(is_file, undoing.plan(record, only).ready))
        ):
            hint = f"add `--run {record.run}`"
            return [Finding("undo/earlier", f"files of {record.run} can still go back", "note", hint=hint)]
    return []


def _records(skill: Skill, run: str | None) -> Iterator[Record]:
    records = archive.records(kept_folder(skill.folder))
    wanted = ids.resolve(run, [record.run for record in records if record.run]) if run else None
    for record in records:
        if wanted is None or record.run in wanted:
            if record.run is None and record.is_live:
                message = f"a run in {record.terms.workspace} has not ended yet"
                raise Unusable(
                    Finding("undo/running", message, hint="wait for it, or name another with --run")
                )
            yield record


def _described(skill: str, plan: undoing.Plan, paths: Sequence[str]) -> Undo:
    record, workspace = plan.record, plan.record.terms.workspace
    files = [
        File(
            phrases.shown(change.origin, workspace),
            change.verb,
            phrases.shown(change.place, workspace)
            if change.place and change.place != change.origin
            else None,
        )
        for change in sorted(filter(is_file, plan.ready), key=lambda change: change.origin)
    ]
    return Undo(
        skill=skill,
        run=record.run,
        workspace=workspace,
        net=record.net,
        files=files,
        findings=[_finding(record, change, why) for change, why in plan.spared],
        record=record,
        paths=paths,
    )


def _finding(record: Record, change: Change, why: str) -> Finding:
    path = phrases.shown(change.origin, record.terms.workspace)
    hint = f"its earlier content is in {record.copy_of(change)}" if change.kept else None
    return Finding("undo/spared", f"{path} stays as it is: {why}", hint=hint, witness=path)


def _resolved(path: Path) -> str:
    """The path with its links resolved, except the last part: the run may have changed that link."""
    return os.path.normpath(os.path.join(os.path.realpath(path.parent), path.name))
