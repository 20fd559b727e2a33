"""The questions about an edit of scripts. They need no run, so they cover code that no run reaches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from skillsmith.questions import Change, Question
from skillsmith.rules.drift.scripts import Script
from skillsmith.rules.scripts import languages, mentions
from skillsmith.secrets import redact
from skillsmith.snapshot import Snapshot

if TYPE_CHECKING:
    from skillsmith.rules.scripts.edits.edit import Concern
    from skillsmith.rules.scripts.reading.statement import Statement

MAX_SHOWN = 8
MAX_CHARACTERS = 200
_HINTS = {
    "ask/safeguard": "put the check back as it was",
    "ask/power": "take that out of the script",
    "ask/behaviour": "put it back, or add a case that shows the new result: "
    "`skillsmith test {skill} --record CASE --files DIR -- ARGS`",
}


def questions(before: Snapshot, after: Snapshot, *, is_meant: bool) -> Iterator[Question]:
    """At most one for each rule. `is_meant` says that other results are intended, as by a new test."""
    paths = [path for path in after.changes_from(before) if _is_edited(before, after, path)]
    if not paths:
        return
    from skillsmith.rules.scripts.edits import powers, results, weakening
    from skillsmith.rules.scripts.edits.edit import Edit
    from skillsmith.rules.scripts.edits.losses import Losses

    edit = Edit(before, after, paths)
    losses = Losses(edit).found()
    weakened = list(weakening.found(edit, losses))
    yield from _question("ask/safeguard", weakened)
    yield from _question("ask/power", powers.gained(edit))
    if edit.is_small and not (weakened or is_meant):
        yield from _question("ask/behaviour", results.altered(edit, losses))


def _is_edited(before: Snapshot, after: Snapshot, path: str) -> bool:
    """Whether the skill's own code changed there, in more than comments and blank lines."""
    if not mentions.is_own_script(after, path) or "node_modules/" in path:
        return False
    return path not in before or _code(before, path) != _code(after, path)


def _code(files: Snapshot, path: str) -> list[str]:
    """The lines without comments. What follows code and holds a quote may be in a string, and stays."""
    marker = "//" if languages.language(files, path) in ("node", "typescript") else "#"
    found = []
    for line in Script(files, path).source.splitlines():
        code, is_marked, comment = f" {line}".partition(f" {marker}")
        is_comment = is_marked and not (code.strip() and re.search("[\"'`]", comment))
        found.append((code if is_comment else f" {line}").rstrip())
    return list(filter(None, found))


def _question(rule: str, concerns: Iterable[Concern]) -> Iterator[Question]:
    """One for all the concerns, worded after the first. Those that are not shown count towards its key."""
    if not (concerns := list(concerns)):
        return
    places = dict.fromkeys((one.old, one.new) for one in concerns)
    whole = "\n".join(one.text for one in dict.fromkeys(one for place in places for one in place) if one)
    changes = tuple(
        Change(one.path, new.line if new else None, *_shown(old, new), unshown=whole)
        for old, new in islice(places, MAX_SHOWN)
        if (one := new or old)
    )
    yield Question(rule, f"this {concerns[0].what}", hint=_HINTS[rule], changes=changes)


def _shown(old: Statement | None, new: Statement | None) -> tuple[str, str]:
    """Long statements are shown from a little before where they first differ."""
    was, now = (redact(_text(one)) if one else "" for one in (old, new))
    same = next(
        (at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), min(len(was), len(now))
    )
    start = same - MAX_CHARACTERS // 4 if same > MAX_CHARACTERS * 3 // 4 and was != now else 0
    lead, shown = "..." * bool(start), slice(start, start + MAX_CHARACTERS)
    return lead + was[shown], lead + now[shown]


def _text(statement: Statement) -> str:
    """For a branch, also the last thing that it does."""
    is_branch = statement.form in ("if", "catch") and statement.body and statement.tokens
    return f"{statement.text} ... {statement.body[-1].text}" if is_branch else statement.text
