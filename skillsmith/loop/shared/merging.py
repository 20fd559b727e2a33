"""What `update` and `restore` share: the author's version, merged with ours into the draft."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.frozen import Frozen
from skillsmith.gate import lessons
from skillsmith.result import Result
from skillsmith.rules.merge import conflicts
from skillsmith.rules.merge.conflicts import Conflict
from skillsmith.rules.merge.folder import merge
from skillsmith.rules.text.lessons import breaches
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import Snapshot
from skillsmith.store.author import installed
from skillsmith.store.author.base import Base, last_taken
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft


@dataclass(kw_only=True)
class Drafted(Result):
    skill: str
    handle: str = field(default="", repr=False)
    """What names the skill on a command line."""
    version: str
    """The version that stays in force until the draft is applied."""
    draft: Path | None = None
    """None where there is nothing new."""
    conflicts: list[Conflict] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    """The files of the skill's own folder that were written."""
    set_aside: list[Path] = field(default_factory=list)
    """An earlier draft, the logs as they were, and an installer's copies."""


class AuthorsVersion(Frozen):
    """A version of the skill as its author published it."""

    files: Snapshot
    """Its files, with any logs that it has."""
    base: Snapshot | None = None
    """The version before it, if the owner has named that."""
    is_certain: bool = True
    """False if it may be a rewrite of ours instead. It is then not the base of the next update."""


def merge_into_draft(
    baseline: Baseline, ours: Snapshot, live: Snapshot, new: AuthorsVersion, result: Drafted
) -> None:
    """Open the draft, unless it would be the same as `live`, the files that the folder is to hold."""
    skill, theirs = baseline.skill, new.files.without_logs()
    base, findings = new.base, []
    if base is None:
        found = last_taken(baseline, ours, theirs, installed.seals_in(new.files))
        base, findings = found.files, list(_about(found))
    merged = merge(base, ours, theirs)
    if not merged.files.changes_from(live):
        return
    draft = Draft(skill)
    if earlier := draft.open(merged.files, live.digest, authors=theirs if new.is_certain else None):
        result.set_aside.append(earlier)
    result.draft, result.conflicts = draft.folder, merged.conflicts
    at_stake = _lessons_at_stake(baseline, ours, conflicts.settled_for_author(merged.files))
    found_in_draft = [*map(conflicts.finding, merged.conflicts), *at_stake, *merged.findings]
    result.findings += [*skill.place(found_in_draft, draft.folder), *skill.place(findings)]


def _about(base: Base) -> Iterator[Finding]:
    hint = (
        "read the diff that `apply` shows, or merge again with `--base DIR`, the version that was installed"
    )
    if not base.is_exact:
        message = (
            f"git has lost the files of {base.version}, so edits that were squashed into it "
            "look like the author's, and are undone"
        )
        yield Finding("update/base", message, "warning", hint=hint)
    elif base.is_first:
        message = (
            f"the base is the skill as it was adopted ({base.version}), "
            "so edits from before then look like the author's removals"
        )
        yield Finding("update/base", message, "note", hint=hint)


def _lessons_at_stake(baseline: Baseline, ours: Snapshot, merged: Snapshot) -> Iterator[Finding]:
    change = Comparison(ours, merged)
    for lesson in lessons.of(baseline):
        if found := list(breaches(change, lesson)):
            ids = ", ".join(lesson.observations)
            does = "rewords" if all(breach.is_rewording for breach in found) else "goes against"
            message = f"the author's version {does} the lesson of {ids}"
            hint = "keep the lesson in the draft, or `apply` will ask about it"
            words = [
                *(f"added: {one.text}" for one in lesson.adds),
                *(f"removed: {one.text}" for one in lesson.removes),
            ]
            yield Finding(
                "update/lesson", message, "warning", hint=hint, subject=ids, detail="\n".join(words)
            )
