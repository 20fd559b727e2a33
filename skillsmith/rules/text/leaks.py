"""Secrets on their way into git, which never forgets. A diff masks them, so nobody would see them go."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from skillsmith.findings import Finding
from skillsmith.questions import Change, Question
from skillsmith.secrets import MASK, redact, scan
from skillsmith.snapshot import Snapshot

CONTEXT = 60
"""How many characters of its line are shown on each side of a masked value."""

_REMEDY = "read it from the environment or from a file that git ignores; in an example, put xxxx in its place"
_END_OF_C_STRING = re.compile(rb"\0(?<=[ -~]{4}\0)")


class _Found(NamedTuple):
    value: str
    kind: str
    certain: bool
    line: int
    words: str
    """Its surroundings, with the value masked."""


def secrets_added(files: Snapshot, *held: Snapshot) -> Iterator[Finding]:
    """A refusal for each file with a sure secret, and a question for each doubtful one.

    `held` is what git has already. A secret that is in there may stay, or move to another file.
    """

    @cache
    def held_in(path: str) -> set[str]:
        return {found.value for old in held if path in old for found in _in_file(old, path)}

    @cache
    def held_anywhere() -> set[str]:
        return {value for old in held for path in old for value in held_in(path)}

    for path in files:
        if any(path in old and old.read(path) == files.read(path) for old in held):
            continue
        new_here = (found for found in _in_file(files, path) if found.value not in held_in(path))
        fresh = [found for found in new_here if found.value not in held_anywhere()]
        if not fresh:
            continue
        shown = redact(path)
        if sure := next((found for found in fresh if found.certain), None):
            message = f"this adds {sure.kind}, which git would keep for good"
            yield Finding("gate/secret", message, path=shown, line=sure.line or None, hint=_REMEDY)
        if changes := tuple(_change(shown, found) for found in fresh if not found.certain):
            message = "this adds what may be a secret, and git would keep it for good"
            yield Question("ask/secret", message, hint=_REMEDY, changes=changes)


def _change(path: str, found: _Found) -> Change:
    digest = hashlib.sha256(ascii(found.value).encode()).hexdigest()
    return Change(path, found.line or None, new=found.words, unshown=digest)


def _in_file(files: Snapshot, path: str) -> Iterator[_Found]:
    """Any file is read as text. Without its zero bytes, the ASCII in UTF-16 reads like any other."""
    data = _END_OF_C_STRING.sub(b" ", files.read(path)).replace(b"\0", b"")
    yield from _in_text(path, line=0)
    yield from _in_text(data.decode(errors="replace"), line=1)


def _in_text(text: str, line: int) -> Iterator[_Found]:
    """`line` is the number of the text's first line."""
    secrets = list(scan(text))
    ends = [0, *(secret.end for secret in secrets)]
    starts = [*(secret.start for secret in secrets), len(text)]
    for index, secret in enumerate(secrets):
        line += text.count("\n", starts[index - 1] if index else 0, secret.start)
        lead = text[max(ends[index], secret.start - CONTEXT) : secret.start].rpartition("\n")[2]
        tail = text[secret.end : min(starts[index + 1], secret.end + CONTEXT)].partition("\n")[0]
        words = f"{lead}{MASK}{tail}".strip()
        yield _Found(text[secret.start : secret.end], secret.kind, secret.certain, line, words)
