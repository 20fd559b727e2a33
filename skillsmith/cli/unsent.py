"""Answers that were refused or interrupted, kept so that nobody has to type them again."""

from __future__ import annotations

from skillsmith.findings import Finding
from skillsmith.folders import key_of, state_folder, write_atomically
from skillsmith.secrets import masking_report, redact
from skillsmith.store.skill import Skill


class Unsent:
    def __init__(self, skill: Skill, name: str) -> None:
        self.path = state_folder() / "answers" / key_of(skill.folder) / name

    def save(self, text: str) -> list[Finding]:
        """Returns a warning if something had to be masked."""
        write_atomically(self.path, redact(text).encode(), durable=False)
        return masking_report("the copy of your answers", text)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
