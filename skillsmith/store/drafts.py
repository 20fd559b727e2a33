"""A skill's draft: a copy without the logs, where a change is made before the gate sees it."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from skillsmith.folders import write_atomically
from skillsmith.snapshot import Snapshot
from skillsmith.store.files import read, walk
from skillsmith.store.home import Home
from skillsmith.store.library import DRAFT_OWNERS
from skillsmith.store.skill import Skill


class Draft:
    def __init__(self, skill: Skill) -> None:
        self.skill = skill
        self.folder = skill.home.unseen / "drafts" / skill.slot
        self.digest_file = skill.home.unseen / "draft-origins" / skill.slot
        """Holds the digest of the live files at the moment when the draft was opened."""
        self._authors = skill.home.unseen / "draft-sources" / skill.slot
        self._owner_file = skill.home.unseen / DRAFT_OWNERS / skill.slot

    @staticmethod
    def names(home: Home) -> list[str]:
        """The names of the skills that may have a draft.

        In a large library this is quicker than asking each.
        """
        return [folder.name for folder in (home.unseen / "drafts").glob("*/*")]

    @property
    def exists(self) -> bool:
        return self.folder.is_dir()

    @property
    def authors(self) -> Snapshot | None:
        """The author's version that was merged into it, if one was."""
        if not (self.exists and self._authors.is_dir()):
            return None
        return read(self._authors, walk(self._authors)).frozen()

    def is_stale(self, live: Snapshot) -> bool:
        return not self.digest_file.is_file() or self.digest_file.read_text() != live.digest

    def open(self, files: Snapshot, live_digest: str, authors: Snapshot | None = None) -> Path | None:
        """Make the draft hold `files`. Returns where an earlier draft was set aside."""
        staging = self.skill.home.aside(self.skill.name)
        try:
            files.without_logs().write_to(staging)
            earlier = self.set_aside()
            if authors is not None:
                authors.write_to(self._authors)
            write_atomically(self.digest_file, live_digest.encode())
            write_atomically(self._owner_file, os.fsencode(os.path.relpath(self.skill.folder, self.folder)))
        except OSError:
            shutil.rmtree(staging, ignore_errors=True)
            raise
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(self.folder)
        return earlier

    def set_aside(self) -> Path | None:
        aside = self.folder.rename(self.skill.home.aside(self.skill.name)) if self.exists else None
        shutil.rmtree(self._authors, ignore_errors=True)
        return aside
