"""The parts of a skill that don't merge as prose: the frontmatter, and what governing it has added.

The section, the policy, the version and the cases never conflict. Where both sides changed one, ours stays.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from skillsmith.findings import Unusable
from skillsmith.formats import cases
from skillsmith.formats.case_text import excerpt
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.rules.merge.conflicts import OURS, THEIRS
from skillsmith.rules.merge.lines import Text, conflict, merge_lines
from skillsmith.rules.merge.words import merge_words
from skillsmith.rules.revision import version_key
from skillsmith.snapshot import CASES, Snapshot

T = TypeVar("T")
Overruled = Callable[[str], None]
"""A callback for each part in which a change of the author's gave way to ours."""

_POLICY = "<!-- skillsmith: the policy block -->"
_KEY = re.compile(r"""["']?([^\s#:"'-][^:"']*)["']?\s*:""")


def pick(base: T, ours: T, theirs: T) -> T:
    """The side that changed. Ours, if both did."""
    return theirs if ours == base else ours


class Parts(Frozen):
    """A SKILL.md taken apart."""

    head: list[str]
    body: list[str]
    """Without the section, and with one line that stands for the policy."""
    section: str | None
    policy: str | None
    lines: list[str]
    """The whole file."""

    @classmethod
    def of(cls, text: Text, version: str | None) -> Parts:
        skill_md = SkillMd("".join(f"{line}\n" for line in text.lines))
        skill_md = skill_md.with_version(version) if version else skill_md
        whole, section, policy = skill_md.text, skill_md.section, skill_md.policy_block
        if policy:
            whole = whole.replace(policy, f"{_POLICY}\n", 1)
        if section:
            section = section.replace(policy, f"{_POLICY}\n", 1) if policy else section
            whole = whole.replace(section, "", 1)
        lines = whole.rstrip().split("\n")
        size = skill_md.head_lines
        return cls(
            lines[:size],
            lines[size:],
            section and section.rstrip() + "\n",
            policy,
            Text.parse(skill_md.text).lines,
        )


class MainFile:
    """The three versions of SKILL.md. Their bodies merge with the rest of the prose."""

    def __init__(self, base: Text, ours: Text, theirs: Text) -> None:
        versions = (SkillMd("\n".join([*side.lines, ""])).version for side in (ours, theirs))
        version = max(filter(None, versions), key=version_key, default=None)
        self.base, self.ours, self.theirs = (Parts.of(side, version) for side in (base, ours, theirs))

    def bodies(self) -> list[list[str]]:
        """Where the author has no policy, ours is an addition like any other."""
        base = [line for line in self.base.body if line != _POLICY or self.theirs.policy]
        return [base, self.ours.body, self.theirs.body]

    def assembled(self, body: list[str], overruled: Overruled) -> list[str]:
        base, ours, theirs = self.base, self.ours, self.theirs
        section = _ours_if_both(base.section, ours.section, theirs.section, "the section", overruled)
        policy = _ours_if_both(base.policy, ours.policy, theirs.policy, "the policy", overruled)
        head = _frontmatter(base.head, ours.head, theirs.head)
        text = "\n".join([*head, *_outside_conflicts(body)]).rstrip()
        if (text, section, policy) == ("\n".join([*ours.head, *ours.body]), ours.section, ours.policy):
            return ours.lines
        skill_md = SkillMd(f"{text}\n")
        if policy and _POLICY not in f"{skill_md.text}{section}":
            skill_md = skill_md.with_appended(_POLICY)
        text = (skill_md.with_appended(section) if section else skill_md).text
        return without_policy(Text.parse(text.replace(f"{_POLICY}\n", policy or "", 1)).lines)


def without_policy(lines: list[str]) -> list[str]:
    """The policy stays in SKILL.md, also where the paragraph above it has moved to another file."""
    pairs = zip(lines, [*lines[1:], ""], strict=False)
    return [line for line, below in pairs if line != _POLICY and (line or below != _POLICY)]


def merge_cases(base: Snapshot, ours: Snapshot, theirs: Snapshot, overruled: Overruled) -> str:
    """tests/cases.yaml where both sides changed it: case by case, by name."""
    try:
        old, mine, new = (
            {case.name: excerpt(text, [case.name]) for case in cases.parse(text)}
            for text in (side.text(CASES) for side in (base, ours, theirs))
        )
    except Unusable:
        overruled("the cases")
        return ours.text(CASES)
    merged = {}
    for name in {**mine, **new}:
        if mine.get(name) != old.get(name) != new.get(name) != mine.get(name):
            overruled(f"the case `{name}`")
        merged[name] = pick(old.get(name), mine.get(name), new.get(name))
    return ours.text(CASES) if merged == mine else "".join(filter(None, merged.values()))


def needed_by_cases(files: Snapshot) -> set[str]:
    """The cases, their fixtures, and the files under tests/ that they name."""
    try:
        fixtures = {path for case in cases.of(files) for path in case.fixture_files(files).values()}
        text = files.text(CASES)
    except Unusable:
        return {CASES}
    return {CASES, *fixtures, *(p for p in files if p.startswith("tests/") and p.rpartition("/")[2] in text)}


def _ours_if_both(
    base: str | None, ours: str | None, theirs: str | None, what: str, overruled: Overruled
) -> str | None:
    if theirs is None or theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    merged = merge_lines(*((side or "").split("\n") for side in (base, ours, theirs)))
    if OURS not in merged:
        return "\n".join(merged)
    overruled(what)
    return ours


def _outside_conflicts(body: list[str]) -> list[str]:
    """Without the policy's line where it stands between markers."""
    kept, inside = [], False
    for line in body:
        inside = line == OURS or (inside and line != THEIRS)
        kept += [] if inside and line == _POLICY else [line]
    return kept


def _frontmatter(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """Key by key, in the author's order."""
    if ours == base or theirs == base or not (ours and theirs):
        return pick(base, ours, theirs) or theirs
    old, mine, new = (_entries(side[1:-1]) for side in (base, ours, theirs))
    merged = (_entry(old.get(key, []), mine.get(key, []), new.get(key, [])) for key in {**new, **mine})
    return [theirs[0], *(line for entry in merged for line in entry), theirs[-1]]


def _entries(lines: list[str]) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {"": []}
    key = ""
    for line in lines:
        key = found[1] if (found := _KEY.match(line)) else key
        entries.setdefault(key, []).append(line)
    return entries


def _entry(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    if base in (ours, theirs) or ours == theirs:
        return pick(base, ours, theirs)
    if base and ours and theirs:
        for merged in (merge_lines(base, ours, theirs), merge_words(base, ours, theirs)):
            if merged and OURS not in merged and SkillMd("\n".join(["---", *merged, "---"])).fields:
                return merged
    return conflict(ours, theirs)
