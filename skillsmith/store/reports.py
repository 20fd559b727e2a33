"""The newest audit reports, which the next audit is compared with."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillsmith.findings import Finding
from skillsmith.store.folders import keep_newest, write_atomically
from skillsmith.store.home import Home
from skillsmith.store.skill import Skill

KEPT = 12


@dataclass(frozen=True)
class Report:
    home: Home
    date: datetime.date
    skills: dict[str, list[dict[str, Any]]]
    """Findings as the rules gave them, by the skill's path from the home's root."""

    def findings_of(self, skill: Skill) -> list[Finding]:
        return [Finding(**finding) for finding in self.skills.get(_key(self.home, skill), ())]


def newest(home: Home) -> Report | None:
    for path in sorted((home.scratch / "audits").glob("[0-9]*.json"), reverse=True):
        try:
            data = json.loads(path.read_bytes())
            return Report(home, datetime.date.fromisoformat(data["date"]), dict(data["skills"]))
        except (OSError, ValueError, KeyError, TypeError):
            continue
    return None


def save(
    home: Home, date: datetime.date, found: Mapping[Skill, Sequence[Finding]], carried: Report | None
) -> None:
    """Skills that were not audited this time keep their findings of the last."""
    skills = {
        key: old for key, old in (carried.skills if carried else {}).items() if (home.root / key).is_dir()
    }
    skills |= {_key(home, skill): [finding.to_json() for finding in own] for skill, own in found.items()}
    folder = home.made_scratch() / "audits"
    number = max((int(path.name.partition("-")[0]) for path in folder.glob("[0-9]*-*.json")), default=0) + 1
    text = json.dumps({"date": date.isoformat(), "skills": skills})
    write_atomically(folder / f"{number:06d}-{date}.json", text.encode(), durable=False)
    keep_newest(folder, KEPT)


def _key(home: Home, skill: Skill) -> str:
    return skill.prefix if skill.home.root == home.root else os.fspath(skill.folder)
