"""`link`: show skills to agents through links, so that no copy drifts."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith import hosts
from skillsmith.findings import Finding, Refused
from skillsmith.frozen import Frozen
from skillsmith.result import Result
from skillsmith.snapshot import Snapshot
from skillsmith.store.git.repository import find_root
from skillsmith.store.library import Library, drafted, links
from skillsmith.store.library.discovery import Scanner
from skillsmith.store.library.names import package_of
from skillsmith.store.skill import Skill


@dataclass(kw_only=True)
class Linked(Result):
    links: list[Path]
    """Where agents now find the skills, whether the link is new or not."""
    new: list[Path] = field(repr=False)


def link(library: Library, names: Sequence[str], *, user: bool = False, dry_run: bool = False) -> Linked:
    """Link skills into the project's agent folders, or the user's. Nothing that is there is replaced."""
    project = project_of(library)
    # A name means the main folder's skill, whatever agents load so far. Any other is in its way.
    scanner = Scanner()
    names = [str(scanner.entry(library.folder, name) or name) for name in names]
    skills = library.skills_at(drafted(one.folder) or one.folder for one in library.select(names).skills)
    counts = Counter(skill.name for skill in skills)
    wanted: dict[Path, Path] = {}
    taken = []
    for skill in skills:
        package = _package(skill, project, has_namesake=counts[skill.name] > 1)
        for folder in _users_folders() if user else (package / name for name in hosts.AGENT_FOLDERS):
            path = folder / skill.name
            other = wanted.setdefault(path, skill.folder) != skill.folder
            if other or (path.exists() and path.resolve() != skill.folder):
                message = f"another `{skill.name}` is in the way"
                hint = "move it elsewhere, then link again"
                taken += skill.place([Finding("link/taken", message, path=str(path), hint=hint)])
    if taken:
        raise Refused(*taken)
    result = Linked(links=list(wanted), new=[path for path in wanted if not path.exists()])
    if not dry_run:
        _make(wanted, None if user else project)
    return result


class NeighbourLinks(Frozen):
    """A new skill's links: one in each of the project's agent folders that shows the skills beside it."""

    skill: Skill
    project: Path
    beside: dict[Path, list[str]]
    """For each link, the names of its neighbours."""

    @classmethod
    def of(cls, library: Library, skill: Skill) -> NeighbourLinks:
        project, beside = project_of(library), {}
        for folder in (project / name for name in hosts.AGENT_FOLDERS):
            shown = filter(Path.is_symlink, folder.glob("*") if not folder.is_symlink() else ())
            names = [one.name for one in shown if Path(os.path.realpath(one)).parent == skill.folder.parent]
            if names and folder != skill.folder.parent and not os.path.lexists(folder / skill.name):
                beside[folder / skill.name] = names
        return cls(skill, project, beside)

    def to_commit(self) -> Snapshot:
        """Those whose neighbours git tracks, by paths from the repository's root."""
        home = self.skill.home
        targets = {
            link.relative_to(home.root).as_posix(): os.path.relpath(self.skill.folder, link.parent)
            for link, names in self.beside.items()
            if home.root == self.project and any(home.tracked_path(link.with_name(name)) for name in names)
        }
        return Snapshot(dict.fromkeys(targets, "link"), lambda path: os.fsencode(targets[path]))

    def make(self) -> list[Path]:
        """The skill is there even if this fails, and `link` then says what is in the way."""
        with suppress(OSError):
            _make(dict.fromkeys(self.beside, self.skill.folder), self.project)
        return [link for link in self.beside if link.is_symlink()]


def _make(wanted: dict[Path, Path], project: Path | None) -> None:
    for path, target in wanted.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)  # A link that leads nowhere.
            # Within a project the link is relative, so that it can be committed.
            inside = project and target.is_relative_to(project)
            path.symlink_to(os.path.relpath(target, path.parent.resolve()) if inside else target)
    links.remember(wanted)


def _users_folders() -> list[Path]:
    """One folder that each host reads."""
    return sorted({Path(host.user_skill_folders()[0]) for host in hosts.HOSTS.values()})


def _package(skill: Skill, project: Path, *, has_namesake: bool) -> Path:
    """Where a skill's links go. One that agents load in a single package stays that package's."""
    loaded_from = hosts.host_folder_around(str(skill.folder))
    if loaded_from and loaded_from.endswith(hosts.HOST_FOLDERS):
        package = package_of(Path(loaded_from))
    elif has_namesake and skill.folder.parent.name == "skills":
        package = package_of(skill.folder.parent)
    else:
        return project
    return package if package.is_relative_to(project) and package != Path.home() else project


def project_of(library: Library) -> Path:
    root = find_root(library.cwd)
    if root == library.folder and root.name == "skills":  # A repository that holds only the library.
        return find_root(root.parent) or package_of(root)
    return root or library.cwd
