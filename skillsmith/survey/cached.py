"""Each skill's facts, worked out only when the skill has changed.

The rules are imported on the first miss: a library that has not changed never loads them.
"""

from __future__ import annotations

from dataclasses import replace

from skillsmith.findings import SkillsmithError, errors
from skillsmith.kinds import Kind
from skillsmith.logs.rows import Activity
from skillsmith.snapshot import CHANGELOG, LOGS
from skillsmith.store.cache import Cache
from skillsmith.store.governed import may_be_governed
from skillsmith.store.skill import Skill
from skillsmith.store.uses.rows import Uses
from skillsmith.survey.facts import Facts, Standing, Text


def read(skill: Skill) -> Facts:
    """A skill's facts. It never raises: what can't be read is a fault."""
    with Cache(skill) as cache:
        text = cache.get("text", lambda: _text(skill), holds=lambda text: _still_true(skill, text))
        return Facts(text, _kept_standing(skill, cache))


def standing(skill: Skill) -> Standing:
    with Cache(skill) as cache:
        return _kept_standing(skill, cache)


def with_uses(skill: Skill, standing: Standing) -> Activity | None:
    """Its activity, and the uses that hooks have counted since. Those are never cached."""
    activity = standing.activity
    return activity and replace(activity, runs=Uses(skill, standing.lineage, activity.runs).all_runs())


def _still_true(skill: Skill, text: Text) -> bool:
    unreadable = any(fault.is_(Kind.SYSTEM) for fault in text.faults)
    return not unreadable and all(skill.nearby(path) == exists for path, exists in text.nearby.items())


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


def _text(skill: Skill) -> Text:
    from skillsmith.survey import text_facts

    return text_facts.of(skill)


def _standing(skill: Skill) -> Standing:
    from skillsmith.store.baseline import Baseline
    from skillsmith.survey import examine

    return examine.standing(Baseline(skill))
