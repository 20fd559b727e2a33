"""A governed skill against its past: its seals, the sealed files, and the logs that must not shrink."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.logs.changelog import Changelog, Entry
from skillsmith.logs.ledger import Ledger, shelf
from skillsmith.logs.ledger.limit import Size
from skillsmith.logs.recover import recovered
from skillsmith.logs.rows import Observation
from skillsmith.logs.seal import RELEASE_MARK, Seal
from skillsmith.rules import triage
from skillsmith.snapshot import CHANGELOG, LOGS, Snapshot
from skillsmith.store import inbox, plugins
from skillsmith.store.git import filters
from skillsmith.store.git.repository import joined
from skillsmith.store.git.seals import Sealing
from skillsmith.store.governed import SEAL_MARK, may_be_governed
from skillsmith.store.library import successors
from skillsmith.store.skill import Skill


def has_seal(logs: Snapshot) -> bool:
    return CHANGELOG in logs and SEAL_MARK.encode() in logs.read(CHANGELOG)


class Baseline:
    """Each part is worked out when first asked for, and is then kept: make a new one after a write.

    To judge the index or an old commit, `files` stands in for the folder on disk, and `head` for HEAD.
    """

    def __init__(self, skill: Skill, files: Snapshot | None = None, head: str | None = None) -> None:
        self.skill = skill
        self._head = head
        self._files = files

    @classmethod
    def required(cls, skill: Skill) -> Baseline:
        plugins.require_outside(skill)
        baseline = cls(skill)
        if not baseline.entries:
            if later := baseline.successor:
                raise Refused(*skill.place([replace(successors.reinstalled(skill, later), severity="error")]))
            unreadable = Changelog.of(baseline.logs).problems
            hint = "govern it with `skillsmith adopt {skill}`"
            ungoverned = Finding("ledger/ungoverned", f"{skill.name} is not governed yet", hint=hint)
            raise Refused(*skill.place(unreadable or [ungoverned]))
        return baseline

    @cached_property
    def files(self) -> Snapshot:
        """The tracked files and the logs, as they are now."""
        return (
            (self.skill.tracked() if self._files is None else self._files).without_logs().overlaid(self.logs)
        )

    @cached_property
    def logs(self) -> Snapshot:
        return inbox.logs_of(self.skill) if self._files is None else self._files.only(LOGS.__contains__)

    @cached_property
    def entries(self) -> list[Entry]:
        """The changelog's sealed entries, newest first, with any that an uncommitted edit has lost."""
        if not may_be_governed(self.skill) or self.released or self.successor:
            return []
        logs = self.logs.only(CHANGELOG.__eq__)
        return Changelog.of(logs.replacing(recovered(logs, self._committed.only(CHANGELOG.__eq__)))).entries

    @cached_property
    def successor(self) -> Skill | None:
        """The skill that gave up this one's name, and took the seals along."""
        return None if has_seal(self.logs) else successors.successor(self.skill)

    @cached_property
    def released(self) -> bool:
        """Whether its seals were taken out by `release`, and not lost."""
        if has_seal(self.logs):
            return False
        is_marked = CHANGELOG in self.logs and RELEASE_MARK.encode() in self.logs.read(CHANGELOG)
        return is_marked or self.skill.home.seals(self.head).is_released(self.skill.prefix)

    @cached_property
    def ledger(self) -> Ledger:
        """Until a skill is governed, whatever it has under that name is not a ledger of ours."""
        return Ledger.of(self.logs) if self.entries else Ledger("")

    @cached_property
    def observations(self) -> list[Observation]:
        """With their true statuses: `revised` only where a revision or a review stands behind it."""
        return triage.as_proven(self.ledger.observations, self.closed)

    @property
    def newest(self) -> Seal:
        return self.entries[0].seal

    @cached_property
    def sealed(self) -> bool:
        return self._covers(self.newest, self.files)

    @cached_property
    def closed(self) -> set[str]:
        """The observations that some entry closes."""
        return {id for entry in self.entries for id in entry.seal.closes}

    @property
    def in_git(self) -> bool:
        """Whether any commit has this skill's seals, under the name that it has now."""
        return any(self._is_namesake(sealing) for sealing in self._sealings)

    @cached_property
    def seals(self) -> list[Seal]:
        """The seals that bind the lists: the changelog's, and any that only git's history still has."""
        every = dict.fromkeys([*(entry.seal for entry in self.entries), *(s.seal for s in self._sealings)])
        return [seal for seal in every if seal.skill not in self.predecessors]

    @cached_property
    def predecessors(self) -> set[str]:
        """The skills that this one has replaced, as seals name them. Their lists do not bind it."""
        return {entry.seal.succeeds for entry in self.entries if entry.seal.succeeds}

    @cached_property
    def tips(self) -> list[Seal]:
        """The versions that no later one follows. There are two after a merge of two revisions."""
        followed: set[str] = set()
        tips = []
        for entry in self.entries:
            if entry.seal.digest not in followed:
                tips.append(entry.seal)
            followed.update(entry.seal.after, [entry.seal.digest])
        return tips

    @cached_property
    def committed_logs(self) -> Snapshot:
        """The logs that must not shrink: HEAD's, with whatever they have lost of the sealed version's."""
        Size.of_logs(self.logs).require_allowed()
        record = shelf.less_shelved(self._committed, self.logs)
        for tip in self.tips:
            if sealing := self._first_sealing(tip):
                sealed = shelf.less_shelved(self._logs_at(sealing.commit, sealing.prefix), self.logs)
                record = record.replacing(recovered(record, sealed))
        return record

    def ledger_at(self, seal: Seal) -> Ledger:
        """The ledger as it was committed with a version. Empty where git lacks that commit."""
        sealing = self._first_sealing(seal)
        return Ledger.of_any_size(self._logs_at(sealing.commit, sealing.prefix)) if sealing else Ledger("")

    @property
    def reverted(self) -> list[Snapshot]:
        """The ledger of each version that a revert took out, so that its rows can be put back."""
        kept = {entry.seal for entry in self.entries}
        places = ((s.commit, s.prefix) for s in self._sealings if s.seal not in kept)
        return [self._logs_at(*place).without([CHANGELOG]) for place in places]

    def files_of(self, seal: Seal) -> Snapshot | None:
        """The files that a seal covers, or None where a squash or a shallow clone has lost them."""
        if self._covers(seal, self.files):
            return self.files.without_logs().frozen()
        places = [(s.commit, s.prefix) for s in self._sealings if s.seal.digest == seal.digest]
        if self.head:
            places.append((self.head, self.skill.prefix))
        versions = (self.skill.in_commit(commit, prefix).without_logs() for commit, prefix in places)
        return next((version for version in versions if self._covers(seal, version)), None)

    def ancestry(self, seal: Seal) -> list[Seal]:
        """A seal and all that it follows, newest first."""
        found, wanted = [seal], set(seal.after)
        later = [entry.seal for entry in self.entries]
        for other in later[later.index(seal) + 1 :] if seal in later else later:
            if other.digest in wanted:
                found.append(other)
                wanted = wanted - {other.digest} | set(other.after)
        return found

    def findable(self, seal: Seal) -> Seal | None:
        """The seal or, where a squash has lost its files, the nearest before it whose files git has."""
        return next((one for one in self.ancestry(seal) if self.files_of(one) is not None), None)

    def commit_of(self, seal: Seal) -> str | None:
        """The commit that first added a seal."""
        return sealing.commit if (sealing := self._first_sealing(seal)) else None

    @property
    def earlier_prefixes(self) -> list[str]:
        """Where the skill has been in its repository."""
        return list(dict.fromkeys(sealing.prefix for sealing in self._sealings))

    def _covers(self, seal: Seal, files: Snapshot) -> bool:
        """Whether these are the sealed files, in the form that this checkout or any other gives them."""
        digests = {seal.digest, seal.stored or seal.digest}
        if files.digest in digests:
            return True
        try:
            stored = self.skill.stored_digest(files)
        except Unusable:  # Git won't take one of the files, so it is not what was committed.
            return False
        return stored is not None and (stored in digests or stored in self._vouched_for(seal, files))

    def _vouched_for(self, seal: Seal, files: Snapshot) -> Iterator[str]:
        """The digest of the files in the seal's commit, for a seal with no `stored` digest.

        It is used only where a git filter keeps this checkout from seeing the files as they were sealed.
        """
        git = self.skill.home.git
        if seal.stored is None and filters.hides_content(git, self.skill.prefix, files.without_logs()):
            first = self._first_sealing(seal)
            # Where a shallow history ends, every seal looks new.
            if first and first.commit.encode() not in git.shallow_commits:
                yield self.skill.own_files(git.tree(first.commit, first.prefix, stored=True)).digest

    @property
    def head(self) -> str | None:
        """The commit whose history counts."""
        return self._head or self.skill.home.head

    @cached_property
    def _sealings(self) -> list[Sealing]:
        """The commits that added this skill's seals, newest first.

        From a folder of another name, only seals that the changelog still has count: the others are a copy's.
        """
        history, own = self.skill.home.seals(self.head), {entry.seal for entry in self.entries}
        lineages = dict.fromkeys(entry.seal.skill for entry in self.entries)
        return [s for one in lineages for s in history.of(one) if s.seal in own or self._is_namesake(s)]

    def _first_sealing(self, seal: Seal) -> Sealing | None:
        return next((sealing for sealing in reversed(self._sealings) if sealing.seal == seal), None)

    def _is_namesake(self, sealing: Sealing) -> bool:
        return sealing.prefix.rpartition("/")[2] == self.skill.prefix.rpartition("/")[2]

    @cached_property
    def _committed(self) -> Snapshot:
        """The logs in HEAD or, where the folder was moved or wiped, as they were last committed."""
        if self.head is None:
            return Snapshot.of({})
        logs = self._logs_at(self.head, self.skill.prefix)
        if has_seal(logs):
            return logs
        history = self.skill.home.seals(self.head)
        if own := Changelog.of(self.logs).entries:
            earlier = [sealing for sealing in history.of(own[0].seal.skill) if self._is_namesake(sealing)]
        else:
            earlier = history.at(self.skill.prefix)
        # Until a skill is adopted, its logs are anybody's to rewrite.
        return self._last_logs(self.head, earlier[0]) if earlier else Snapshot.of({})

    def _last_logs(self, head: str, sealing: Sealing) -> Snapshot:
        """The newest committed logs that still have a seal. Rows may have been added after `sealing`."""
        changelog = f":(literal){joined(sealing.prefix, CHANGELOG)}"
        later = self.skill.home.git.run("rev-list", f"{sealing.commit}..{head}", "--", changelog).split()
        commits = (head, *(f"{commit}^" for commit in later), sealing.commit)
        return next(filter(has_seal, (self._logs_at(commit, sealing.prefix) for commit in commits)))

    def _logs_at(self, commit: str, prefix: str) -> Snapshot:
        return self.skill.home.git.files(commit, prefix, LOGS)
