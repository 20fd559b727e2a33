"""The newest audit reports, which the next audit is compared with."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from skillsmith.findings import Finding
from skillsmith.folders import keep_newest, write_atomically
from skillsmith.frozen import Frozen
from skillsmith.secrets import redact
from skillsmith.store.home import Home

KEPT = 12
_DIGITS = 6


class Report(Frozen):
    date: datetime.date
    findings: Mapping[Path, Sequence[Finding]]
    """As the rules gave them, by the skill's folder or by the link or folder that was no skill."""


def newest(home: Home) -> Report | None:
    """A damaged report is passed over for the one before it."""
    for path in reversed(_stored(home)):
        try:
            data = json.loads(path.read_bytes())
            findings = {home.root / key: [Finding(**f) for f in own] for key, own in data["findings"].items()}
            return Report(datetime.date.fromisoformat(data["date"]), findings)
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            continue
    return None


def save(home: Home, report: Report) -> None:
    """Paths are kept from the home's root, so that a library can be moved with its reports."""
    findings = {
        str(path).removeprefix(f"{home.root}/") if path != home.root else ".": [f.to_json() for f in own]
        for path, own in report.findings.items()
        if own
    }
    text = json.dumps({"date": report.date.isoformat(), "findings": findings})
    number = max((int(path.name[:_DIGITS]) for path in _stored(home)), default=0) + 1
    folder = home.made_scratch() / "audits"
    write_atomically(folder / f"{number:0{_DIGITS}}-{report.date}.json", text.encode(), durable=False)
    keep_newest(folder, KEPT)


def storable(found: Mapping[Path, Sequence[Finding]], last: Report | None) -> dict[Path, list[Finding]]:
    """What a report keeps of findings. They quote skills and ledgers, where a secret may have been typed."""
    stored = (finding for own in (last.findings.values() if last else ()) for finding in own)
    searched = {text for finding in stored for text in (finding.message, finding.subject)}
    environ = dict(os.environ)

    @cache
    def masked(text: str) -> str:
        return text if text in searched else redact(text, environ)

    def kept(f: Finding) -> Finding:
        subject = f.subject and masked(f.subject)
        return Finding(
            f.rule, masked(f.message), f.severity, f.skill, f.path, f.line, None, f.witness, subject
        )

    return {path: list(map(kept, own)) for path, own in found.items()}


def _stored(home: Home) -> list[Path]:
    return sorted((home.scratch / "audits").glob(f"{'[0-9]' * _DIGITS}-*.json"))
