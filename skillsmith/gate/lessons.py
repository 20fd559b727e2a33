"""A skill's lessons, from its seals or, for revisions sealed without them, from git."""

from __future__ import annotations

from skillsmith.logs.lesson import Lesson
from skillsmith.logs.seal import Seal
from skillsmith.rules.text.lessons import held_part, holds, taught
from skillsmith.rules.text.prose import Comparison
from skillsmith.store.baseline import Baseline

__all__ = ["Lesson", "held_part", "holds", "of"]


def of(baseline: Baseline) -> list[Lesson]:
    """The lessons in force, oldest first. One whose observations are all dropped is not."""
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
    """As much of it as the newest version holds, since nothing guarded it until now."""
    earlier = next((other for other in baseline.seals if other.digest in seal.after), None)
    if not (seal.closes and earlier):
        return []
    before, after, newest = map(baseline.files_of, (earlier, seal, baseline.newest))
    if before is None or after is None:
        return []
    lesson = taught(Comparison(before, after), seal.closes, seal.version)
    return [lesson if newest is None else held_part(newest, lesson)]
