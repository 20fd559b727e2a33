"""A skill's lessons, and what a change does to them and to their observations."""

from __future__ import annotations

from skillsmith.frozen import Frozen
from skillsmith.logs.lesson import Lesson
from skillsmith.logs.seal import Seal
from skillsmith.store.baseline import Baseline


class Outcome(Frozen):
    """What becomes of the lessons once the owner has said yes to a change."""

    sealed: tuple[Lesson, ...] = ()
    """Those that it teaches, rewords or ends."""
    reopens: tuple[str, ...] = ()
    drops: tuple[str, ...] = ()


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
    from skillsmith.rules.text.lessons import held_part, taught
    from skillsmith.rules.text.prose import Comparison

    lesson = taught(Comparison(before, after), seal.closes, seal.version)
    return [lesson if newest is None else held_part(newest, lesson)]
