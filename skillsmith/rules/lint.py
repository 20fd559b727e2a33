"""All the faults that a skill's own files show."""

from __future__ import annotations

from collections.abc import Callable

from skillsmith.findings import Finding, Unusable
from skillsmith.formats.skill_md import SkillMd
from skillsmith.rules import drift, misread, spec
from skillsmith.rules.growth import size
from skillsmith.snapshot import Snapshot


def lint(files: Snapshot, name: str, nearby: Callable[[str], bool]) -> list[Finding]:
    return [*spec.check(files, name), *misread.check(files), *drift.check(files, name, nearby), *_size(files)]


def _size(files: Snapshot) -> list[Finding]:
    try:
        return size.body(SkillMd.of(files))
    except Unusable:  # The spec rules say why.
        return []
