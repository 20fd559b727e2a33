"""A hook's text, for the model or the person, within what the hosts pass on whole."""

from __future__ import annotations

MAX_BYTES = 9_500
"""Claude Code cuts a hook's text at 10,000 characters, and Codex at about 10,000 bytes."""
MAX_LINE_BYTES = 1_600
"""Enough for the longest rule, in Chinese too."""


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def clipped(text: str, room: int = MAX_BYTES) -> str:
    if size(text) <= room:
        return text
    return text.encode(errors="replace")[: max(room - 3, 0)].decode(errors="ignore") + "…"


def bullets(items: list[str], room: int, where: str) -> str:
    """Each item on one line, for as long as there is room; then `where` the others are."""
    lines: list[str] = []
    room -= size(where) + 30
    for item in items:
        line = f"- {clipped(' '.join(item.split()), MAX_LINE_BYTES)}"
        if (room := room - size(line) - 1) < 0:
            break
        lines.append(line)
    if left := len(items) - len(lines):
        lines.append(f"- and {left:,} more: {where}")
    return "\n".join(lines)


def fault(error: Exception) -> str:
    """For the person, when a hook could not do its work."""
    import json

    from skillsmith.findings import SkillsmithError, failure
    from skillsmith.secrets import redact

    if isinstance(error, SkillsmithError | OSError):
        first = failure(error).findings[0]
        cause = f"{first.path}: " * bool(first.path) + first.message + f" ({first.hint})" * bool(first.hint)
    elif isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
        cause = f"the event is not JSON: {error}"
    else:
        cause = repr(error)
    return clipped(redact(f"skillsmith's hook stood aside: {cause}"), MAX_LINE_BYTES)
