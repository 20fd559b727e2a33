"""What a scan finds."""

from __future__ import annotations

from dataclasses import dataclass

MASK = "[redacted]"


@dataclass(frozen=True)
class Secret:
    start: int
    end: int
    kind: str
    """A few words for a message, such as "a GitHub token"."""
    certain: bool = False
    """Whether it can hardly be anything else. Only its owner can tell about the others."""
