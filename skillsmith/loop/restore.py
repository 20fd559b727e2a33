"""`restore`: put back the sealed files and every lost row. What they replace becomes the draft."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.logs.recover import recovered
from skillsmith.loop.shared.merging import AuthorsVersion, Drafted, merge_into_draft
from skillsmith.snapshot import Snapshot
from skillsmith.store import ledgers, transaction
from skillsmith.store.author import installed
from skillsmith.store.baseline import Baseline
from skillsmith.store.drafts import Draft
from skillsmith.store.git import readiness
from skillsmith.store.git.repository import joined, nul_separated
from skillsmith.store.governed import has_attributes
from skillsmith.store.library import Library, setup
from skillsmith.store.opening import opened
from skillsmith.store.skill import Skill
from skillsmith.survey import examine


@dataclass(kw_only=True)
class Restored(Drafted):
    """Its findings are what is still wrong, in the skill or in its draft."""

    was_removed: bool = False
    """Whether HEAD lacks the skill, so that its return is still to be committed."""
    links: list[Path] = field(default_factory=list)
    """Those that came back with a removed skill."""


def restore(library: Library, name: str) -> Restored:
    """Put back the skill's sealed files and lost rows.

    An installer's copy is merged with ours on its way into the draft, as `update` does it.
    """
    skill = installed.governed(library, name)
    with opened(skill, to_write=True) as baseline:
        result = Restored(skill=skill.name, version=baseline.newest.version)
        new, behind = None, installed.behind_link(skill)
        if not skill.folder.exists() and baseline.head:
            result.was_removed = not skill.in_commit(baseline.head).modes
            result.links = [link for link in installed.lost_links(library, skill) if link != skill.folder]
        if installed.is_overwritten(baseline):
            new = AuthorsVersion(
                installed.written_over(baseline), is_certain=installed.lost_its_logs(baseline)
            )
        put_back(library, baseline, result, new)
        result.set_aside += installed.link_again(skill, [*behind, *result.links])
        result.handle = library.skill_at(skill.folder).handle
        result.findings += skill.place(examine.broken_guardrails(Baseline(skill)))
    return result


def put_back(library: Library, baseline: Baseline, result: Drafted, new: AuthorsVersion | None) -> None:
    """Write our files and logs again. The draft gets `new` merged with ours, or else what they replace."""
    skill, on_disk = baseline.skill, baseline.logs
    is_foreign = installed.has_foreign_logs(baseline)
    baseline = installed.with_our_logs(baseline)
    result.version = baseline.newest.version
    writes, removed = _logs(baseline, on_disk, result), list[str]()
    sealed = None if baseline.sealed and not new else baseline.files_of(baseline.newest)
    if sealed is not None and skill.home.git.under_way:
        sealed = new = None  # The files are git's until it has finished.
    ours = installed.last_of_ours(baseline) if new else None
    if (sealed := sealed or ours) is not None:
        found = skill.committable()[0].without_logs().frozen()
        if new and ours:
            merge_into_draft(baseline, ours, sealed, new, result)
        elif found.modes and found.changes_from(sealed):
            draft = Draft(skill)
            result.set_aside += filter(None, [draft.open(found, sealed.digest)])
            result.draft = draft.folder
        changed = sealed.changes_from(found)
        writes = writes.overlaid(sealed.only(set(changed).__contains__))
        removed = [path for path in changed if path not in sealed]
    removed += [log for log in on_disk if is_foreign and log not in baseline.logs and log not in writes]
    result.restored = sorted([*writes, *removed])
    removed = [joined(skill.prefix, path) for path in removed]
    if sealed is not None and skill.folder.is_symlink():  # Nothing is written through the link.
        writes, removed = Snapshot.union([sealed, baseline.logs, writes]), [skill.prefix]
    if result.restored:
        writes = skill.from_root(writes)
        if skill.home.repository and not has_attributes(skill):
            writes = writes.overlaid(setup.own_files([skill], library.folder))
        transaction.write(skill.home, writes, removed)
    if sealed is not None:
        _track(skill, sealed)


def _logs(baseline: Baseline, on_disk: Snapshot, result: Drafted) -> Snapshot:
    """The logs that have lost something, with it put back."""
    skill, now = baseline.skill, baseline.logs
    # A log that is no longer text can't be merged. It is set aside with the rest.
    logs = now.only(lambda name: installed.is_text(now, name))
    for earlier in (*baseline.reverted, ledgers.Spare(baseline).files, baseline.committed_logs):
        logs = logs.replacing(recovered(logs, earlier))
    changed = logs.changes_from(on_disk)
    if replaced := [name for name in changed if name in on_disk]:
        result.set_aside.append(skill.home.aside(f"{skill.name}-logs"))
        on_disk.only(replaced.__contains__).write_to(result.set_aside[-1])
    return Snapshot.of({name: logs.text(name) for name in changed if name in logs})


def _track(skill: Skill, sealed: Snapshot) -> None:
    """Stage the sealed files. A seal covers what git tracks, and a staged edit would come back."""
    repository = skill.home.git
    repository.forget()
    link = [skill.prefix] if skill.name in repository.tracked(skill.prefix.rpartition("/")[0]) else []
    if link or repository.tracked(skill.prefix):
        readiness.wait_for_index(repository)
        gone = [*link, *skill.gone(sealed)]
        for option, paths in (("--force-remove", gone), ("--add", skill.from_root(sealed))):
            repository.run("update-index", option, "-z", "--stdin", stdin=nul_separated(paths))
        repository.forget()
