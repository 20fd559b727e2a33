"""What a scan finds."""

from __future__ import annotations

from skillsmith.frozen import Frozen

MASK = "[redacted]"


class Secret(Frozen):
    start: int
    end: int
    kind: str
    """A few words for a message, such as "a GitHub token"."""
    certain: bool = False
    """Whether it can hardly be anything else. Only its owner can tell about the others."""
