"""Guardrail 5: every change leaves a trace."""

from __future__ import annotations

import posixpath
from itertools import dropwhile

from skillsmith.findings import Finding, some_of
from skillsmith.logs.seal import Seal
from skillsmith.snapshot import Snapshot


class Ungated(Finding):
    """A skill's files are not those of its newest seal."""


def ungated(newest: Seal, sealed: Snapshot | None, now: Snapshot) -> Finding:
    """For files that are known not to match their seal."""
    keep = "keep them with `skillsmith apply {skill} --planned -m TEXT`"
    if sealed is None:
        message = f"the files don't match the seal of {newest.version}, whose own files are not in git"
        return Ungated("guard/trace", message, path=now.main, hint=keep, subject=now.digest)
    changed = now.without_logs().changes_from(sealed)
    message = f"ungated changes since {newest.version}: {some_of(changed)}"
    hint = f"{keep}, or undo them with `skillsmith restore {{skill}}`"
    path = next((path for path in changed if path in now), now.main)
    return Ungated("guard/trace", message, path=path, hint=hint, subject=now.digest)


def escaping_links(before: Snapshot, after: Snapshot) -> list[Finding]:
    """What lies behind a link out of the skill could change with no trace."""
    message = "this link leads out of the skill, where no seal reaches"
    return [
        Finding("guard/trace", message, path=path, hint="copy the file into the skill instead")
        for path in after.changes_from(before)
        if after.modes.get(path) == "link" and _leads_out(path, after.text(path))
    ]


def _leads_out(path: str, target: str) -> bool:
    """A `..` after a name counts as well: if that name is a link, it may lead anywhere."""
    if ".." in dropwhile(lambda part: part in ("", ".", ".."), target.split("/")):
        return True
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return resolved.startswith("/") or resolved.partition("/")[0] == ".."
