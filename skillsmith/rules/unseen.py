"""Faults that keep other checks from running. What those found before is then unseen, not mended."""

from __future__ import annotations

from collections.abc import Iterable

from skillsmith.findings import Finding, errors

_EVERYTHING = ("",)
_HIDES = {
    "file/": _EVERYTHING,
    "git/": _EVERYTHING,
    "changelog/unreadable": ("ledger/", "guard/", "cases/"),
    "ledger/too-large": ("ledger/", "guard/", "cases/"),
    "ledger/unreadable": ("ledger/",),
    "guard/history": ("ledger/",),
    "spec/file": ("spec/", "drift/", "policy/", "guard/", "size/"),
    "spec/frontmatter": ("spec/", "drift/", "size/"),
    "policy/": ("policy/", "guard/"),
}
"""For each prefix of an error's ID, the prefixes of the findings that it may hide."""


def unseen(earlier: Iterable[Finding], now: Iterable[Finding]) -> list[Finding]:
    """Those of one skill's earlier findings that its faults may be hiding. No rule hides its own."""
    blind = {
        (fault.rule, hidden)
        for fault in errors(now)
        for start, hidden in _HIDES.items()
        if fault.rule.startswith(start)
    }
    return [old for old in earlier if any(old.rule != by and old.rule.startswith(what) for by, what in blind)]
