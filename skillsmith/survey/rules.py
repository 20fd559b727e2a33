"""What an agent is to follow when it uses a skill in a project."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from skillsmith.frozen import Frozen
from skillsmith.logs.rows import Rule
from skillsmith.result import Result
from skillsmith.rules import in_force
from skillsmith.snapshot import LEDGER
from skillsmith.store.baseline import Baseline
from skillsmith.store.governed import looks_governed
from skillsmith.store.library import Library
from skillsmith.store.opening import opened
from skillsmith.store.projects import Project


class JournalPointer(Frozen):
    """What the ledger holds in its author's own style, mostly from before adoption."""

    path: Path
    lines: int
    """Those with text on them."""

    def __str__(self) -> str:
        count = f"{self.lines:,} {'line' if self.lines == 1 else 'lines'}"
        return f"Read {self.path} first: it has {count} of notes from earlier uses."


@dataclass(kw_only=True)
class InForce(Result):
    skill: str
    rules: list[str]
    """Newest first. Where two disagree, the newer wins."""
    journal: JournalPointer | None
    """Its `str` is the line to give to an agent."""

    def __str__(self) -> str:
        """All of it, for a prompt."""
        heading = ["Rules learnt from earlier runs (where two disagree, the first wins):"] * bool(self.rules)
        return "\n".join([*heading, *(f"- {rule}" for rule in self.rules), str(self.journal or "")]).strip()


def rules_in_force(library: Library, name: str) -> InForce:
    """For the project around the library's `cwd`. A skill that is not governed has none."""
    with opened(library.find(name, to_read=True), governed=False) as baseline:
        return in_force_for(baseline)


def in_force_for(baseline: Baseline) -> InForce:
    """The same for a skill that is open already."""
    rules = [rule.text for rule in rules_here(with_lost_rows(baseline))]
    return InForce(skill=baseline.skill.name, rules=rules, journal=journal_of(baseline))


def with_lost_rows(baseline: Baseline) -> Baseline:
    """Where an installer has written over the folder, logs and all, what the owner taught it still holds."""
    if looks_governed(baseline.skill) or not baseline.entries:
        return baseline
    from skillsmith.logs.recover import recovered
    from skillsmith.store.ledgers import Spare

    files = baseline.files.replacing(recovered(baseline.logs, baseline.committed_logs))
    return Baseline(baseline.skill, files.replacing(recovered(files, Spare(baseline).files)))


def rules_here(baseline: Baseline) -> list[Rule]:
    ledger = baseline.ledger
    back = _lost_from_text(baseline)
    rules = (replace(rule, archived=False) if rule in back else rule for rule in ledger.rules)
    return in_force.newest_first(rules, ledger.observations, Project(baseline.skill).is_called)


def journal_of(baseline: Baseline) -> JournalPointer | None:
    lines = baseline.ledger.sheets[LEDGER].journal_lines
    return JournalPointer(baseline.skill.folder / LEDGER, lines) if lines else None


def _lost_from_text(baseline: Baseline) -> list[Rule]:
    """Retired rules whose lessons an edit outside the gate has undone, as an installer's does."""
    ledger = baseline.ledger
    folded = {
        r.id: r for r in ledger.observations if r.is_correction and r.status in ("to-verify", "revised")
    }
    if not folded or baseline.sealed:
        return []
    from skillsmith.rules.text.lessons import holds

    sealed = (lesson for entry in reversed(baseline.entries) for lesson in entry.seal.lessons or ())
    latest = {(lesson.observations, lesson.version): lesson for lesson in sealed}
    own = (lesson for lesson in latest.values() if folded.keys() & lesson.observations)
    lost = {id for lesson in own if not holds(baseline.files, lesson) for id in lesson.observations}
    rows = (row for id, row in folded.items() if id in lost)
    return [rule for row in rows for rule in in_force.of_correction(row, ledger.rules, ledger.observations)]
