"""What a name must be before a skill can take it: valid, free, and bound by the lists that it has had."""

from __future__ import annotations

from dataclasses import replace

from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.formats.skill_md import SkillMd
from skillsmith.logs.seal import Seal
from skillsmith.rules import guardrails, spec
from skillsmith.snapshot import Snapshot
from skillsmith.store import plugins
from skillsmith.store.home import SETTINGS
from skillsmith.store.opening import settle
from skillsmith.store.skill import Skill


def require_valid(name: str) -> None:
    if fault := spec.name_fault(name):
        hint = "use lower-case letters, digits and hyphens"
        raise Unusable(Finding("spec/name", f"`{name}` can't be a skill's name: {fault}", hint=hint))


def require_free(skill: Skill) -> None:
    plugins.require_outside(skill)
    settle(skill.home)
    held = {path.name for path in skill.folder.glob("*")} - {".git", ".skillsmith", SETTINGS}
    if held or skill.folder.is_file():
        hint = "pick another name, or govern what is there with `skillsmith adopt {skill}`"
        raise Refused(
            *skill.place([Finding("skill/exists", f"{skill.shown('.')} exists already", hint=hint)])
        )
    if (repository := skill.home.repository) and repository.tracked(skill.prefix):
        message = f"{skill.shown('.')} is deleted, but git still tracks it"
        hint = "bring it back with `skillsmith restore {skill}`, or commit its removal first"
        raise Refused(*skill.place([Finding("skill/exists", message, hint=hint)]))


def earlier_seals(skill: Skill) -> list[Seal]:
    """The seals of every skill that has been in this folder, newest first."""
    return [sealing.seal for sealing in skill.home.seals(skill.home.head).at(skill.prefix)]


def require_its_lists(skill: Skill, files: Snapshot) -> None:
    """Removing, releasing or renaming a skill must not be a way to loosen what its name stands for."""
    if seals := earlier_seals(skill):
        hint = (
            "an earlier skill had this name, and a name keeps its lists: be as strict, or pick another name"
        )
        if loosened := guardrails.loosened(seals, SkillMd.of(files).policy, files.main):
            raise Refused(*skill.place(replace(finding, hint=hint) for finding in loosened))
