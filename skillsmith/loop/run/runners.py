"""What `run` hands to a runner and gets back, and the runner for scripts."""

from __future__ import annotations

import shlex
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import Any, Protocol

from skillsmith.execution import process
from skillsmith.execution.process import Outcome
from skillsmith.findings import Finding, Unusable
from skillsmith.formats.policy import Policy
from skillsmith.formats.skill_md import SkillMd
from skillsmith.frozen import Frozen
from skillsmith.store.skill import Skill
from skillsmith.survey.rules import InForce


class Job(Frozen):
    """What a runner is to run."""

    skill: Skill
    skill_md: SkillMd
    rules: InForce
    workspace: Path
    watched: str | None
    """For `process.run`, to put the run under its net."""

    @property
    def policy(self) -> Policy:
        return self.skill_md.policy


class Execution(Frozen):
    """What a runner saw."""

    command: str
    outcome: Outcome
    summary: str = ""
    """Added to the ledger's Result."""
    details: Mapping[str, Any] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    by_agent: bool = False
    """An agent ran it, not the skill's tested code, so the skill's own files may have been edited."""
    afterwards: Callable[[str], Sequence[Finding]] | None = None
    """More work for the same agent. It gets the recorded run's ID, and is guarded as the run was."""


class Runner(Protocol):
    def __call__(self, job: Job) -> Execution: ...

    def own_paths(self, skill: Skill) -> Sequence[str]:
        """Where the runner keeps its own state. The net does not guard these paths."""

    def arguments(self) -> Sequence[str]:
        """Words that may name files outside the workspace."""


class Script(Frozen):
    """The runner for the policy's `run` line, or for one of the skill's scripts."""

    args: Sequence[str] = ()
    path: str | None = None
    timeout: float | None = None
    attached: bool = False
    """Pass this process's input and output through."""
    stop: threading.Event | None = None
    """Interrupts the run once it is set."""

    def command(self, skill: Skill, policy: Policy) -> list[str]:
        if self.path:
            choices = (skill.folder / self.path, skill.folder / "scripts" / self.path, skill.cwd / self.path)
            script = next((p.resolve() for p in choices if p.is_file()), None)
            if script is None or not script.is_relative_to(skill.folder):
                hint = "give its path from the skill's folder, such as scripts/main.py"
                raise Unusable(Finding("run/no-script", f"the skill has no script {self.path}", hint=hint))
            return [*process.script_command(script), *self.args]
        if policy.run is None:
            hint = "name a script with --script PATH, or an agent with --agent NAME -- TASK"
            raise Unusable(Finding("run/no-script", "the policy has no `run` line", hint=hint))
        return process.command(policy.run, skill.folder, self.args)

    def own_paths(self, skill: Skill) -> Sequence[str]:
        return ()

    def arguments(self) -> Sequence[str]:
        return self.args

    def __call__(self, job: Job) -> Execution:
        argv = self.command(job.skill, job.policy)
        env = process.environment(job.skill.folder, job.policy)
        outcome = process.run(
            argv,
            cwd=job.workspace,
            env=env,
            timeout=self.timeout,
            attached=self.attached,
            stop=self.stop,
            watched=job.watched,
        )
        return Execution(shlex.join(argv), outcome)
