"""A skill's lessons, and what a change does to them and to their observations."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass

from skillsmith.gate.amendment import Amendment
from skillsmith.logs.lesson import Lesson
from skillsmith.logs.seal import Seal
from skillsmith.rules.text.lessons import Breach, How, after_accepting, breaches, held_part, taught
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import Snapshot
from skillsmith.store.baseline import Baseline


@dataclass(frozen=True)
class Outcome:
    """What becomes of the lessons once the owner has said yes to a change."""

    sealed: tuple[Lesson, ...] = ()
    """Those that it teaches, rewords or ends."""
    reopens: tuple[str, ...] = ()
    drops: tuple[str, ...] = ()


class LessonCheck:
    """A change against the skill's lessons. `closes` has the observations that the change is for."""

    def __init__(self, baseline: Baseline, change: Comparison, closes: Sequence[str] = ()) -> None:
        self.baseline, self.change, self.closes = baseline, change, closes
        self._breaches = [breach for lesson in of(baseline) for breach in breaches(change, lesson)]
        # A second try at an observation may redo the first one's lesson.
        self.doubted = [one for one in self._breaches if not set(closes).issuperset(one.lesson.observations)]

    def outcome(self, version: str, covered: Container[str] = ()) -> Outcome:
        """An observation that loses its lesson is reopened, unless it is `covered` by a case that passes.

        A yellow one is dropped instead where a newer observation's change overrules it.
        """
        touched = dict.fromkeys(breach.lesson for breach in self._breaches)
        left = {lesson: after_accepting(lesson, self._breaches) for lesson in touched}
        undone = {
            id
            for breach in self.doubted
            if breach.how is How.LOST or (breach.how is How.RETURNED and not breach.lesson.adds)
            for id in breach.lesson.observations
            if id not in covered and id not in self.closes
        }
        rows = [
            r for r in self.baseline.observations if r.id in undone and r.status in ("revised", "to-verify")
        ]
        drops = [row.id for row in rows if self.closes and row.signal == "yellow"]
        sealed = [now for lesson, now in left.items() if now != lesson]
        if self.closes:
            sealed.append(taught(self.change, self.closes, version))
        return Outcome(tuple(sealed), tuple(row.id for row in rows if row.id not in drops), tuple(drops))


def amended(baseline: Baseline, amendment: Amendment, files: Snapshot) -> list[Breach]:
    """Where these files go against the lessons of the revision whose place they take."""
    change = Comparison(baseline.skill.in_commit(amendment.commit).without_logs(), files)
    return [breach for lesson in amendment.entry.seal.lessons or () for breach in breaches(change, lesson)]


def of(baseline: Baseline) -> list[Lesson]:
    """The lessons in force, oldest first. One whose observations are all dropped is not.

    Where a revision was sealed without its lesson, that is recovered from git.
    """
    found: dict[tuple[tuple[str, ...], str], Lesson] = {}
    for entry in reversed(baseline.entries):
        seal = entry.seal
        for lesson in _recovered(baseline, seal) if seal.lessons is None else seal.lessons:
            found[lesson.observations, lesson.version] = lesson
    dropped = {row.id for row in baseline.observations if row.status == "dropped"}
    return [
        lesson
        for lesson in found.values()
        if (lesson.adds or lesson.removes) and not dropped.issuperset(lesson.observations)
    ]


def _recovered(baseline: Baseline, seal: Seal) -> list[Lesson]:
    """The lesson of a revision whose seal has none, worked out from git.

    Nothing guarded it until now, so only the part that the newest version still holds counts.
    """
    earlier = next(iter(baseline.ancestry(seal)[1:]), None)
    if not (seal.closes and earlier):
        return []
    before, after, newest = map(baseline.files_of, (earlier, seal, baseline.newest))
    if before is None or after is None:
        return []
    lesson = taught(Comparison(before, after), seal.closes, seal.version)
    return [lesson if newest is None else held_part(newest, lesson)]
