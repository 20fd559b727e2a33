"""What each run left behind for its reflection: its output, redacted and capped."""

from __future__ import annotations

import json
import time
from dataclasses import asdict, field
from pathlib import Path
from typing import Any

from skillsmith.folders import keep_newest, write_atomically
from skillsmith.frozen import Frozen
from skillsmith.secrets import each_text
from skillsmith.store.skill import Skill

KEPT = 12


class Evidence(Frozen):
    command: str
    workspace: str
    stdout: str = ""
    stderr: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    """Whatever else the runner knows, such as an agent's tools and tokens."""


def save(skill: Skill, run_id: str, evidence: Evidence) -> Path:
    skill.home.made_scratch()
    folder = folder_of(skill)
    newest = max((int(path.name.partition("-")[0]) for path in folder.glob("[0-9]*-*.json")), default=0)
    path = folder / f"{max(newest + 1, int(time.time())):012d}-{run_id}.json"
    write_atomically(path, json.dumps(each_text(asdict(evidence)), indent=1).encode(), durable=False)
    keep_newest(folder, KEPT)
    return path


def load(skill: Skill, run_id: str) -> Evidence | None:
    for path in folder_of(skill).glob("[0-9]*-*.json"):
        if path.stem.partition("-")[2] == run_id:
            try:
                return Evidence(**json.loads(path.read_bytes()))
            except (ValueError, TypeError):
                return None
    return None


def folder_of(skill: Skill) -> Path:
    return skill.home.scratch / "runs" / skill.slot
