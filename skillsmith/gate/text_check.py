"""A change against the rules for text and the skill's lessons. Those rules are slow to load."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from skillsmith.gate.amendment import Amendment
from skillsmith.gate.lessons import Outcome
from skillsmith.logs.lesson import Lesson
from skillsmith.questions import Question
from skillsmith.rules.text import asking
from skillsmith.rules.text.lessons import How, after_accepting, breaches, taught
from skillsmith.rules.text.prose import Comparison
from skillsmith.snapshot import Snapshot
from skillsmith.store.baseline import Baseline


class TextCheck:
    """`lessons` are those in force, and `closes` has the observations that the change is for."""

    def __init__(
        self,
        baseline: Baseline,
        before: Snapshot,
        after: Snapshot,
        lessons: Sequence[Lesson],
        closes: Sequence[str],
        *,
        is_rollback: bool,
    ) -> None:
        self.baseline, self.closes = baseline, closes
        self.change = Comparison(before, after, is_rollback=is_rollback)
        self._breaches = [breach for lesson in lessons for breach in breaches(self.change, lesson)]
        # A second try at an observation may redo the first one's lesson.
        self.doubted = [one for one in self._breaches if not set(closes).issuperset(one.lesson.observations)]

    def questions(self, amends: Amendment | None) -> Iterator[Question]:
        """An amendment is also held to the lessons of the revision whose place it takes."""
        doubted = list(self.doubted)
        if amends:
            replaced = self.baseline.skill.in_commit(amends.commit).without_logs()
            change = Comparison(replaced, self.change.after.files)
            doubted += (one for lesson in amends.entry.seal.lessons or () for one in breaches(change, lesson))
        return asking.questions(self.change, doubted)

    def outcome(self, version: str, covered: Container[str]) -> Outcome:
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
