"""`link`: show skills to agents through links, so that no copy drifts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.loop.result import Result
from skillsmith.store.git import find_root
from skillsmith.store.home import AGENT_FOLDERS
from skillsmith.store.library import Library, drafted


@dataclass(kw_only=True)
class Linked(Result):
    links: list[Path]
    """Where agents now find the skills, whether the link is new or not."""


def link(library: Library, names: Sequence[str], *, user: bool = False) -> Linked:
    """Link skills into the project's agent folders, or the user's. Nothing that is there is replaced."""
    top = Path.home() if user else _project(library)
    wanted: dict[Path, Path] = {}
    taken = []
    for skill in library.skills_at(drafted(one.folder) or one.folder for one in library.select(names).skills):
        for folder in AGENT_FOLDERS:
            path = top / folder / skill.name
            other = wanted.setdefault(path, skill.folder) != skill.folder
            if other or (path.exists() and path.resolve() != skill.folder):
                message = f"another `{skill.name}` is in the way"
                hint = "move it elsewhere, then link again"
                taken += skill.place([Finding("link/taken", message, path=str(path), hint=hint)])
    if taken:
        raise Refused(*taken)
    for path, target in wanted.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)  # A link that leads nowhere.
            # Within a project the link is relative, so that it can be committed.
            inside = not user and target.is_relative_to(top)
            path.symlink_to(os.path.relpath(target, path.parent.resolve()) if inside else target)
    return Linked(links=list(wanted))


def _project(library: Library) -> Path:
    root = find_root(library.cwd)
    if root == library.folder and root.name == "skills":  # A repository that holds only the library.
        return find_root(root.parent) or next(p for p in root.parents if p.name not in (".agents", ".claude"))
    return root or library.cwd
