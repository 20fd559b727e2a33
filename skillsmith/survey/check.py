"""`check`: spec, drift and the guardrails that need no run. It writes nothing into what it reads."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillsmith.findings import Finding, Unusable
from skillsmith.result import Progress, Result
from skillsmith.store.git.repository import find_root
from skillsmith.store.home import Home
from skillsmith.store.library import Library, Selection
from skillsmith.store.opening import settle
from skillsmith.store.skill import Skill
from skillsmith.survey import growth, library_faults
from skillsmith.survey.cached import Reader, standing
from skillsmith.survey.facts import Facts


@dataclass(kw_only=True)
class Checked(Result):
    checked: int
    """How many skills."""
    root: Path = field(repr=False)
    """The top of the repository, from which a code host counts paths."""


def check(
    library: Library,
    names: Sequence[str] = (),
    *,
    since: str | None = None,
    gate: bool = False,
    progress: Progress = iter,
) -> Checked:
    """Check the named skills and folders, or the library. With `since`, only what is new since then.

    With `gate` as well, edits that have no seal are judged by the gate, which runs cases in the sandbox.
    """
    if gate and since is None:
        hint = "give --since REF too"
        raise Unusable(Finding("usage/options", "--gate judges what is new since a commit", hint=hint))
    selection, gone = library_faults.select_with_gone(library, names)
    settle(*selection.homes)
    if since is not None:
        findings = _since(library, selection, since, whole=not names, gate=gate, progress=progress)
    else:
        found = Reader(selection).each(_examine, progress)
        entries = [entry for _, entry in found]
        findings = [*(finding for own, _ in found for finding in own), *selection.problems]
        findings += library_faults.placed(growth.twins(selection.skills, entries))
        findings += [] if names else growth.overflows(library, selection.skills, entries)
        clashes = library_faults.clashes(library, selection, [entry.governed for entry in entries])
        findings += library_faults.placed({**clashes, **gone})
    findings += settings_faults(() if names else selection.homes)
    roots = (find_root(library.cwd), *(home.root for home in selection.homes if home.repository))
    root = next(filter(None, roots), library.cwd)
    return Checked(checked=len(selection.skills), root=root, findings=findings)


def _examine(skill: Skill, facts: Facts) -> tuple[list[Finding], growth.Entry]:
    return skill.place(facts.faults), growth.Entry.of(facts)


def _since(
    library: Library, selection: Selection, ref: str, *, whole: bool, gate: bool, progress: Progress
) -> list[Finding]:
    """A library may span repositories. Skills in one that lacks `ref` are held to their seals instead."""
    from skillsmith.survey import changes

    homes = selection.homes
    knowing = [home for home in homes if home.repository and home.repository.commit_of(ref)] or homes
    inside = [skill for skill in selection.skills if skill.home in knowing]
    outside = (skill for skill in selection.skills if skill.home not in knowing)
    return [
        *changes.check_since(library, inside, ref, whole=whole, gate=gate, progress=progress),
        *(finding for skill in outside for finding in skill.place(standing(skill).faults)),
    ]


def settings_faults(homes: Iterable[Home]) -> list[Finding]:
    """The faults in each home's settings. They stop every command that writes."""
    faults = []
    for home in homes:
        try:
            home.templates  # noqa: B018 (this reads the settings, and looks for the folder that they name)
        except Unusable as error:
            faults += error.findings
    return faults
