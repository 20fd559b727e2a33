"""Findings as workflow commands, which GitHub Actions shows beside the lines of a pull request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.reports.places import from_root

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def commands(findings: Iterable[Finding], *, cwd: Path, root: Path) -> Iterator[str]:
    """One line for each finding. The message repeats the place, as a job's log shows nothing else."""
    for finding in findings:
        where = {"file": from_root(finding.path, cwd, root), "line": finding.line} if finding.path else {}
        properties = {name: str(value) for name, value in {**where, "title": finding.rule}.items() if value}
        place = ":".join(properties[name] for name in ("file", "line") if name in properties)
        lines = (
            f"{place}: {finding.message}" if place else finding.message,
            finding.detail,
            finding.hint and f"hint: {finding.hint}",
        )
        head = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
        message = "\n".join(filter(None, lines)).translate(_IN_MESSAGE)
        yield f"::{_COMMANDS[finding.severity]} {head}::{message}"
