"""Text for a model, within what the hosts pass on whole."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from skillsmith.findings import Finding, SkillsmithError, failure
from skillsmith.secrets import redact

if TYPE_CHECKING:
    from skillsmith.store.library import Library
    from skillsmith.store.skill import Skill

MAX_BYTES = 9_500
"""Claude Code cuts a hook's text at 10,000 characters, and Codex at about 10,000 bytes."""
MAX_LINE_BYTES = 700


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def clipped(text: str, room: int = MAX_BYTES) -> str:
    if size(text) <= room:
        return text
    return text.encode(errors="replace")[: max(room - 3, 0)].decode(errors="ignore") + "…"


def bullets(items: Iterable[str], room: int, where: str) -> str:
    """Each item on one line, redacted, for as long as there is room; then `where` the others are."""
    items, lines = list(items), []
    room -= size(where) + 30
    for item in items:
        line = f"- {clipped(' '.join(redact(item).split()), MAX_LINE_BYTES)}"
        if (room := room - size(line) - 1) < 0:
            break
        lines.append(line)
    if left := len(items) - len(lines):
        lines.append(f"- and {left:,} more: {where}")
    return "\n".join(lines)


def sentence(finding: Finding) -> str:
    return f"{finding.message} ({finding.hint})" if finding.hint else finding.message


def fault(error: Exception) -> str:
    """For the person, when a hook could not do its work."""
    if isinstance(error, SkillsmithError | OSError):
        first = failure(error).findings[0]
        cause = f"{first.path}: {sentence(first)}" if first.path else sentence(first)
    elif isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
        cause = f"the event is not JSON: {error}"
    else:
        cause = repr(error)
    return clipped(redact(f"skillsmith's hook stood aside: {cause}"), MAX_LINE_BYTES)


def as_typed(library: Library, folder: str) -> tuple[Skill, str]:
    """The skill in a folder, and what finds it from the library: its name if that will do, else its path."""
    try:
        if (skill := library.find(Path(folder).name)).folder == Path(folder):
            return skill, skill.name
    except SkillsmithError:
        pass
    return library.find(folder), folder
