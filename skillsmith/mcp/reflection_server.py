"""The server that `run --agent` hands to an agent: it can reflect on that one run, and nothing else."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mcp.server.lowlevel import Server
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import SkipJsonSchema

from skillsmith import __version__
from skillsmith.findings import Finding, Refused, Unusable
from skillsmith.logs.answers import Answers
from skillsmith.logs.four_questions import INSTRUCTIONS
from skillsmith.loop.reflect import Recorded, reflect
from skillsmith.mcp.calls import Calls
from skillsmith.mcp.consent import Consent
from skillsmith.mcp.tool import Tool
from skillsmith.store.library import Library


class RunToReflectOn(BaseModel):
    """What the file behind `--ticket` holds."""

    skill: Path
    run: str


def server(library: Library, run_file: Path) -> Server[Any]:
    """`run_file` names the run. It is written only when the run is over, after the agent has started us."""

    class Reflect(Tool):
        __doc__ = f"Answer the four questions about this run, once you are asked them. {INSTRUCTIONS}"
        tool, title, effect = "reflect", "Reflect on this run", "adds"

        answers: Answers
        # An agent that knows the full server's `reflect` sends these too.
        name: SkipJsonSchema[str | None] = None
        runs: SkipJsonSchema[list[str] | str | None] = None

        def perform(self, library: Library) -> Recorded:
            ticket = _read(run_file)
            its_skill = self.name in (None, ticket.skill.name, str(ticket.skill))
            if not its_skill or self.runs not in (None, [], [ticket.run], ticket.run):
                message = f"this tool reflects only on {ticket.run} of {ticket.skill.name}"
                raise Unusable(Finding("usage/invalid", message, hint="send `answers` alone"))
            return reflect(library, str(ticket.skill), self.answers, runs=[ticket.run])

    calls = Calls(library, [Reflect], Consent("reject"))
    return Server(
        "skillsmith", version=__version__, on_list_tools=calls.list_tools, on_call_tool=calls.call_tool
    )


def _read(path: Path) -> RunToReflectOn:
    try:
        return RunToReflectOn.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        hint = "finish the task; you will be asked to reflect afterwards"
        raise Refused(Finding("run/not-over", "the run is not over yet", hint=hint)) from None
    except ValidationError:
        hint = 'it holds {"skill": FOLDER, "run": ID}'
        raise Unusable(Finding("usage/invalid", "this is no ticket", path=str(path), hint=hint)) from None
