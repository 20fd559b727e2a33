"""What skillsmith has to say: findings, and the two errors that carry them."""

from __future__ import annotations

import errno
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from skillsmith.kinds import Kind, kind_of

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is wrong or worth knowing, and what to do about it.

    A rule gives `path` relative to the skill's folder and leaves `skill` empty. `Skill.place` fills
    in both, and puts the skill's name for each `{skill}` in the hint.
    """

    rule: str
    message: str
    severity: Severity = "error"
    skill: str | None = None
    path: str | None = None
    line: int | None = None
    hint: str | None = None
    witness: str | None = None
    """A workspace path that shows a guardrail broken."""
    subject: str | None = None
    """The flag, file, key or ID at issue. It identifies the finding when lines and wording move."""
    detail: str | None = None
    """Further lines, such as a failed case's output."""

    @property
    def identity(self) -> tuple[str, str, str]:
        """Equal for one fault seen in two versions of a skill."""
        return self.rule, self.path or "", self.subject or self.message

    def is_(self, kinds: Kind) -> bool:
        """Whether it is of any of these kinds."""
        return bool(kind_of(self.rule)._value_ & kinds._value_)  # `&` on flags takes five times as long.

    def to_json(self) -> dict[str, object]:
        always = ("rule", "severity", "skill", "path", "line", "message", "hint")
        extras = (key for key in ("witness", "subject", "detail") if getattr(self, key) is not None)
        return {key: getattr(self, key) for key in (*always, *extras)}


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def excerpt(text: str, most: int) -> str:
    """Somebody's words as one printable line, cut after `most` characters."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line[:most] + "…" * (len(line) > most)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names for a message, and how many there are besides."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


class SkillsmithError(Exception):
    """An operation stopped, and changed nothing."""

    exit_code: ClassVar[int]

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = list(findings)

    def __str__(self) -> str:
        return "\n".join(finding.message for finding in self.findings)


class Refused(SkillsmithError):
    """The request was understood, and a rule says no."""

    exit_code = 1


class Unusable(SkillsmithError):
    """The request, a file or the machine is not in a state to work with."""

    exit_code = 2


def failure(error: SkillsmithError | OSError) -> SkillsmithError:
    """The error itself or, for an OSError, an Unusable with a finding that describes it."""
    if isinstance(error, SkillsmithError):
        return error
    hints = {
        errno.ENOSPC: "free some space, then run the command again",
        errno.EDQUOT: "free some space, then run the command again",
        errno.EROFS: "work in a copy that can be written to",
        errno.ENOENT: "check the path",
        errno.EISDIR: "name a file, not a folder",
    }
    hint = hints.get(error.errno or 0, "check the path and its permissions, then run the command again")
    path = None if error.filename is None else str(error.filename)
    return Unusable(Finding("file/unusable", error.strerror or str(error), path=path, hint=hint))
