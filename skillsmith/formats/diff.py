"""The difference between two versions of a skill, for a person to approve."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillsmith.formats import markdown
from skillsmith.secrets import MASK, redact, replaced
from skillsmith.snapshot import Snapshot

MAX_BYTES = 500_000
"""A larger file is named, not compared: difflib's time grows with the square of the size."""


class Line(NamedTuple):
    sign: Literal["-", "+", " ", ""]
    """Empty for a header or a remark."""
    number: int | None
    """In the new file or, if the line goes, in the old one."""
    text: str


def diff(before: Snapshot, after: Snapshot) -> str:
    """A unified diff, redacted. Line ends make no difference."""
    found = (line for path in after.changes_from(before) for line in lines(before, after, path))
    return "".join(f"{line.sign}{line.text}\n" for line in found)


def lines(before: Snapshot, after: Snapshot, path: str, context: int = 3) -> Iterator[Line]:
    """One file's part of the diff."""
    old, new = (side.read(path) if path in side else b"" for side in (before, after))
    yield _remark(f"--- a/{redact(path)}" if path in before else "--- /dev/null")
    yield _remark(f"+++ b/{redact(path)}" if path in after else "+++ /dev/null")
    if path in before and path in after and before.modes[path] != after.modes[path]:
        yield _remark(f"({before.modes[path]} becomes {after.modes[path]})")
    if b"\0" in old or b"\0" in new or max(len(old), len(new)) > MAX_BYTES:
        yield _remark(f"(not shown: {len(old):,} bytes become {len(new):,})")
    else:
        yield from _hunks(old.decode(errors="replace"), new.decode(errors="replace"), context)


def _hunks(old: str, new: str, context: int) -> Iterator[Line]:
    """Compares the true lines and shows the masked ones, so a secret that changes still shows as a change.

    Each file is masked whole, since a hunk may hold a part of a key, or a value without its name.
    """
    old_lines, new_lines = _split(old), _split(new)
    old_shown, new_shown = (_split(replaced(text, _line_by_line)) for text in (old, new))
    for hunk in difflib.SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(context):
        yield _remark(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@")
        for action, old_start, old_end, new_start, new_end in hunk:
            olds, news = range(old_start, old_end), range(new_start, new_end)
            if action == "equal":
                for was, now in zip(olds, news, strict=True):
                    is_masked = new_shown[now] != new_lines[now]
                    yield Line(" ", now + 1, new_shown[now] if is_masked else old_shown[was])
            else:
                yield from (Line("-", was + 1, old_shown[was]) for was in olds)
                yield from (Line("+", now + 1, new_shown[now]) for now in news)


def _remark(text: str) -> Line:
    return Line("", None, text)


def _line_by_line(secret: str) -> str:
    return "".join(MASK + line[len(line.rstrip("\r\n")) :] for line in markdown.lines(secret))


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _split(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in markdown.lines(text)]
