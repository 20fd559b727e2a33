"""What `evolve` proposes for a draft of its own, kept for the person who comes to apply it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import field
from pathlib import Path
from typing import Any, Literal

from skillsmith.folders import write_atomically
from skillsmith.frozen import Frozen
from skillsmith.questions import Question
from skillsmith.store.drafts import Draft
from skillsmith.store.skill import Skill

State = Literal["ready", "stuck", "unfinished"]


class Suggestion(Frozen):
    skill: str
    draft: Path
    state: State
    message: str
    closes: list[str]
    rounds: int
    remarks: str
    """The last word of the gate or of the reviewer."""
    apply: str
    """The command that takes the draft through the gate."""
    questions: list[dict[str, Any]] = field(default_factory=list)
    """What the gate will ask the owner, each as JSON has it."""


class Suggestions:
    def __init__(self, skill: Skill) -> None:
        self._skill, self._draft = skill, Draft(skill)
        self._path = skill.home.unseen / "suggestions" / f"{skill.slot}.json"

    def save(
        self,
        state: State,
        message: str = "",
        closes: Sequence[str] = (),
        rounds: int = 0,
        remarks: str = "",
        questions: Sequence[Question] = (),
    ) -> None:
        said = {
            "state": state,
            "message": message,
            "closes": list(closes),
            "rounds": rounds,
            "remarks": remarks,
            "questions": [question.to_json() for question in questions],
        }
        write_atomically(self._path, json.dumps({**said, "opened": self._opened()}, indent=1).encode())

    def load(self) -> Suggestion | None:
        """None unless the open draft is the very one that the suggestion was made for."""
        try:
            said = json.loads(self._path.read_bytes())
            if not self._draft.exists or said.pop("opened") != self._opened():
                return None
            words = ["--for", *said["closes"], "-m", said["message"] or "TEXT"]
            command = f"skillsmith apply {self._skill.handle} {shlex.join(words)}"
            return Suggestion(self._skill.name, self._draft.folder, apply=command, **said)
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None

    def _opened(self) -> int:
        return self._draft.digest_file.stat().st_mtime_ns
