"""A skill's first seal: the logs, the section, the repository if there is none, and one commit."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.formats.policy import Lists
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.logs import ids
from skillsmith.logs.changelog import Changelog, Entry, acceptance
from skillsmith.logs.ledger import Ledger
from skillsmith.logs.origin import Origin
from skillsmith.logs.rows import Run
from skillsmith.logs.seal import Seal, new_lineage
from skillsmith.logs.tallies import SEALED
from skillsmith.questions import Question
from skillsmith.snapshot import CHANGELOG, LEDGER, LOGS, Snapshot
from skillsmith.store import ledgers, transaction
from skillsmith.store.library import setup
from skillsmith.store.skill import Skill
from skillsmith.store.templates import Templates

FIRST_VERSION = "0.1.0"


class FirstSeal(Frozen):
    """A skill about to be governed."""

    skill: Skill
    files: Snapshot
    """Its files, with the section and whatever logs it has already."""
    trigger: str
    message: str
    notes: tuple[str, ...] = ()
    binds_lists: bool = True
    """False leaves the lists to be sealed by the first revision."""
    unproven: frozenset[str] = frozenset()
    """Observations whose `revised` status has no proof, and which the new seal must not close."""
    accepted: tuple[Question, ...] = ()
    has_author: bool = False
    """Whether it may be somebody else's work, of which there will be updates."""
    links: Snapshot | None = None
    """Links to it that go into the same commit, by paths from the repository's root."""

    @property
    def all_notes(self) -> tuple[str, ...]:
        return (*self.notes, *map(acceptance, self.accepted))

    @property
    def version(self) -> str:
        return SkillMd.of(self.files).version or FIRST_VERSION


def with_section(files: Snapshot, name: str, templates: Templates) -> Snapshot:
    skill_md = SkillMd.of(files)
    if skill_md.section:
        return files
    section = templates.render("section.md", name=name)
    return files.replacing({files.main: skill_md.with_appended(section).text})


def commit(
    starts: Sequence[FirstSeal], library: Path, templates: Templates, message: str
) -> tuple[str, list[Finding]]:
    """Seal skills of one home, whose lock is held, in one commit."""
    try:
        return _commit(starts, library, templates, message), []
    except transaction.Reformatted as error:
        # Nothing has been tested yet, so the hook's version is as good a start as ours.
        redone = [
            replace(one, files=one.files.overlaid(one.skill.part_of(error.files).without_logs()))
            for one in starts
        ]
        note = Finding("git/reformatted", "a git hook reformatted the files; its version is sealed", "note")
        return _commit(redone, library, templates, message), [note]


def _commit(starts: Sequence[FirstSeal], library: Path, templates: Templates, message: str) -> str:
    first = starts[0].skill
    logs = [_logs(start, templates) for start in starts]
    parts = [one.skill.from_root(one.files.overlaid(own)) for one, own in zip(starts, logs, strict=True)]
    parts += [one.links for one in starts if one.links]
    everything = Snapshot.union([*parts, setup.own_files([one.skill for one in starts], library)])
    removed = [path for one in starts for path in one.skill.gone(one.files)]
    return transaction.commit(first.home, everything, message, removed=removed)


def _logs(start: FirstSeal, templates: Templates) -> Snapshot:
    skill, files, today = start.skill, start.files, datetime.date.today()
    blank = {
        name: templates.render(name, name=skill.name)
        for name in (LEDGER, CHANGELOG)
        if not files.text(name).strip()
    }
    logs = files.only(LOGS.__contains__).replacing(blank)

    ledger = Ledger.of(logs).with_sections(templates.language)
    revised = (row.id for row in ledger.observations if row.status == "revised")
    closed = tuple(id for id in revised if id not in start.unproven)
    run_id = ids.next_id("R", ledger.ids, ledgers.tail_for(skill.home))
    ledger = ledger.with_rows(Run(run_id, today, start.version, start.trigger, SEALED))

    lists = SkillMd.of(files).policy.lists if start.binds_lists else Lists()
    origin = Origin(is_authors=True) if start.has_author else None
    seal = Seal(new_lineage(), start.version, files.digest, lists, closes=closed, origin=origin)
    entry = Entry(seal, today, start.message, start.all_notes, kind="Added")
    return logs.replacing({**ledgers.as_files(ledger), CHANGELOG: Changelog.of(logs).with_entry(entry).text})
