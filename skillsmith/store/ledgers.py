"""Writing to a skill's ledger: fresh IDs, a spare copy outside the library, and the optional commit."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from skillsmith.findings import Finding, Refused, SkillsmithError
from skillsmith.folders import key_of, state_folder, write_atomically
from skillsmith.kinds import Kind
from skillsmith.logs import ids
from skillsmith.logs.ledger import Ledger, shelf
from skillsmith.logs.recover import recovered
from skillsmith.logs.rows import Observation, Rule, Run
from skillsmith.questions import Question
from skillsmith.rules import in_force, triage
from skillsmith.rules.guardrails.history import rewritten
from skillsmith.snapshot import ARCHIVE, LEDGER, SHELF, Snapshot
from skillsmith.store import files, inbox, inbox_paths, transaction
from skillsmith.store.baseline import Baseline
from skillsmith.store.home import Home
from skillsmith.store.skill import Skill

_TAIL_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"


def tail() -> str:
    return "".join(secrets.choice(_TAIL_LETTERS) for _ in range(3))


def tail_for(home: Home) -> str:
    """Clones can't see each other's next number, so with a remote each new ID gets a tail."""
    return tail() if home.repository and home.repository.has_remote else ""


def as_files(ledger: Ledger) -> dict[str, str | bytes]:
    parts: dict[str, str | bytes] = {LEDGER: ledger.text, ARCHIVE: ledger.archive, SHELF: ledger.shelved}
    return {name: content for name, content in parts.items() if content}


class Spare:
    """A copy of the ledger in the state folder, from which `restore` gets rows that git never saw."""

    def __init__(self, baseline: Baseline) -> None:
        self.folder = state_folder() / "ledgers" / key_of(baseline.skill.folder / baseline.newest.skill)

    @cached_property
    def files(self) -> Snapshot:
        return files.read(self.folder, (LEDGER, ARCHIVE, SHELF)).frozen()

    def update(self, before: Ledger, after: Ledger) -> None:
        new = Snapshot.of(as_files(after))
        if Snapshot.of(as_files(before)).changes_from(self.files):  # Somebody else has written since.
            new = new.replacing(recovered(new, self.files))
        with suppress(OSError):  # The ledger itself is written; a full state folder must not undo that.
            for name in filter(new.__contains__, new.changes_from(self.files)):
                write_atomically(self.folder / name, new.read(name), durable=False)


class LedgerEdit:
    """One skill's ledger under the lock. Rows that are put are written when the `editing` block ends."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.skill = baseline.skill
        self.before = self.ledger = baseline.ledger
        self.spare = Spare(baseline)
        self.commits = self.skill.home.settings.commit_ledger and self.skill.home.repository is not None
        self.subject = "update the ledger"
        self.findings: list[Finding] = []
        """Warnings for the user, ready once the block has ended."""
        self.accepted: list[Question] = []
        """The questions about its rows that the owner has said yes to."""

    @property
    def observations(self) -> list[Observation]:
        """As `Baseline.observations`, with the rows that have been put."""
        return triage.as_proven(self.ledger.observations, self.baseline.closed)

    def new_id(self, prefix: str) -> str:
        fresh = ids.next_id(prefix, self._taken, self._tail())
        self._taken.add(fresh)
        return fresh

    def put(self, *rows: Run | Observation | Rule) -> None:
        """An observation's rules move with it: see `in_force.following`."""
        before = self.ledger
        self._write(rows)
        moved = [row for row in rows if isinstance(row, Observation) and row.line is not None]
        if moved and before.rules:
            self._write(list(in_force.following(moved, before.rules, before.observations)))

    def save(self, *, moved: bool = False) -> None:
        """Write the ledger if it has changed. `moved` forces that, after rows were moved to the shelf."""
        new, old = Snapshot.of(as_files(self.ledger)), self.skill.logs()
        changed = new.only(lambda name: name not in old or new.read(name) != old.read(name))
        if changed.modes or moved:
            transaction.write(self.skill.home, self.skill.from_root(changed))
            self.spare.update(self.before, self.ledger)
            if self.commits:
                self._commit(new)
        self.findings += self.skill.place(replace(p, severity="warning") for p in self.ledger.problems)

    def _write(self, rows: Sequence[Run | Observation | Rule]) -> None:
        self.ledger = self.ledger.with_rows(*rows)

    def _tail(self) -> str:
        return tail_for(self.skill.home)

    @cached_property
    def _taken(self) -> set[str]:
        """IDs in the ledger, and those that it has lost or that were given out on another branch."""
        taken = set(self.before.ids)
        for source in (self.spare.files, self.baseline.committed_logs):
            if any(source.text(name) not in ("", text) for name, text in self._texts):
                taken |= Ledger.of_any_size(shelf.less_shelved(source, self.baseline.logs)).ids
        return taken

    @property
    def _texts(self) -> tuple[tuple[str, str], ...]:
        return (LEDGER, self.before.text), (ARCHIVE, self.before.archive)

    def _commit(self, logs: Snapshot) -> None:
        """The rows are safe on disk already, so a commit that can't be made is only a warning."""
        try:
            if lost := rewritten(self.baseline.committed_logs, self.baseline.logs.overlaid(logs)):
                raise Refused(*lost)
            message = f"chore({self.skill.name}): {self.subject}"
            transaction.commit(self.skill.home, self.skill.from_root(logs), message)
        except SkillsmithError as error:
            cause = error.findings[0]
            message = f"the ledger is written but not committed: {cause.message}"
            hint = "it goes in with the next commit" if cause.is_(Kind.GIT) else cause.hint
            self.findings += self.skill.place(
                [replace(cause, message=message, severity="warning", hint=hint)]
            )


class InboxEdit(LedgerEdit):
    """A LedgerEdit without the lock. Its rows go to an inbox, under IDs with a random tail."""

    def __init__(self, baseline: Baseline, obstacle: str) -> None:
        super().__init__(baseline)
        self._obstacle = obstacle
        self._rows: list[Run | Observation | Rule] = []

    def _write(self, rows: Sequence[Run | Observation | Rule]) -> None:
        super()._write(rows)
        self._rows += rows

    def save(self, *, moved: bool = False) -> None:
        if self._rows:
            keys = [question.key for question in self.accepted]
            place = self.skill.shown(inbox.deliver(self.skill, self.baseline.newest.skill, self._rows, keys))
            message = (
                f"{self._obstacle}, so this is kept in the inbox {place}. "
                f"It counts already, and a later command moves it into {LEDGER}"
            )
            self.findings += self.skill.place([Finding("store/queued", message, "note")])

    def _tail(self) -> str:
        return tail()


def file_inbox(home: Home) -> None:
    """Under the lock, move the inboxes' rows into their ledgers. Those that can't go in yet stay."""
    deliveries = inbox.waiting(home)
    for prefix in {delivery.prefix for delivery in deliveries}:
        skill = Skill(home.root / prefix, home, home.root)
        with suppress(SkillsmithError, OSError):
            logs = skill.logs()
            if not (own := [delivery for delivery in deliveries if delivery.is_for(skill, logs)]):
                continue
            inbox_paths.try_writing(skill.folder)
            edit = LedgerEdit(Baseline.required(skill))  # Its ledger has the rows of those that pass.
            edit.commits = False  # A reader may be filing them, and must not wait for the user's git hooks.
            _, refused = inbox.merged(skill, Ledger.of(logs), own)
            edit.save()
            for delivery in own:
                if delivery in refused:
                    delivery.path.rename(delivery.path.with_suffix(inbox_paths.REFUSED))
                else:
                    delivery.path.unlink()
