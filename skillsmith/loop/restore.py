"""`restore`: put back the sealed files and every lost row. What they replace becomes the draft."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Unusable
from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.recover import recovered
from skillsmith.result import Result
from skillsmith.snapshot import Snapshot
from skillsmith.store import ledgers, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.git.repository import joined, nul_separated
from skillsmith.store.governed import has_attributes
from skillsmith.store.library import Library, setup
from skillsmith.store.opening import opened
from skillsmith.store.skill import Skill
from skillsmith.survey import examine


@dataclass(kw_only=True)
class Restored(Result):
    """Its findings are what is still wrong."""

    skill: str
    version: str
    restored: list[str] = field(default_factory=list)
    draft: Path | None = None
    set_aside: list[Path] = field(default_factory=list)
    """An earlier draft, and the logs as they were."""


def restore(library: Library, name: str) -> Restored:
    skill = _find(library, name)
    with opened(skill, to_write=True) as baseline:
        result = Restored(skill=skill.name, version=baseline.newest.version)

        writes, removed = Snapshot.of(_logs(baseline, result)), list[str]()
        sealed = None if baseline.sealed else baseline.files_of(baseline.newest)
        if sealed is not None and skill.home.git.under_way:
            sealed = None  # The files are git's until it has finished.
        if sealed is not None:
            found = skill.committable()[0].without_logs().frozen()
            _open_draft(skill, found, sealed, result)
            changed = sealed.changes_from(found)
            writes = writes.overlaid(sealed.only(set(changed).__contains__))
            removed = [path for path in changed if path not in sealed]
        result.restored = sorted([*writes, *removed])
        if result.restored:
            writes = skill.from_root(writes)
            if skill.home.repository and not has_attributes(skill):
                writes = writes.overlaid(setup.own_files([skill], library.folder))
            transaction.write(skill.home, writes, [joined(skill.prefix, path) for path in removed])
        if sealed is not None:
            _track(skill, sealed)
        result.findings = skill.place([*result.findings, *examine.broken_guardrails(Baseline(skill))])
    return result


def _open_draft(skill: Skill, found: Snapshot, sealed: Snapshot, result: Restored) -> None:
    """Keep what is about to be replaced, unless it holds nothing that the sealed files lack."""
    change = _governed_again(found, sealed)
    if change.modes and change.changes_from(sealed):
        draft = Draft(skill)
        if earlier := draft.open(change, sealed.seal):
            result.set_aside.append(earlier)
        result.draft = draft.folder


def _find(library: Library, name: str) -> Skill:
    """The folder may be gone altogether, or have lost its SKILL.md."""
    try:
        return library.find(name)
    except Unusable as error:
        home = library.home
        known = (
            home.root / sealing.prefix
            for sealing in home.seals(home.repository.head if home.repository else None).named(
                Path(name).name
            )
        )
        for folder in (library.folder / name, library.cwd / name, *known):
            skill = library.skill_at(folder.resolve())
            if error.findings[0].rule == "skill/not-found" and Baseline(skill).entries:
                return skill
        raise


def _logs(baseline: Baseline, result: Restored) -> dict[str, str]:
    """The logs that have lost something, with it put back."""
    skill, now = baseline.skill, baseline.logs
    # A log that is no longer text can't be merged. It is set aside with the rest.
    logs = now.only(lambda name: now.modes[name] != "link" and _is_text(now, name))
    for earlier in (*baseline.reverted, ledgers.Spare(baseline).files, baseline.record):
        logs = logs.replacing(recovered(logs, earlier))
    changed = logs.changes_from(now)
    if replaced := [name for name in changed if name in now]:
        result.set_aside.append(skill.home.aside(f"{skill.name}-logs"))
        now.only(replaced.__contains__).write_to(result.set_aside[-1])
    return {name: logs.text(name) for name in changed if name in logs}


def _is_text(logs: Snapshot, name: str) -> bool:
    try:
        logs.text(name)
    except Unusable:
        return False
    return True


def _governed_again(found: Snapshot, sealed: Snapshot) -> Snapshot:
    """An installer's copy knows nothing of our section, policy and cases. Splice them in again."""
    if found.main not in found or not _is_text(found, found.main):
        return found
    theirs, ours = SkillMd.of(found), SkillMd.of(sealed)
    replaced_whole = not theirs.section
    if ours.policy_block and not theirs.policy_block:
        theirs = theirs.with_policy_block(ours.policy_block)
    if ours.section and not theirs.section:
        theirs = theirs.with_appended(ours.section.replace(ours.policy_block or "", ""))
    tests = sealed.only(lambda path: replaced_whole and path.startswith("tests/"))
    return tests.overlaid(found).replacing({found.main: theirs.text})


def _track(skill: Skill, sealed: Snapshot) -> None:
    """Stage the sealed files. A seal covers what git tracks, and a staged edit would come back."""
    repository = skill.home.git
    repository.forget()
    if repository.tracked(skill.prefix):
        repository.wait_for_index()
        for option, paths in (("--force-remove", skill.gone(sealed)), ("--add", skill.from_root(sealed))):
            repository.run("update-index", option, "-z", "--stdin", stdin=nul_separated(paths))
        repository.forget()
