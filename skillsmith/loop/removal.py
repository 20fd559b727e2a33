"""`remove` and `release`: the two ways for a skill to stop being governed. Each is one commit."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.formats.skill_md import SkillMd
from skillsmith.gate import messages
from skillsmith.logs.changelog import Changelog
from skillsmith.result import Result
from skillsmith.rules.text import leaks
from skillsmith.snapshot import CHANGELOG, Snapshot
from skillsmith.store import git_copy, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.library import Library
from skillsmith.store.library.departure import Departure
from skillsmith.store.library.removals import TRAILER
from skillsmith.store.opening import opened
from skillsmith.survey import views


@dataclass(kw_only=True)
class Parting(Result):
    skill: str
    handle: str = field(repr=False)
    path: Path
    version: str
    open: list[views.ShownObservation]
    """The observations that nobody will be reminded of again."""
    links: list[Path] = field(default_factory=list)
    commit: str | None = None
    """None for a dry run."""
    set_aside: list[Path] = field(default_factory=list)
    """Where its draft went, and a removed skill's folder as it was."""


def remove(library: Library, name: str, *, dry_run: bool = False) -> Parting:
    """Take the skill and its links out of the library. `restore` brings it back."""
    with opened(library.find(name), to_write=not dry_run) as baseline:
        skill = baseline.skill
        departure = Departure.of(library, skill)
        result = replace(_described(baseline), links=list(departure.links))
        if dry_run:
            return result
        copy = skill.home.aside(skill.name)  # Rows and edits that are not committed would be lost otherwise.
        baseline.files.write_to(copy)
        message = _message("remove", result, f"{TRAILER}: {skill.prefix}")
        made = transaction.commit(skill.home, Snapshot.of({}), message, removed=departure.removed)
        asides = (copy, departure.finish(), Draft(skill).set_aside())
        return replace(result, commit=made, set_aside=[path for path in asides if path])


def release(library: Library, name: str, *, dry_run: bool = False) -> Parting:
    """Stop governing the skill. It loses our section and its seals, and keeps its logs as plain text."""
    with opened(library.find(name), to_write=not dry_run) as baseline:
        skill, result = baseline.skill, _described(baseline)
        skill_md = SkillMd.of(baseline.files)
        changelog = Changelog.of(baseline.logs).released(datetime.date.today())
        files = baseline.logs.replacing(
            {CHANGELOG: changelog.text, skill_md.path: skill_md.without_section().text}
        )
        if leaked := list(leaks.secrets_added(files, git_copy.as_at(baseline, baseline.head))):
            hint = "take it out, or commit that file yourself first"
            raise Refused(
                *(Finding("gate/secret", f.message, path=f.path, line=f.line, hint=hint) for f in leaked)
            )
        if dry_run:
            return result
        made = transaction.commit(skill.home, skill.from_root(files), _message("release", result))
        return replace(result, commit=made, set_aside=[*filter(None, [Draft(skill).set_aside()])])


def _described(baseline: Baseline) -> Parting:
    skill, rows = baseline.skill, baseline.observations
    still_open = views.shown((row for row in rows if row.is_open), rows)
    return Parting(
        skill=skill.name,
        handle=skill.handle,
        path=skill.folder,
        version=baseline.newest.version,
        open=still_open,
    )


def _message(verb: str, parting: Parting, *trailers: str) -> str:
    notes = [f"Version: {parting.version}"]
    if parting.open:
        notes.append(f"Open: {', '.join(f'{row.id} ({row.category})' for row in parting.open)}")
    return messages.commit_message("chore", parting.skill, f"{verb} the skill", [*notes, *trailers])
