"""A correction, the reflection and the five-step revision, as prompts that a person picks in their agent."""

from __future__ import annotations

import json
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

from skillsmith.logs.four_questions import EXAMPLE
from skillsmith.logs.rows import CORRECTION, LOCAL
from skillsmith.mcp import reach
from skillsmith.mcp.replies import answered, sendable
from skillsmith.store.library import Library
from skillsmith.survey.briefing import Briefing, brief
from skillsmith.survey.show import Shown, show

_NAME = [types.PromptArgument(name="name", description="The skill's name.", required=True)]
_PROMPTS = [
    types.Prompt(
        name="learn",
        title="Teach a skill a correction",
        description="Record what you have just corrected, so that you never have to say it again.",
        arguments=_NAME,
    ),
    types.Prompt(
        name="reflect",
        title="Reflect on a skill",
        description="Answer the four questions about a skill's last run.",
        arguments=_NAME,
    ),
    types.Prompt(
        name="revise",
        title="Revise a skill",
        description="Fix what is due in a skill, in five steps, under the guardrails.",
        arguments=_NAME,
    ),
]

_STEPS = """\
Call `revise` to open a draft. Work on it with `draft_list`, `draft_read`, `draft_edit` and `draft_write`.
Make the smallest change that answers the evidence. Fold a correction in where the text went wrong.

1. Policy: if what the skill may do changes, edit the `skill-policy` block of SKILL.md. `protect` and \
`append_only` only grow, and `delete` only narrows. Neither can be undone.
2. Docs: make the text say what the scripts do. Keep the Self-reflection section.
3. Sandbox test: for a skill with a script, add to tests/cases.yaml a case with `covers:` and the \
observation's ID, which fails before your change and passes after it. Call `test` until all cases pass.
4. Both logs: word a message that says what changed and why. `apply` writes it to the ledger and the \
changelog, so the draft holds neither.
5. Description: change it only if the skill should now be picked for other tasks.

Then call `apply`. Only the person can answer a question `ask/*`, and `apply` puts it to them. \
If you have no such tool, stop, and give the person this command with your message:"""


def correction(skill: Shown, name: str) -> str:
    parts = (
        f"Find where I last corrected you while you followed the skill {skill.skill}. If I did not, ask me.",
        f"Call the `learn` tool with {json.dumps({'name': name})}. As `text`, give one instruction that "
        "makes sense without this conversation, and as `said`, my words. Set `here` if it holds only in this "
        "project, and `replaces` if it overrules one of the skill's rules.",
        _rules(skill),
    )
    return "\n\n".join(filter(None, parts))


def reflection(briefing: Briefing, name: str) -> str:
    arguments = {"name": name, "runs": [run.id for run in briefing.runs]}
    return briefing.request(
        f"Call the `reflect` tool with {json.dumps(arguments)} and `answers` of this shape:\n\n{EXAMPLE}"
    )


def revision(skill: Shown, handle: str) -> str:
    if skill.has_update:
        return (
            f"The draft of {skill.skill} holds its author's new version. Settle any conflict in it with "
            "`draft_read` and `draft_edit`, and change nothing else. Then call `apply` as a planned change, "
            f"or give the person this command:\n\nskillsmith apply {handle} --planned -m MESSAGE"
        )
    unfolded = [row for row in skill.observations if row.category == CORRECTION and row.status == "watching"]
    shared = [row for row in unfolded if not row.action.startswith(LOCAL)]
    due = [row for row in skill.observations if row.due or row in shared]
    items = [f"- {row.id} ({row.category}): {row.text} Evidence: {row.evidence}" for row in due]
    why = f"--for {' '.join(row.id for row in due)}" if due else "--planned"
    parts = (
        f"Revise the skill {skill.skill}.",
        "\n".join(["Due, or a correction that the text lacks:", *items])
        if due
        else "Nothing is due. Make only a change that the person asks for.",
        _rules(skill),
        _STEPS,
        f"skillsmith apply {handle} {why} -m MESSAGE",
    )
    return "\n\n".join(filter(None, parts))


def _rules(skill: Shown) -> str:
    return "\n".join(["Its rules:", *(f"- {rule}" for rule in skill.rules)]) if skill.rules else ""


class Prompts:
    def __init__(self, library: Library, *, offered: bool) -> None:
        """They are not `offered` where the tools that they call for are missing."""
        self._library = library
        self._prompts = _PROMPTS if offered else []

    async def list_prompts(self, ctx: ServerRequestContext[Any], params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=self._prompts)

    async def get_prompt(
        self, ctx: ServerRequestContext[Any], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name not in (prompt.name for prompt in self._prompts):
            raise MCPError(types.INVALID_PARAMS, sendable(f"there is no prompt `{params.name}`"))
        if not (name := (params.arguments or {}).get("name")):
            raise MCPError(types.INVALID_PARAMS, "give the skill's name as the argument `name`")
        text = await answered(lambda: sendable(self._text(params.name, name)))
        return types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))]
        )

    def _text(self, prompt: str, name: str) -> str:
        skill = reach.find(self._library, name)
        if prompt == "reflect":
            return reflection(brief(self._library, name), name)
        if prompt == "learn":
            return correction(show(self._library, name), name)
        return revision(show(self._library, name), skill.handle)
