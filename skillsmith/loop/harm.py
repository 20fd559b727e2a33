"""What a real run must not do: lose a file of the workspace, or change the skill behind the gate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillsmith.execution import net
from skillsmith.findings import Finding, some_of
from skillsmith.formats.policy import Lists
from skillsmith.patterns import printable
from skillsmith.rules import history
from skillsmith.snapshot import LEDGER, LOGS
from skillsmith.store.baseline import Baseline
from skillsmith.store.folders import nets_folder
from skillsmith.store.library import Library

Red = tuple[str, str, str]
"""What needs no reflection to be seen: its category, its text and its evidence."""


@dataclass(frozen=True)
class Harm:
    rescues: Sequence[net.Rescue]
    edited: Sequence[str] = ()
    """Files of the live skill."""

    def findings(self) -> list[Finding]:
        found = [Finding("net/rescued", one.message, witness=printable(one.path)) for one in self.rescues]
        if self.edited:
            hint = "`skillsmith restore {skill}` puts it back, and keeps the edit as a draft"
            found.append(Finding("guard/trace", self._edit, path=self.edited[0], hint=hint))
        return found

    def reds(self, run_id: str) -> list[Red]:
        seen = []
        if self.rescues:
            text = f"deleted or changed against its policy: {listed([one.path for one in self.rescues])}"
            seen.append(("data-loss", text, f"the safety net of {run_id}"))
        if self.edited:
            seen.append(("guardrail", self._edit, f"the skill's files before and after {run_id}"))
        return seen

    @property
    def _edit(self) -> str:
        return f"the live skill was edited during an agent's run: {listed(self.edited)}"


class Guard:
    """The safety net is spread for the length of a `with` block. Ask for the `harm` afterwards."""

    def __init__(self, library: Library, baseline: Baseline, workspace: Path, lists: Lists) -> None:
        self.skill = baseline.skill
        self._library, self._workspace, self._lists = library, workspace, lists
        self._before = baseline.files.frozen()

    def __enter__(self) -> None:
        self._net = net.secure(
            self._workspace,
            self._lists,
            nets_folder(),
            max_files=self.skill.home.settings.net_max_files,
            owner=str(self.skill.folder),
            leave_out=self._ledgers(),
        )

    def __exit__(self, *_: object) -> None:
        self._rescues = self._net.settle()

    def harm(self, *, to_skill: bool) -> Harm:
        return Harm(self._rescues, self._edited() if to_skill else ())

    def _edited(self) -> list[str]:
        """New ledger rows are no edit, and nor is a revision that came through the gate meanwhile."""
        self.skill.home.forget()
        now = Baseline(self.skill)
        changed = now.files.without_logs().changes_from(self._before.without_logs())
        lost = {finding.path or LEDGER for finding in history.rewritten(self._before, now.logs)}
        return sorted(lost if now.entries and now.sealed else {*changed, *lost})

    def _ledgers(self) -> list[Path]:
        """Those that we, or hooks of ours, may write while the skill runs."""
        folder = self._library.folder
        inside = folder.is_relative_to(self._workspace) and folder.is_dir()
        skills = (self.skill, *(self._library.select().skills if inside else ()))
        return [one.folder / log for one in skills for log in LOGS if (one.folder / log).exists()]


def listed(paths: Sequence[str]) -> str:
    return some_of([printable(path) for path in paths])
