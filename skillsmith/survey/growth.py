"""What only several skills together show: twins, and descriptions that overflow a host's listing."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skillsmith.findings import Finding, SkillsmithError
from skillsmith.rules.growth import size
from skillsmith.settings import Settings
from skillsmith.store.cache import Cache
from skillsmith.store.library import Library
from skillsmith.store.library.names import package_of
from skillsmith.store.skill import Skill
from skillsmith.survey.facts import Facts
from skillsmith.survey.library_faults import BySkill


class Entry(NamedTuple):
    """The part of a skill's facts that these checks need."""

    offer: str
    stems: str
    main: str
    governed: bool

    @classmethod
    def of(cls, facts: Facts) -> Entry:
        return cls(facts.text.offer, facts.text.stems, facts.text.main, facts.standing.version is not None)


def twins(skills: Sequence[Skill], entries: Sequence[Entry]) -> BySkill:
    """The answer is cached with the first skill's facts, until a name or a description changes."""
    if len(skills) < 2:
        return {}
    given = json.dumps([[skill.name for skill in skills], [(e.offer, e.main, e.governed) for e in entries]])
    key = hashlib.sha256(given.encode()).digest()
    with Cache(skills[0]) as cache:
        _, found = cache.get(
            "twins", lambda: (key, _twins(skills, entries)), holds=lambda kept: kept[0] == key
        )
    return {skills[index]: [finding] for index, finding in found.items()}


def overflows(library: Library, skills: Sequence[Skill], entries: Sequence[Entry]) -> list[Finding]:
    """A finding for each package whose skills don't fit, at its folder of skills."""
    tops = [_top(str(skill.folder)) for skill in skills]
    packages = {top: Path() if library.user else _package(Path(top)) for top in set(tops)}
    together: dict[Path, list[int]] = defaultdict(list)
    for index, top in enumerate(tops):
        together[packages[top]].append(index)
    return [
        replace(finding, path=library.shown(tops[group[0]]))
        for group in together.values()
        for finding in size.listing(
            {skills[index].name: entries[index].offer for index in group},
            _budget(skills[group[0]]),
            governed=any(entries[index].governed for index in group),
        )
    ]


def _twins(skills: Sequence[Skill], entries: Sequence[Entry]) -> dict[int, Finding]:
    from skillsmith.rules.growth import twins

    found = {}
    offers = [(skill.name, entry.offer) for skill, entry in zip(skills, entries, strict=True)]
    for twin in twins.find(offers, [entry.stems for entry in entries]):
        if skills[twin.skill].folder.is_relative_to(skills[twin.other].folder):
            continue  # A skill repeats the words of those inside it, to send the agent on to them.
        own, other = entries[twin.skill], entries[twin.other]
        governed = own.governed or other.governed
        found[twin.skill] = twins.finding(
            twin, own.main, skills[twin.other].name, other.offer, governed=governed
        )
    return found


def _top(folder: str) -> str:
    """The nearest folder called `skills` around a skill, or else the skill's parent folder."""
    above, found, _ = folder.rpartition("/skills/")
    return f"{above}/skills" if found else folder.rpartition("/")[0]


def _package(top: Path) -> Path:
    return package_of(top) if top.name == "skills" else top


def _budget(skill: Skill) -> int:
    with suppress(SkillsmithError, OSError):  # That is a finding of its own.
        return skill.home.settings.listing_characters
    return Settings.listing_characters
