"""The place that a group of skills shares: one repository, one lock, one set of settings."""

from __future__ import annotations

import datetime
import shlex
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from skillsmith import local
from skillsmith.findings import Finding, Unusable
from skillsmith.folders import key_of, state_folder, write_atomically
from skillsmith.hosts import host_folder_around
from skillsmith.store.git.repository import Repository

if TYPE_CHECKING:
    from skillsmith.settings import Settings
    from skillsmith.store.git.seals import SealHistory

SETTINGS = "skillsmith.yaml"
SCRATCH = ".skillsmith"


class Home:
    def __init__(self, root: Path, *, in_git: bool, cwd: Path | None = None) -> None:
        self.root = root
        self.cwd = cwd or root
        """Where its skills are being used."""
        self.repository = Repository(root) if in_git else None
        self.scratch = root / SCRATCH
        """Drafts, run output, audit reports and the lock. `made_scratch` creates it."""
        self._histories: dict[str | None, SealHistory] = {}

    @cached_property
    def settings(self) -> Settings:
        from skillsmith.settings import load

        return load(self.root / SETTINGS)

    @property
    def templates(self) -> Path:
        """The folder for the library's own templates."""
        from skillsmith.settings import templates_folder

        return templates_folder(self.settings, self.root / SETTINGS)

    @property
    def head(self) -> str | None:
        """The current commit. None outside git, and before the first."""
        return self.repository.head if self.repository else None

    def seals(self, commit: str | None) -> SealHistory:
        """The seals that were added up to a commit."""
        from skillsmith.store.git.seals import SealHistory

        if commit not in self._histories:
            self._histories[commit] = SealHistory.read(self.git, commit) if commit else SealHistory(())
        return self._histories[commit]

    def tracked_path(self, link: Path) -> str | None:
        """A file's or a link's path from the root, if git tracks it."""
        if not link.is_relative_to(self.root):
            return None
        path = link.relative_to(self.root)
        is_tracked = path.name in self.git.tracked(path.parent.as_posix().removesuffix("."))
        return path.as_posix() if is_tracked else None

    @property
    def git(self) -> Repository:
        """The repository, for work that cannot do without one."""
        if self.repository is None:
            folder = shlex.quote(str(self.root))
            hint = f"start one with `skillsmith adopt --all --skills {folder}`; the logs stay as they are"
            raise Unusable(Finding("git/no-repository", f"{self.root} is in no git repository", hint=hint))
        return self.repository

    @cached_property
    def shared(self) -> str:
        """An identity for this home that all of its work trees share: git's common folder."""
        return local.shared_git_folder(str(self.root))

    @cached_property
    def unseen(self) -> Path:
        """The folder for drafts and other copies of skills, where no agent would load them as skills."""
        if host_folder_around(str(self.root)) or (self.root / "SKILL.md").exists():
            return state_folder() / "libraries" / key_of(self.root)
        return self.scratch

    def made_scratch(self) -> Path:
        if not (self.scratch / ".gitignore").exists():
            write_atomically(self.scratch / ".gitignore", b"*\n")
        return self.scratch

    def aside(self, name: str) -> Path:
        """A path that is not taken yet, for files that make way for others."""
        self.made_scratch()
        folder = self.unseen / "set-aside"
        folder.mkdir(parents=True, exist_ok=True)
        stem = f"{name}-{datetime.datetime.now():%Y%m%d-%H%M%S}"
        path, count = folder / stem, 1
        while path.exists():
            count += 1
            path = folder / f"{stem}-{count}"
        return path

    def forget(self) -> None:
        """Drop what was read from git, which another process or we ourselves may have moved on."""
        if self.repository:
            self.repository.forget()
