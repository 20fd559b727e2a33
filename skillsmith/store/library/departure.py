"""A skill that leaves its folder, for another name or for good: its files, its links and what is left."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from skillsmith.findings import Finding, Refused
from skillsmith.folders import kept_folder
from skillsmith.frozen import Frozen
from skillsmith.snapshot import LOGS, Snapshot
from skillsmith.store import evidence, files
from skillsmith.store.git.repository import joined
from skillsmith.store.library import Library, links
from skillsmith.store.skill import Skill


class Departure(Frozen):
    skill: Skill
    to: Skill | None
    """A folder beside the skill's. None if it is removed."""
    links: tuple[Path, ...]
    """Those in agents' folders that lead to the skill."""

    @classmethod
    def of(cls, library: Library, skill: Skill, to: Skill | None = None) -> Departure:
        """Raises Refused if the folder can't go, or another skill has taken a link's new name."""
        inner = files.inner_skills(files.walk(skill.folder))
        if inner or not skill.prefix:
            what = f"holds another skill, {inner[0]}" if inner else "is the whole repository"
            hint = "move that one out first" if inner else "move or delete the folder yourself"
            raise Refused(Finding("skill/shared-folder", f"its folder {what}", hint=hint))
        around = library.surroundings()
        tops = dict.fromkeys(top.resolve() for top in (*around.above, *around.below, *around.users))
        found = (path for top in tops for path in top.iterdir() if path.is_symlink())
        departure = cls(
            skill, to, tuple(path for path in found if Path(os.path.realpath(path)) == skill.folder)
        )
        for link in departure.links if to else ():
            if (path := departure._successor(link)) != link and os.path.lexists(path):
                hint = "move it elsewhere, or pick another name"
                raise Refused(
                    Finding("link/taken", "this is in the way of a link", path=str(path), hint=hint)
                )
        return departure

    @property
    def removed(self) -> list[str]:
        """What the commit takes out of git, by paths from the repository's root."""
        skill, tracked = self.skill, self._tracked_links()
        logs = (joined(skill.prefix, log) for log in LOGS if log in skill.logs())
        return [
            *skill.gone(Snapshot.of({})),
            *logs,
            *(p for p in tracked.values() if p not in self.new_links),
        ]

    @property
    def new_links(self) -> Snapshot:
        """What the commit puts in place of the links that git tracks."""
        root = self.skill.home.root
        targets = {
            self._successor(link).relative_to(root).as_posix(): os.fsencode(self._target(link))
            for link in (self._tracked_links() if self.to else ())
        }
        return Snapshot(dict.fromkeys(targets, "link"), targets.__getitem__)

    def finish(self) -> Path | None:
        """After the commit, deal with all that git does not track. Returns where leftovers were set aside."""
        skill, to = self.skill, self.to
        for link in filter(Path.is_symlink, self.links):
            target = self._target(link)
            link.unlink()
            if to:
                self._successor(link).symlink_to(target)
        if to:
            links.remember({self._successor(link): to.folder for link in self.links})
            for path in files.walk(skill.folder) if skill.folder.is_dir() else ():
                _move(skill.folder / path, to.folder / path)
            _move(kept_folder(skill.folder), kept_folder(to.folder))
            _move(evidence.folder_of(skill), evidence.folder_of(to))
        if not skill.folder.is_dir():
            return None
        if files.walk(skill.folder):
            return Path(shutil.move(skill.folder, skill.home.aside(skill.name)))
        shutil.rmtree(skill.folder)  # Only empty folders are left.
        return None

    def _tracked_links(self) -> dict[Path, str]:
        return {link: path for link in self.links if (path := self.skill.home.tracked_path(link))}

    def _successor(self, link: Path) -> Path:
        return link.with_name(self.to.name) if self.to and link.name == self.skill.name else link

    def _target(self, link: Path) -> str:
        folder = (self.to or self.skill).folder
        return str(folder) if os.path.isabs(os.readlink(link)) else os.path.relpath(folder, link.parent)


def _move(source: Path, target: Path) -> None:
    if os.path.lexists(source) and not os.path.lexists(target):
        with suppress(OSError):  # It stays where it is.
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
