"""Writing to a skill's ledger: fresh IDs, a spare copy outside the library, and the optional commit."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property

from skillsmith.findings import Finding, Refused, SkillsmithError
from skillsmith.formats import ids
from skillsmith.formats.ledger import Ledger
from skillsmith.formats.recover import recovered
from skillsmith.formats.rows import Observation, Rule, Run
from skillsmith.rules.history import rewritten
from skillsmith.snapshot import ARCHIVE, LEDGER, Snapshot
from skillsmith.store import files, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.folders import key_of, state_folder, write_atomically
from skillsmith.store.governed import may_be_governed
from skillsmith.store.home import Home
from skillsmith.store.skill import Skill

_TAIL_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


def tail() -> str:
    return "".join(secrets.choice(_TAIL_LETTERS) for _ in range(3))


def tail_for(home: Home) -> str:
    """Clones can't see each other's next number, so with a remote each new ID gets a tail."""
    return tail() if home.repository and home.repository.has_remote else ""


def as_files(ledger: Ledger) -> dict[str, str]:
    return {name: text for name, text in ((LEDGER, ledger.text), (ARCHIVE, ledger.archive)) if text}


class Spare:
    """Every row that was written here, so that `restore` can bring back those that git never saw."""

    def __init__(self, baseline: Baseline) -> None:
        self.folder = state_folder() / "ledgers" / key_of(baseline.skill.folder / baseline.newest.skill)

    @cached_property
    def files(self) -> Snapshot:
        return files.read(self.folder, (LEDGER, ARCHIVE)).frozen()

    def update(self, before: Ledger, after: Ledger) -> None:
        new = Snapshot.of(as_files(after))
        if Snapshot.of(as_files(before)).changes_from(self.files):  # Somebody else has written since.
            new = new.replacing(recovered(new, self.files))
        with suppress(OSError):  # The ledger itself is written; a full state folder must not undo that.
            for name in new:
                write_atomically(self.folder / name, new.read(name), durable=False)


class LedgerEdit:
    """One skill's ledger under the lock. Rows that are put are written when the `editing` block ends."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.skill = baseline.skill
        self.before = self.ledger = Ledger.of(baseline.logs)
        self.spare = Spare(baseline)
        self.commits = self.skill.home.settings.commit_ledger and self.skill.home.repository is not None
        self.subject = "update the ledger"
        self.findings: list[Finding] = []
        """Warnings for the user, ready once the block has ended."""

    def new_id(self, prefix: str) -> str:
        fresh = ids.next_id(prefix, self._taken, tail_for(self.skill.home))
        self._taken.add(fresh)
        return fresh

    def put(self, *rows: Run | Observation | Rule) -> None:
        self.ledger = self.ledger.with_rows(*rows)

    def save(self) -> None:
        old, new = as_files(self.before), as_files(self.ledger)
        if changed := {name: text for name, text in new.items() if text != old.get(name)}:
            transaction.write(self.skill.home, self.skill.from_root(Snapshot.of(changed)))
            self.spare.update(self.before, self.ledger)
            if self.commits:
                self._commit(Snapshot.of(new))
        self.findings += self.skill.place(replace(p, severity="warning") for p in self.ledger.problems)

    @cached_property
    def _taken(self) -> set[str]:
        """IDs in the ledger, and those that it has lost or that were given out on another branch."""
        taken = set(self.before.ids)
        for source in (self.spare.files, self.baseline.record):
            if any(source.text(name) not in ("", text) for name, text in self._texts):
                taken |= Ledger.of(source).ids
        return taken

    @property
    def _texts(self) -> tuple[tuple[str, str], ...]:
        return (LEDGER, self.before.text), (ARCHIVE, self.before.archive)

    def _commit(self, logs: Snapshot) -> None:
        """The rows are safe on disk already, so a commit that can't be made is only a warning."""
        try:
            if lost := rewritten(self.baseline.record, self.baseline.logs.overlaid(logs)):
                raise Refused(*lost)
            message = f"chore({self.skill.name}): {self.subject}"
            transaction.commit(self.skill.home, self.skill.from_root(logs), message)
        except SkillsmithError as error:
            cause = error.findings[0]
            message = f"the ledger is written but not committed: {cause.message}"
            hint = "it goes in with the next commit" if cause.rule.startswith("git/") else cause.hint
            self.findings += self.skill.place(
                [replace(cause, message=message, severity="warning", hint=hint)]
            )


@contextmanager
def editing(skill: Skill) -> Iterator[LedgerEdit]:
    with skill.placing():
        if not may_be_governed(skill):
            Baseline.required(skill)  # Refuse before the lock leaves a folder behind.
        with transaction.locked(skill.home):
            edit = LedgerEdit(Baseline.required(skill))
            yield edit
            edit.save()
