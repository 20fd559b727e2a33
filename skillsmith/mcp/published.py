"""A skill as clients get it: under a URI, with a manifest of its files."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from typing import Any
from urllib.parse import quote

from mcp.extensions.skills import types as extension

from skillsmith.folders import key_of
from skillsmith.formats.skill_md import SkillMd
from skillsmith.snapshot import decode
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey.served import MAIN, Served


class Published(Served):
    def __init__(self, skill: Skill, key: str) -> None:
        super().__init__(skill)
        self.key = key
        """Its part of a URI: its name, with a segment in front where two skills share that."""

    def uri(self, path: str = MAIN) -> str:
        return f"skill://{quote(f'{self.key}/{path}', errors='surrogateescape')}"

    def entry(self) -> extension.Skill:
        """Raises ValueError for a skill that the Skills extension has no room for."""
        entry = self.cached(self.key, lambda: self._entry().model_dump(by_alias=True, exclude_unset=True))
        return extension.Skill.model_validate(entry)

    def _entry(self) -> extension.Skill:
        contents = {path: data for path in self.paths if (data := self.read(path)) is not None}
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


def _as_json(spelt: Any, typed: Any) -> Any:
    """Frontmatter as a host reads it: numbers and booleans have their types, but a date stays text."""
    if isinstance(spelt, dict) and isinstance(typed, dict) and len(spelt) == len(typed):
        return dict(zip(spelt, map(_as_json, spelt.values(), typed.values()), strict=True))
    if isinstance(spelt, list) and isinstance(typed, list):
        return list(map(_as_json, spelt, typed))
    return typed if isinstance(typed, int) or (isinstance(typed, float) and math.isfinite(typed)) else spelt
