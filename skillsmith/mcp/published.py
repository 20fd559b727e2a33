"""A skill as clients get it: under a URI, without its logs, links and secrets."""

from __future__ import annotations

import hashlib
import math
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import quote

from mcp.extensions.skills import types as extension

from skillsmith.folders import key_of
from skillsmith.formats.skill_md import SkillMd
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot, decode
from skillsmith.store import files
from skillsmith.store.cache import Cache
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill

MAIN = "SKILL.md"


@dataclass(frozen=True)
class Published:
    skill: Skill
    key: str
    """Its part of a URI: its name, with a segment in front where two skills share that."""

    def uri(self, path: str = MAIN) -> str:
        return f"skill://{quote(f'{self.key}/{path}', errors='surrogateescape')}"

    @cached_property
    def _files(self) -> Snapshot:
        # A host's approval of a skill ends when a listed file changes, and the logs change at each run.
        found = self.skill.tracked().without_logs()
        return found.only(lambda path: found.modes[path] != "link")

    def read(self, path: str) -> bytes | None:
        """None for a file that is not served."""
        path = self._files.main if path == MAIN else path
        if path not in self._files or files.is_secret(path, self._files):
            return None
        data = self._files.read(path)
        if b"\0" in data:
            return data
        return redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def entry(self) -> extension.Skill:
        """Raises ValueError for a skill that the Skills extension has no room for."""
        with Cache(self.skill) as memo:  # Redacting all files for their digests is what takes the time.
            basis = self.key, list(self._files), _secrets_mark(tuple(os.environ.values()))
            stamped = all(map(memo.has_stamped, self._files))
            _, entry = memo.get(
                "published",
                lambda: (basis, self._entry().model_dump(by_alias=True, exclude_unset=True)),
                holds=lambda kept: stamped and kept[0] == basis,
            )
        return extension.Skill.model_validate(entry)

    def _entry(self) -> extension.Skill:
        paths = [MAIN if path == self._files.main else path for path in self._files]
        contents = {path: data for path in paths if (data := self.read(path)) is not None}
        document = SkillMd(decode(contents.get(MAIN, b""), MAIN)).frontmatter
        manifest = [
            extension.SkillResource(
                uri=self.uri(path), digest=f"sha256:{hashlib.sha256(data).hexdigest()}", size=len(data)
            )
            for path, data in contents.items()
        ]
        frontmatter = _as_json(document.data, document.typed()) if document else {}
        return extension.Skill(uri=self.uri(), frontmatter=frontmatter, resources=manifest)


def published(library: Library) -> list[Published]:
    skills = library.select(required=False).skills
    names = Counter(skill.name for skill in skills)
    return [
        Published(skill, skill.name if names[skill.name] == 1 else f"{key_of(skill.folder)[:8]}/{skill.name}")
        for skill in skills
    ]


@lru_cache(maxsize=1)
def _secrets_mark(values: tuple[str, ...]) -> bytes:
    """What is masked depends on the environment's secrets. The hash is slow, since it is stored."""
    secrets = sorted(value for value in values if redact(value) != value)
    return hashlib.pbkdf2_hmac("sha256", ascii(secrets).encode(), b"skillsmith", 200_000) if secrets else b""


def _as_json(spelt: Any, typed: Any) -> Any:
    """Frontmatter as a host reads it: numbers and booleans have their types, but a date stays text."""
    if isinstance(spelt, dict) and isinstance(typed, dict) and len(spelt) == len(typed):
        return dict(zip(spelt, map(_as_json, spelt.values(), typed.values()), strict=True))
    if isinstance(spelt, list) and isinstance(typed, list):
        return list(map(_as_json, spelt, typed))
    return typed if isinstance(typed, int) or (isinstance(typed, float) and math.isfinite(typed)) else spelt
