"""The difference between two versions of a skill, for a person to approve."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from skillsmith.formats import markdown
from skillsmith.secrets import MASK, redact, replaced
from skillsmith.snapshot import Snapshot

MAX_BYTES = 500_000
"""A larger file is named, not compared: difflib's time grows with the square of the size."""


def diff(before: Snapshot, after: Snapshot) -> str:
    """A unified diff, redacted. Line ends make no difference."""
    return "".join(f"{line}\n" for path in after.changes_from(before) for line in _file(before, after, path))


def _file(before: Snapshot, after: Snapshot, path: str) -> Iterator[str]:
    old, new = (side.read(path) if path in side else b"" for side in (before, after))
    yield f"--- a/{redact(path)}" if path in before else "--- /dev/null"
    yield f"+++ b/{redact(path)}" if path in after else "+++ /dev/null"
    if path in before and path in after and before.modes[path] != after.modes[path]:
        yield f"({before.modes[path]} becomes {after.modes[path]})"
    if b"\0" in old or b"\0" in new or max(len(old), len(new)) > MAX_BYTES:
        yield f"(not shown: {len(old):,} bytes become {len(new):,})"
    else:
        yield from _hunks(old.decode(errors="replace"), new.decode(errors="replace"))


def _hunks(old: str, new: str) -> Iterator[str]:
    """Compares the true lines and shows the masked ones, so a secret that changes still shows as a change.

    Each file is masked whole, since a hunk may hold a part of a key, or a value without its name.
    """
    old_lines, new_lines = _lines(old), _lines(new)
    old_shown, new_shown = (_lines(replaced(text, _line_by_line)) for text in (old, new))
    for hunk in difflib.SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes():
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@"
        for action, old_start, old_end, new_start, new_end in hunk:
            if action == "equal":
                for was, now in zip(range(old_start, old_end), range(new_start, new_end), strict=True):
                    yield f" {old_shown[was] if new_shown[now] == new_lines[now] else new_shown[now]}"
            else:
                yield from (f"-{line}" for line in old_shown[old_start:old_end])
                yield from (f"+{line}" for line in new_shown[new_start:new_end])


def _line_by_line(secret: str) -> str:
    return "".join(MASK + line[len(line.rstrip("\r\n")) :] for line in markdown.lines(secret))


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in markdown.lines(text)]
