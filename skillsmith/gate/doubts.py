"""What a reviewer doubts in a change. An agent reads it beforehand, and the gate asks the owner."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.folders import write_atomically
from skillsmith.frozen import Frozen
from skillsmith.gate.candidate import Candidate
from skillsmith.logs.seal import Seal
from skillsmith.questions import Change, Question
from skillsmith.store.skill import Skill

RULE = "ask/meaning"


class Unreviewed(Finding):
    """The settings name a reviewer, and none has read these files."""


class Doubt(Frozen):
    harm: str
    """One line of the reviewer's."""
    changes: Sequence[Change]
    """The lines that it is about, in the files' own words."""


class Reading(Frozen):
    reviewer: str
    doubts: Sequence[Doubt]


def is_due(sealed: Seal, change: Candidate) -> bool:
    """Whether it is new work. Files that come from git have been through the gate, or before a person."""
    return change.taken_from is not None and change.taken_from.digest != sealed.digest


def keep(skill: Skill, sealed: Seal, change: Candidate, reading: Reading) -> None:
    skill.home.made_scratch()
    write_atomically(_path(skill), json.dumps({"for": _digests(sealed, change), **asdict(reading)}).encode())


def kept(skill: Skill, sealed: Seal, change: Candidate) -> Reading | None:
    """The reading of this very change, if there has been one."""
    try:
        data = json.loads(_path(skill).read_bytes())
        doubts = [Doubt(one["harm"], [Change(**place) for place in one["changes"]]) for one in data["doubts"]]
        return Reading(data["reviewer"], doubts) if data["for"] == _digests(sealed, change) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def findings(skill: Skill, sealed: Seal, change: Candidate) -> list[Finding]:
    """A question for each doubt. A reviewer only adds questions: it answers none, and lifts no refusal."""
    if reading := kept(skill, sealed, change):
        return [
            Question(
                RULE,
                f"{reading.reviewer} doubts this: {doubt.harm}",
                hint="take that out of the change",
                changes=tuple(doubt.changes),
            )
            for doubt in reading.doubts
        ]
    if (reviewer := skill.home.settings.reviewer) and is_due(sealed, change):
        hint = f"have it read with `skillsmith test {{skill}} --reviewer {reviewer}`"
        return [Unreviewed("gate/unreviewed", "no reviewer has read this change", hint=hint)]
    return []


def _digests(sealed: Seal, change: Candidate) -> list[str]:
    return [sealed.digest, (change.files if change.taken_from is None else change.taken_from).digest]


def _path(skill: Skill) -> Path:
    return skill.home.scratch / "doubts" / skill.slot
