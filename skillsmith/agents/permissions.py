"""What an agent that asks may do: allowed, confirmed by the person, or denied."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from skillsmith.agents.place import Place
from skillsmith.settings import AgentSettings
from skillsmith.snapshot import LEDGER

REFLECTION_SERVER = "skillsmith-run"
"""Not `skillsmith`, which may be the user's own server: an agent keeps only one of a name."""

LOOKING = frozenset({"read", "search", "think"})
WRITING = frozenset({"edit", "move", "delete"})
_REACHING = frozenset({"execute", "fetch", "other"})

_REFLECT = re.compile(rf"(mcp[_.]+)?{REFLECTION_SERVER}[_.:/ ]+reflect")
# A command is destructive if it has a word for each expression of a row.
_DESTRUCTIVE = (
    ("rm", r"-[a-zA-Z]*[rRf][a-zA-Z]*|--r[a-z]*|--force"),
    ("git", "push", r"-[a-z]*[fd][a-z]*|--force.*|--mirror|--delete|--prune|[+:].+"),
    ("git", "reset", "--hard"),
    ("git", "clean", r"-[a-zA-Z]*f[a-zA-Z]*|--force"),
    ("git", "checkout|restore", r"\.|--|-f|--force"),
    ("git", "branch", "-D"),
    ("git", "stash", "clear|drop"),
    ("find", "-delete|rm"),
    ("xargs", "rm"),
    ("rsync", "--delete.*"),
    ("chmod|chown", "-R|--recursive"),
    ("dd", "of=.*"),
    (r"shred|wipefs|mkfs(\..+)?|sudo|shutil\.rmtree",),
    ("(?i)drop|truncate", "(?i)table|database|schema"),
)


@dataclass
class ToolCall:
    """All that an agent has said about one use of a tool."""

    kind: str = "other"
    title: str = ""
    name: str = ""
    status: str = "pending"
    input: dict[str, Any] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    mcp: tuple[str, str] | None = None
    """The server and the tool, where the agent gives them apart from the title."""
    permitted: bool | None = None
    """None if the agent never asked."""

    @property
    def command(self) -> str:
        """The command line, or nothing for a tool of another sort. Some agents give only a title."""
        given = self.input.get("command") or self.input.get("cmd")
        if given:
            return " ".join(map(str, given)) if isinstance(given, list) else str(given)
        return self.title if self.kind in ("execute", "other") else ""

    @property
    def is_reflection(self) -> bool:
        if self.mcp:
            return self.mcp == (REFLECTION_SERVER, "reflect")
        return self.kind == "other" and any(map(_REFLECT.fullmatch, (self.name, self.title)))

    def __str__(self) -> str:
        return "reflect" if self.is_reflection else f"{self.kind}: {self.command or self.title}"


@dataclass(frozen=True)
class Decision:
    answer: Literal["allow", "confirm", "deny"]
    why: str = ""


@dataclass(frozen=True)
class Permissions:
    allow: frozenset[str]
    confirm: frozenset[str]
    place: Place
    denial: str = "it is in neither `allow` nor `confirm`"

    @classmethod
    def of(cls, settings: AgentSettings, place: Place) -> Permissions:
        """With no list given, an agent may look; and in a sandbox, it may write what is its to write."""
        if settings.allow is None and settings.confirm is None:
            free = LOOKING | WRITING if place.writable else LOOKING
            given = cls(free, (WRITING | _REACHING) - free, place)
        else:
            given = cls(frozenset(settings.allow or ()), frozenset(settings.confirm or ()), place)
        is_read_only = place.writable is not None and not place.writable
        return given.read_only() if is_read_only else given

    def read_only(self) -> Permissions:
        denial = "only reading is allowed here"
        return replace(self, allow=self.allow & LOOKING, confirm=self.confirm & LOOKING, denial=denial)

    def decide(self, call: ToolCall) -> Decision:
        if call.is_reflection and self.place.servers:
            return Decision("allow")
        if call.kind not in self.allow | self.confirm:
            return Decision("deny", self.denial)
        written = self._resolved(call.paths) if call.kind in WRITING else []
        if any(map(self._is_of_skill, written)):
            return Decision("deny", "a skill changes only through the gate")
        if is_destructive(call.command):
            return Decision("confirm", "it is destructive")
        if any(not path.is_relative_to(self.place.cwd) for path in written):
            return Decision("confirm", "it is outside the workspace")
        return Decision("confirm") if call.kind in self.confirm else Decision("allow")

    def _resolved(self, paths: Iterable[str]) -> list[Path]:
        return [Path(os.path.realpath(self.place.cwd / path.replace("\0", ""))) for path in paths]

    def _is_of_skill(self, path: Path) -> bool:
        live = self.place.skill.folder
        granted = any(path.is_relative_to(folder) for folder in self.place.writable or ())
        return path.is_relative_to(live) and path != live / LEDGER and not granted


def is_destructive(command: str) -> bool:
    """It errs towards yes, which costs a question. It can't see into a script that the command starts."""
    for part in re.split(r"[;&|\n]", command.replace("\\\n", " ")):
        words = set(re.findall(r"[^\s'\"`()\\]+", part))
        words |= {word.rpartition("/")[2] for word in words if "bin/" in word}
        for row in _DESTRUCTIVE:
            if all(any(re.fullmatch(wanted, word[:200]) for word in words) for wanted in row):
                return True
    return False
