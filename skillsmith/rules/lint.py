"""All the faults that a skill's own files show."""

from __future__ import annotations

from collections.abc import Callable

from skillsmith.findings import Finding
from skillsmith.rules import drift, misread, spec
from skillsmith.snapshot import Snapshot


def lint(files: Snapshot, name: str, nearby: Callable[[str], bool]) -> list[Finding]:
    return [*spec.check(files, name), *misread.check(files), *drift.check(files, name, nearby)]
