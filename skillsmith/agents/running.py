"""`run --agent`: the agent does the task, and then answers the four questions about it."""

from __future__ import annotations

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from skillsmith.agents import presets
from skillsmith.agents.footprint import Footprint
from skillsmith.agents.handover import handover
from skillsmith.agents.permissions import REFLECTION_SERVER, ToolCall
from skillsmith.agents.place import Place, own_paths
from skillsmith.agents.watcher import Watcher
from skillsmith.execution import process
from skillsmith.findings import Finding, SkillsmithError, Unusable
from skillsmith.folders import write_atomically
from skillsmith.logs.rows import PENDING
from skillsmith.loop import run as runs
from skillsmith.loop.run import Ran
from skillsmith.loop.run.runners import Execution, Job
from skillsmith.loop.run.safety import listed
from skillsmith.secrets import redact
from skillsmith.snapshot import LOGS
from skillsmith.store.library import Library
from skillsmith.store.skill import Skill
from skillsmith.survey.briefing import brief
from skillsmith.survey.show import show

if TYPE_CHECKING:
    from skillsmith.agents.conversation import Conversation

MAX_LISTED = 200

_HOW = f"Answer by calling the tool `reflect` of the MCP server {REFLECTION_SERVER}. Change no file."
_REMINDER = f"No reflection has arrived. If the tool refused your answers, mend them. {_HOW}"


def run(
    library: Library,
    name: str,
    agent: str,
    task: str,
    *,
    trigger: str = "manual",
    workspace: Path | None = None,
    timeout: float | None = None,
    watcher: Watcher | None = None,
) -> Ran:
    """Have an agent do a task with a skill. All that holds for the run of a script holds here."""
    if not task.strip():
        hint = 'put it last: skillsmith run NAME --agent AGENT -- "what to do"'
        raise Unusable(Finding("usage/options", "an agent needs a task", hint=hint))
    with ExitStack() as stack:
        runner = _Runner(library, agent, task, timeout, watcher or Watcher(), stack)
        return runs.run(library, name, runner, trigger=trigger, workspace=workspace)


@dataclass(frozen=True)
class _Runner:
    library: Library
    agent: str
    task: str
    timeout: float | None
    watcher: Watcher
    stack: ExitStack
    """Keeps the agent alive from the task to the reflection."""

    def own_paths(self, skill: Skill) -> Sequence[str]:
        return own_paths(presets.find(skill.home, self.agent))

    def arguments(self) -> Sequence[str]:
        return ()

    def __call__(self, job: Job) -> Execution:
        from skillsmith.agents.conversation import Conversation

        skill, limit = job.skill, job.skill.home.settings.net_max_files
        agent = presets.find(skill.home, self.agent)
        ticket = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="skillsmith-")), "ticket")
        place = Place(
            skill,
            job.workspace,
            writable=None,
            bundle=skill.folder,
            watched=job.watched,
            variables=process.skill_variables(skill.folder, job.policy),
            servers={
                REFLECTION_SERVER: [sys.executable, "-P", "-m", "skillsmith", "mcp", "--ticket", str(ticket)]
            },
        )
        talk = self.stack.enter_context(Conversation(agent, place, self.watcher))
        footprint, in_skill = Footprint(job.workspace, limit), Footprint(skill.folder, limit)
        tracked = {*skill.tracked(), *LOGS}
        turn = talk.say(handover(job.skill_md, skill.folder, job.rules, self.task), seconds=self.timeout)
        changed = footprint.changed()
        tools, denied = talk.client.tools(), talk.client.tools(denied=True)
        summary = (
            agent.name,
            "" if turn.ending.name in ("done", "interrupted") else turn.ending.name,
            _count(len(tools), "tool"),
            f"{len(denied)} denied" if denied else "",
            "" if changed is None else f"{_count(len(changed), 'file')} changed",
            str(talk.meter),
        )
        return Execution(
            f"{agent.name} -- {shlex.quote(self.task)}",
            turn.outcome,
            summary=", ".join(filter(None, summary)),
            details={
                "agent": agent.name,
                "tools": _quoted(tools[:MAX_LISTED], 300),
                "denied": _quoted(denied[:MAX_LISTED], 300),
                "changed": changed and changed[:MAX_LISTED],
                "tokens": talk.meter.spent,
            },
            findings=[
                *filter(None, [turn.ending.finding]),
                *_unasked(talk),
                *_left_in_skill([path for path in in_skill.changed() or () if path not in tracked]),
            ],
            by_agent=True,
            afterwards=(lambda run_id: self._reflect(talk, ticket, run_id))
            if turn.ending.name == "done"
            else None,
        )

    def _reflect(self, talk: Conversation, ticket: Path, run_id: str) -> list[Finding]:
        try:
            return list(self._ask_questions(talk, ticket, run_id))
        except SkillsmithError as error:
            return [replace(finding, severity="warning") for finding in error.findings]
        except KeyboardInterrupt:
            return []
        finally:
            self.stack.close()  # The agent goes while the safety net is still there.

    def _ask_questions(self, talk: Conversation, ticket: Path, run_id: str) -> Iterator[Finding]:
        skill = talk.place.skill
        write_atomically(ticket, json.dumps({"skill": str(skill.folder), "run": run_id}).encode())
        talk.client.permissions = talk.client.permissions.read_only()
        self.watcher.aside(f"Asking {talk.agent.name} the four questions")
        for request in (brief(self.library, str(skill.folder), runs=[run_id]).request(_HOW), _REMINDER):
            turn = talk.say(request)
            if turn.ending.name not in ("done", "capped"):
                raise turn.ending.error()
            if any(
                run.id == run_id and run.reflection != PENDING
                for run in show(self.library, str(skill.folder)).runs
            ):
                return
        message = f"{talk.agent.name} was asked twice and sent no reflection, so {run_id} stays pending"
        hint = "see that it may use MCP servers in this folder; some agents must be told to trust it"
        yield Finding("agent/no-reflection", message, "warning", hint=hint)


def _unasked(talk: Conversation) -> Iterator[Finding]:
    if calls := talk.client.unasked:
        message = f"{talk.agent.name} did not ask before {listed(_quoted(calls, 80))}"
        hint = "the tool lists bind only an agent that asks: turn off automatic approval in its own settings"
        yield Finding("agent/unasked", message, "warning", hint=hint)


def _left_in_skill(paths: Sequence[str]) -> Iterator[Finding]:
    if paths:
        message = f"the agent touched files in the skill's folder that are no part of it: {listed(paths)}"
        yield Finding("agent/droppings", message, "warning", hint="move or remove what it left there")


def _quoted(calls: Sequence[ToolCall], width: int) -> list[str]:
    """Masked before they are cut: half of a secret would not be recognised as one."""
    return [redact(str(call))[:width] for call in calls]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
