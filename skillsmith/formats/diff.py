"""The difference between two versions of a skill, for a person to approve."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from skillsmith.formats import markdown
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot

MAX_BYTES = 500_000
"""A larger file is named, not compared: difflib's time grows with the square of the size."""


def diff(before: Snapshot, after: Snapshot) -> str:
    """A unified diff, redacted. Line ends make no difference."""
    return redact(
        "".join(f"{line}\n" for path in after.changes_from(before) for line in _file(before, after, path))
    )


def _file(before: Snapshot, after: Snapshot, path: str) -> Iterator[str]:
    old, new = (side.read(path) if path in side else b"" for side in (before, after))
    yield f"--- a/{path}" if path in before else "--- /dev/null"
    yield f"+++ b/{path}" if path in after else "+++ /dev/null"
    if path in before and path in after and before.modes[path] != after.modes[path]:
        yield f"({before.modes[path]} becomes {after.modes[path]})"
    if b"\0" in old or b"\0" in new or max(len(old), len(new)) > MAX_BYTES:
        yield f"(not shown: {len(old):,} bytes become {len(new):,})"
    else:
        yield from list(difflib.unified_diff(_lines(old), _lines(new), lineterm=""))[2:]


def _lines(data: bytes) -> list[str]:
    return [line.rstrip("\r\n") for line in markdown.lines(data.decode(errors="replace"))]
