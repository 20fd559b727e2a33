"""`size/*`, `library/twin` and `library/unused`: what goes wrong as skills and libraries grow.

These are advice. They are warnings on a governed skill, and notes on one that is only being checked.
"""

from __future__ import annotations

from skillsmith.findings import Severity


def severity(governed: bool) -> Severity:
    return "warning" if governed else "note"
