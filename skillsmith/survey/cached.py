"""Each skill's facts, worked out only when the skill has changed.

The rules are imported on the first miss: a library that has not changed never loads them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import starmap
from typing import TypeVar

from skillsmith.findings import SkillsmithError, errors
from skillsmith.kinds import Kind
from skillsmith.logs.rows import Activity
from skillsmith.result import Progress
from skillsmith.snapshot import CHANGELOG, LOGS
from skillsmith.store.cache import Cache, Look
from skillsmith.store.governed import may_be_governed
from skillsmith.store.library import Selection
from skillsmith.store.skill import Skill
from skillsmith.store.uses import counter
from skillsmith.survey.facts import Facts, Standing, Text
from skillsmith.survey.workers import in_batches

T = TypeVar("T")

TOGETHER = 20
"""Each step is done for so many skills before the next. Its code then stays in the processor's caches."""


class Reader:
    """Reads the selected skills, with what the search for them has seen."""

    def __init__(self, selection: Selection) -> None:
        self._skills = selection.skills
        self._look = Look(selection.around.scanner.names_in)

    def each(self, use: Callable[[Skill, Facts], T], progress: Progress = iter) -> list[T]:
        """What `use` makes of each skill and its facts. What can't be read is a fault, and no error."""
        return in_batches(
            lambda some: list(map(use, some, self._facts(some))), self._skills, progress, least=TOGETHER
        )

    def with_uses(self, skill: Skill, standing: Standing) -> Activity | None:
        """Its activity, and the uses that hooks have counted since. Those are never cached."""
        activity = standing.activity
        if activity is None or counter.name_of(skill.home.shared, standing.lineage) not in self._counters:
            return activity
        from skillsmith.store.uses.rows import Uses

        return Activity(Uses(skill, standing.lineage, activity.runs).all_runs(), activity.observations)

    def _facts(self, skills: Sequence[Skill]) -> list[Facts]:
        with ExitStack() as storing:
            opened = [(skill, storing.enter_context(Cache(skill, self._look))) for skill in skills]
            return list(map(Facts, _texts(opened), starmap(_kept_standing, opened)))

    @cached_property
    def _counters(self) -> set[str]:
        return counter.names()


def standing(skill: Skill) -> Standing:
    with Cache(skill) as cache:
        return _kept_standing(skill, cache)


def _still_true(skill: Skill, text: Text) -> bool:
    if any(fault.is_(Kind.SYSTEM) for fault in text.faults):
        return False
    return not text.nearby or all(skill.nearby(path) == exists for path, exists in text.nearby.items())


def _kept_standing(skill: Skill, cache: Cache) -> Standing:
    if not may_be_governed(skill):
        return Standing([])
    git_state = _git_state(skill)

    def holds(kept: tuple[object, Standing]) -> bool:
        # A fault's wording and hint depend on more of git's state than `git_state` has.
        if git_state is None or kept[0] != git_state or errors(kept[1].faults):
            return False
        return kept[1].version is None or _are_files_known(skill, cache)

    return cache.get("standing", lambda: (git_state, _standing(skill)), holds=holds)[1]


def _are_files_known(skill: Skill, cache: Cache) -> bool:
    """Whether the cache would notice a change to every file that the seal covers.

    It would not if ignore rules decide what those are, or if one lies in a junk folder.
    """
    if (repository := skill.home.repository) is None:
        return True
    tracked = skill.own(repository.tracked(skill.prefix))
    return not set(tracked) <= set(LOGS) and all(map(cache.has_stamped, tracked))


def _git_state(skill: Skill) -> object:
    """The git state that a cached result depends on. None means that it can't be cached."""
    repository = skill.home.repository
    if repository is None:
        return ()
    try:
        tracked = repository.tracked(skill.prefix)
        head = repository.head
        tree = head and repository.tree_id(head, skill.prefix)
        sealings = skill.home.seals(head).commits(skill.prefix.rpartition("/")[2])
        # Commits elsewhere in the repository don't concern a skill that is committed with its seals.
        return (
            tracked,
            sealings,
            tree if sealings and CHANGELOG in tracked and tree else (head, repository.shallow_commits),
        )
    except SkillsmithError:
        return None


def _texts(opened: Sequence[tuple[Skill, Cache]]) -> list[Text]:
    kept = [cache.kept("text", partial(_still_true, skill)) for skill, cache in opened]
    missed = [pair for pair, text in zip(opened, kept, strict=True) if not text]
    fresh = iter(_worked_out(missed) if missed else ())
    return [text or cache.keep("text", next(fresh)) for text, (_, cache) in zip(kept, opened, strict=True)]


def _worked_out(opened: Sequence[tuple[Skill, Cache]]) -> list[Text]:
    from skillsmith.survey import text_facts

    return text_facts.of_each([(skill, partial(skill.on_disk, cache.modes)) for skill, cache in opened])


def _standing(skill: Skill) -> Standing:
    from skillsmith.store.baseline import Baseline
    from skillsmith.survey import examine

    return examine.standing(Baseline(skill))
