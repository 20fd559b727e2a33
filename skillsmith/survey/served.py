"""A skill's files as another program may have them: without logs, links and secrets."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from skillsmith.formats.skill_md import SkillMd
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot
from skillsmith.store import files
from skillsmith.store.cache import Cache
from skillsmith.store.governed import looks_governed
from skillsmith.store.skill import Skill

MAIN = "SKILL.md"


class Served:
    def __init__(self, skill: Skill) -> None:
        self.skill = skill

    @property
    def paths(self) -> list[str]:
        return [MAIN if path == self._files.main else path for path in self._files]

    @property
    def description(self) -> str:
        """Read without git, since a listing asks it of every skill."""
        mains = [path.name for path in self.skill.folder.iterdir() if files.is_main(path.name)]
        return SkillMd.of(files.read(self.skill.folder, mains)).description

    @property
    def has_logs(self) -> bool:
        return looks_governed(self.skill)

    def read(self, path: str) -> bytes | None:
        """None for a file that is not served."""
        path = self._files.main if path == MAIN else path
        if path not in self._files or files.is_secret(path, self._files):
            return None
        data = self._files.read(path)
        if b"\0" in data:
            return data
        return redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def cached(self, key: str, work_out: Callable[[], Any]) -> Any:
        """A value that depends on `key` and the served files. Redacting them all is what takes the time."""
        with Cache(self.skill) as cache:
            basis = key, list(self._files), _secrets_mark(tuple(os.environ.values()))
            stamped = all(map(cache.has_stamped, self._files))
            return cache.get(
                "published", lambda: (basis, work_out()), holds=lambda kept: stamped and kept[0] == basis
            )[1]

    @cached_property
    def _files(self) -> Snapshot:
        # A host's approval of a skill ends when a listed file changes, and the logs change at each run.
        found = self.skill.tracked().without_logs()
        return found.only(lambda path: found.modes[path] != "link")


@lru_cache(maxsize=1)
def _secrets_mark(values: tuple[str, ...]) -> bytes:
    """A hash of the environment's secrets, on which masking depends. It is stored, so it is slow."""
    secrets = sorted(value for value in values if redact(value) != value)
    return hashlib.pbkdf2_hmac("sha256", ascii(secrets).encode(), b"skillsmith", 200_000) if secrets else b""
