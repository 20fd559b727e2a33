"""Which skills a name stands for, to each host and to the project."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

from skillsmith import hosts
from skillsmith.store.git.repository import find_root
from skillsmith.store.library.discovery import Scanner


class Surroundings:
    """The folders of skills that agents see from one place, as one look at the disk finds them."""

    def __init__(self, start: Path, nearest: Path) -> None:
        """`nearest` is the project's main folder of skills, which need not exist."""
        self.scanner = Scanner()
        self._start, self._nearest = start, nearest
        self.root = find_root(start)

    @cached_property
    def above(self) -> list[Path]:
        """The project's folders of skills, here and above. The nearest is first."""
        found = [self._nearest, *(top for folder in self._project for top in skill_folders_in(folder))]
        if self.root and (self.root.name == "skills" or self.scanner.skill_in(self.root)):
            found += [] if os.path.isdir(self.root / "skills") else [self.root]
        return [top for top in dict.fromkeys(found) if os.path.isdir(top)]

    @cached_property
    def below(self) -> list[Path]:
        """The folders of skills in packages further down the repository.

        There are none when the search starts in or above the user's home folder, or inside a library.
        """
        start = self._start
        if not self.root or Path.home().is_relative_to(start) or any(map(start.is_relative_to, self.above)):
            return []
        from skillsmith.store.library.packages import packages_below

        return [top for package in packages_below(start, self.root) for top in skill_folders_in(package)]

    @cached_property
    def users(self) -> list[Path]:
        """The user's own folders of skills."""
        return [Path(top) for top in hosts.all_user_skill_folders() if os.path.isdir(top)]

    def meanings(self, name: str, *, hosts_only: bool = False) -> list[Path]:
        """The skills that the project and the hosts each take a name for. One, if all agree.

        Packages further down come last, as in Claude Code, so most names are found without a look at them.
        """
        own = next(filter(None, (self.scanner.named(top, name) for top in self.above)), [])
        loaded = [skill for skills in self.loaded(name).values() for skill in skills]
        found = loaded if hosts_only and loaded else [*own, *loaded]
        found = found or self._in_package(name) or self._in_own_plugin(name)
        found = found or self.named(self.users, name) or self.named(self.below, name)
        return list(dict.fromkeys(found))

    def named(self, tops: list[Path], name: str) -> list[Path]:
        return list(dict.fromkeys(skill for top in tops for skill in self.scanner.named(top, name)))

    def loaded(self, name: str) -> dict[str, list[Path]]:
        """What each host loads under a name."""
        found = {}
        for host, tops in self._search_orders.items():
            skills = self._entries(tops, name)
            found[host] = skills if hosts.HOSTS[host].lists_namesakes else skills[:1]
        return found

    def namesakes(self, tops: list[Path]) -> dict[str, list[Path]]:
        """The names that stand for more than one skill in these folders, each with its skills."""
        first: dict[str, str] = {}
        shared = {
            name
            for top in tops
            for name, folder in self.scanner.folders_in(top).items()
            if first.setdefault(name, folder) != folder
        }
        found = {name: self._entries(tops, name) for name in sorted(shared)}
        return {name: skills for name, skills in found.items() if len(skills) > 1}

    def _entries(self, tops: list[Path], name: str) -> list[Path]:
        return list(dict.fromkeys(filter(None, (self.scanner.entry(top, name) for top in tops))))

    def _in_package(self, name: str) -> list[Path]:
        """Claude Code's name for a package's skill: `apps/web:deploy`."""
        package, colon, own = name.rpartition(":")
        places = (base / package for base in (self._start, self.root) if colon and base)
        return next(filter(None, (self.named(skill_folders_in(place), own) for place in places)), [])

    def _in_own_plugin(self, name: str) -> list[Path]:
        """`plugin:skill`, where the project is that plugin's source."""
        project = list(map(str, self._project)) if ":" in name else []
        folders = filter(None, (host.plugin_skill(name, project) for host in hosts.HOSTS.values()))
        return list(filter(None, (self.scanner.skill_in(Path(folder)) for folder in folders)))

    @cached_property
    def _search_orders(self) -> dict[str, list[Path]]:
        project = list(map(str, self._project))
        return {name: list(map(Path, host.search_order(project))) for name, host in hosts.HOSTS.items()}

    @cached_property
    def _project(self) -> list[Path]:
        """This folder and those above it, up to the repository's root or, outside git, the nearest skills.

        The home folder is left out unless it is this one: its skills are the user's, not the project's.
        """
        folders = []
        for folder in (self._start, *self._start.parents):
            if folder == Path.home() != self._start:
                break
            folders.append(folder)
            if folder == self.root or (self.root is None and self._nearest in skill_folders_in(folder)):
                break
        return folders


def skill_folders_in(package: Path) -> list[Path]:
    """Those of skills/, .agents/skills and the like that a folder has."""
    return [package / name for name in hosts.LIBRARY_FOLDERS if os.path.isdir(f"{package}/{name}")]


def package_of(top: Path) -> Path:
    """The reverse of `skill_folders_in`."""
    return top.parent.parent if str(top).endswith(hosts.HOST_FOLDERS) else top.parent
