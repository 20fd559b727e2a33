"""`drift/*`: does a skill's text still match its files? Nothing is run, and doubtful cases are let pass."""

from __future__ import annotations

from collections.abc import Callable

from skillsmith.findings import Finding
from skillsmith.rules.drift import defaults, flags, missing
from skillsmith.rules.drift.bundle import Bundle
from skillsmith.rules.drift.new_options import undocumented
from skillsmith.snapshot import Snapshot

__all__ = ["check", "undocumented"]

_CHECKS = (missing.check, flags.check, defaults.check)


def check(files: Snapshot, folder_name: str, nearby: Callable[[str], bool]) -> list[Finding]:
    """Drift in SKILL.md and the Markdown that it cites, each fault once for each document.

    `nearby` says whether a relative path exists from the skill's folder or one above it in the repository.
    """
    bundle = Bundle(files, folder_name, nearby)
    found = [
        finding for page in bundle.pages() for check_page in _CHECKS for finding in check_page(bundle, *page)
    ]
    faults: dict[tuple[str | None, str], Finding] = {}
    for finding in sorted(found, key=lambda finding: (finding.severity != "error", finding.line)):
        faults.setdefault((finding.path, finding.message), finding)
    return sorted(faults.values(), key=lambda fault: (fault.path != files.main, fault.path, fault.line))
