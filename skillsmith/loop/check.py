"""`check`: spec, drift and the guardrails that need no run. It writes nothing into what it reads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Finding, Unusable
from skillsmith.loop.readings import read
from skillsmith.loop.result import Progress, Result
from skillsmith.loop.spread import spread
from skillsmith.store import transaction
from skillsmith.store.git import find_root
from skillsmith.store.home import SETTINGS, Home
from skillsmith.store.library import Library


@dataclass(kw_only=True)
class Checked(Result):
    checked: int
    """How many skills."""
    root: Path = field(repr=False)
    """The top of the repository, from which a code host counts paths."""


def check(
    library: Library, names: Sequence[str] = (), *, since: str | None = None, progress: Progress = iter
) -> Checked:
    """Check the named skills and folders, or the library. With `since`, only what is new since then."""
    selection = library.select(names)
    transaction.settle(*selection.homes)
    if since is not None:
        from skillsmith.loop import ranges

        findings = ranges.check_since(library, selection.skills, since, whole=not names, progress=progress)
    else:
        found = spread(lambda skill: skill.place(read(skill).faults), selection.skills, progress)
        findings = [*(finding for own in found for finding in own), *selection.problems]
    findings += settings_faults(() if names else selection.homes)
    roots = (find_root(library.cwd), *(home.root for home in selection.homes if home.repository))
    root = next(filter(None, roots), library.cwd)
    return Checked(checked=len(selection.skills), root=root, findings=findings)


def settings_faults(homes: Iterable[Home]) -> list[Finding]:
    """A typo there stops every command that writes, so it is a fault of the library."""
    faults = []
    for home in (home for home in homes if (home.root / SETTINGS).exists()):
        try:
            home.settings  # noqa: B018 (reading them is the check)
        except Unusable as error:
            faults += error.findings
    return faults
