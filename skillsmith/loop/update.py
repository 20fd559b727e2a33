"""`update`: merge the author's new version with ours, into a draft for the gate."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.gate import messages
from skillsmith.logs.recover import recovered
from skillsmith.loop import restore
from skillsmith.loop.shared.merging import AuthorsVersion, Drafted, merge_into_draft
from skillsmith.snapshot import CHANGELOG, Snapshot
from skillsmith.store import files, transaction
from skillsmith.store.author import installed
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.git import readiness
from skillsmith.store.library import Library
from skillsmith.store.library.discovery import Scanner
from skillsmith.store.opening import opened
from skillsmith.store.skill import Skill


@dataclass(kw_only=True)
class Updated(Drafted):
    """It is not `ok` while the draft has conflicts."""

    links: list[Path] = field(default_factory=list)
    """Those that an installer had replaced, and that lead to the skill again."""


def update(
    library: Library, name: str, *, source: str | Path | None = None, base: str | Path | None = None
) -> Updated:
    """Merge the version in the folder `source`, or else the one that an installer has just written.

    Ours is put back where an installer replaced it, and stays in force until the draft is applied.
    `base` is the folder of the author's version that ours was made from, if not the one that we last took.
    """
    skill = installed.governed(library, name)
    with opened(skill, to_write=True) as baseline:
        readiness.require_idle(skill.home.git)
        result = Updated(skill=skill.name, version=baseline.newest.version)
        strays = installed.under_former_names(library, baseline)
        copies = {
            path: _read(skill, path.resolve(), result)
            for path in (*installed.copies(library, skill), *strays)
        }
        is_gone = baseline.files.main not in baseline.files
        is_overwritten = not is_gone and (
            installed.lost_its_logs(baseline) or installed.is_overwritten(baseline)
        )
        theirs = _read(skill, _named(library, baseline, source), result) if source else None
        if theirs is None and is_overwritten:
            theirs = installed.written_over(baseline)
        if theirs is None and base and not copies:  # The same version again, from another base.
            theirs = Draft(skill).authors
        theirs = theirs or _left_behind(library, baseline, copies)
        new = AuthorsVersion(theirs, _read(skill, _named(library, baseline, base)) if base else None)
        if is_overwritten or is_gone:
            if source and is_overwritten:
                result.set_aside.append(skill.home.aside(f"{skill.name}-installed"))
                installed.written_over(baseline).write_to(result.set_aside[-1])
            restore.put_back(library, baseline, result, new)
        else:
            ours = (baseline.files if baseline.sealed else skill.committable()[0]).without_logs().frozen()
            merge_into_draft(baseline, ours, baseline.files.without_logs(), new, result)
        _take_release_notes(Baseline(skill), theirs, result)
        merged = [path for path, copy in copies.items() if not source or copy.digest == theirs.digest]
        result.links = [path for path in merged if path not in strays]
        result.set_aside += installed.take_away(skill, [path for path in merged if path in strays])
        result.set_aside += installed.link_again(skill, result.links)
        result.handle = library.skill_at(skill.folder).handle
    return result


def _named(library: Library, baseline: Baseline, folder: str | Path) -> Path:
    """The skill in a folder, which may be a whole checkout of the author's repository."""
    top = (library.cwd / Path(folder).expanduser()).resolve()
    top = top.parent if files.is_main(top.name) and top.is_file() else top
    skill, scanner = baseline.skill, Scanner()
    by_name = (scanner.named(top, name) for name in (skill.name, *installed.former_names(baseline)))
    found = [own] if (own := scanner.skill_in(top)) else next(filter(None, by_name), [])
    if found in ([skill.folder], [Draft(skill).folder]):
        hint = "give the author's copy, or no option to take what an installer wrote here"
        raise Unusable(Finding("usage/options", f"{folder} is the skill itself, or its draft", hint=hint))
    if len(found := [one for one in found if one != skill.folder]) != 1:
        what = " and ".join(map(library.shown, found))
        message = f"there are several: {what}" if found else f"there is no skill `{skill.name}` in {folder}"
        hint = "give the folder that holds the author's SKILL.md"
        raise Unusable(Finding("skill/ambiguous" if found else "skill/not-found", message, hint=hint))
    return found[0]


def _read(skill: Skill, folder: Path, result: Updated | None = None) -> Snapshot:
    """The skill's files in a folder. With a `result`, add a note to it for the files left out."""
    found, left_out = skill.committable(folder)
    if result:
        result.findings += skill.place(messages.left_out(left_out), folder)
    return skill.own_files(found).frozen()


def _left_behind(library: Library, baseline: Baseline, copies: dict[Path, Snapshot]) -> Snapshot:
    if len({copy.digest for copy in copies.values()}) == 1:
        return next(iter(copies.values()))
    hint = "name the author's version with `skillsmith update {skill} --from DIR`"
    if copies:
        message = f"installers have left different versions: {' and '.join(map(library.shown, copies))}"
    elif Draft(baseline.skill).authors is not None:
        message = "the author's version is in the draft already"
        hint = "apply it with `skillsmith apply {skill} --planned -m TEXT`"
    else:
        message = "no installer has written over this skill or its links"
        if not baseline.sealed:
            hint += "; edits of your own go in with `skillsmith apply {skill} --planned -m TEXT`"
    raise Refused(Finding("update/no-source", message, hint=hint))


def _take_release_notes(baseline: Baseline, theirs: Snapshot, result: Updated) -> None:
    """A draft holds no logs, so what is new in the author's changelog goes straight into ours."""
    if not installed.seals_in(theirs) and installed.is_text(theirs, CHANGELOG):
        ours, notes = (side.only(CHANGELOG.__eq__) for side in (baseline.logs, theirs))
        if recovered(ours, notes):  # Laid out as if an installer had written theirs, and ours were put back.
            changed = {CHANGELOG: notes.text(CHANGELOG)} | recovered(notes, ours)
            transaction.write(baseline.skill.home, baseline.skill.from_root(Snapshot.of(changed)))
            result.restored = sorted({*result.restored, *changed})
