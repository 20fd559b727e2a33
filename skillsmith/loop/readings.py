"""What `check`, `audit` and `list` need to know of each skill, worked out only when it has changed.

The rules are imported on the first miss: a library that has not changed never loads them.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from skillsmith.findings import Finding, SkillsmithError, errors
from skillsmith.formats.rows import Activity
from skillsmith.snapshot import CHANGELOG, LOGS
from skillsmith.store.governed import may_be_governed
from skillsmith.store.memo import Memo
from skillsmith.store.skill import Skill


@dataclass(frozen=True)
class Text:
    """What a skill's own files say."""

    faults: list[Finding]
    main: str
    description: str
    version: str | None
    nearby: dict[str, bool]
    """The paths outside its files that the rules asked about, and whether they exist."""


@dataclass(frozen=True)
class Standing:
    """A skill against its past."""

    faults: list[Finding]
    version: str | None = None
    """None unless it is governed."""
    sealed: bool = False
    activity: Activity | None = None
    """None unless it is governed, and its logs can be read."""


@dataclass(frozen=True)
class Reading:
    text: Text
    standing: Standing

    @property
    def faults(self) -> list[Finding]:
        return once([*self.text.faults, *self.standing.faults])


def read(skill: Skill) -> Reading:
    """It never raises: what can't be read is a fault."""
    with Memo(skill) as memo:
        text = memo.get("text", lambda: _text(skill), holds=lambda text: _still_true(skill, text))
        return Reading(text, _kept_standing(skill, memo))


def standing(skill: Skill) -> Standing:
    with Memo(skill) as memo:
        return _kept_standing(skill, memo)


def once(findings: Iterable[Finding]) -> list[Finding]:
    """Several rules trip over a file that can't be read. The first to say so is enough."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        kept.setdefault((finding.path, finding.line, finding.message), finding)
    return list(kept.values())


def _still_true(skill: Skill, text: Text) -> bool:
    unreadable = any(fault.rule == "file/unusable" for fault in text.faults)
    return not unreadable and all(skill.nearby(path) == exists for path, exists in text.nearby.items())


def _kept_standing(skill: Skill, memo: Memo) -> Standing:
    if not may_be_governed(skill):
        return Standing([])
    past = _past(skill, memo)

    def holds(kept: tuple[object, Standing]) -> bool:
        # A fault's wording and hint depend on more of git's state than `past` has.
        return past is not None and kept[0] == past and not errors(kept[1].faults)

    return memo.get("standing", lambda: (past, _standing(skill)), holds=holds)[1]


def _past(skill: Skill, memo: Memo) -> object:
    """All of git that a sound skill's standing rests on, or None if that is more than we can name."""
    repository = skill.home.repository
    if repository is None:
        return ()
    try:
        tracked = skill.own(repository.tracked(skill.prefix))
        # With no tracked file, ignore rules decide what counts. A file in a junk folder has no stamp.
        if set(tracked) <= set(LOGS) or not all(map(memo.has_stamped, tracked)):
            return None
        head = repository.head
        tree = head and repository.tree_id(head, skill.prefix)
        sealings = skill.home.seals(head).commits(skill.prefix.rpartition("/")[2])
        # Commits elsewhere in the repository don't concern a skill that is committed with its seals.
        return (
            tracked,
            sealings,
            tree if sealings and CHANGELOG in tracked and tree else (head, repository.horizon),
        )
    except SkillsmithError:
        return None


def _text(skill: Skill) -> Text:
    from skillsmith.loop import linting

    return linting.text(skill)


def _standing(skill: Skill) -> Standing:
    from skillsmith.loop import inspection
    from skillsmith.store.baseline import Baseline

    return inspection.standing(Baseline(skill))
