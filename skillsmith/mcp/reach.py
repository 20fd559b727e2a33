"""Which skills a client may name: the library's, and those in the agents' own skill folders."""

from __future__ import annotations

from collections.abc import Sequence

from skillsmith.findings import Finding, Unusable
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill


def find(library: Library, name: str) -> Skill:
    """As `Library.find`. A path out of reach gets the same answer whether or not a skill is there."""
    try:
        skill = library.find(name)
    except Unusable:
        if "/" not in name:
            raise
    except (OSError, ValueError):
        pass
    else:
        if library.reaches(skill):
            return skill
    message = f"`{name}` is no skill in the library or in an agent's skill folder"
    raise Unusable(Finding("skill/not-found", message, hint=library.how_to_list()))


def checked(library: Library, name: str) -> str:
    find(library, name)
    return name


def selection(library: Library, names: Sequence[str]) -> list[str]:
    """The names as `Library.select` needs them. One that is also a folder here becomes its skill's path."""
    skills = {name: find(library, name) for name in names}
    return [str(skill.folder) if (library.cwd / name).is_dir() else name for name, skill in skills.items()]
