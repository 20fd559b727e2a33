"""Quick signs, without git, of whether a skill is governed. `Baseline` has the last word."""

from __future__ import annotations

import os

from skillsmith.snapshot import CHANGELOG
from skillsmith.store.git.repository import joined
from skillsmith.store.skill import Skill

ATTRIBUTES_MARK = "# skillsmith:"
SEAL_MARK = "<!-- skillsmith"


def looks_governed(skill: Skill) -> bool:
    """Whether the skill's own changelog has a seal. It misses a folder that was wiped."""
    return _holds(f"{skill.folder}/{CHANGELOG}", SEAL_MARK)


def may_be_governed(skill: Skill) -> bool:
    """False only where it isn't worth asking git: nothing in or above the skill speaks of skillsmith."""
    if os.access(skill.home.scratch, os.F_OK) or looks_governed(skill) or has_attributes(skill):
        return True
    repository = skill.home.repository
    return repository is not None and repository.is_sparse(joined(skill.prefix, CHANGELOG))


def has_attributes(skill: Skill) -> bool:
    """Whether a .gitattributes in or above the skill has our lines."""
    folders = skill.up_to_home() if skill.home.repository else ()
    return any(map(has_our_attributes, folders))


def has_our_attributes(folder: str | os.PathLike[str]) -> bool:
    return _holds(f"{folder}/.gitattributes", ATTRIBUTES_MARK)


def _holds(path: str, mark: str) -> bool:
    """A file that can't be read may hold it. That fault is reported for the skill, once it is opened."""
    if not (os.access(path, os.F_OK) and os.path.isfile(path)):  # `access` is quicker to say no.
        return False
    try:
        with open(path, "rb", buffering=0) as file:
            return mark.encode() in file.read()
    except OSError:
        return True
