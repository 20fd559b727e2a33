"""The real Gemini CLI, set up as docs/mcp.md says, with a scripted model."""

import json

import pytest

from tests.harness import CLEAR, KEEPS_CORE_MD, write
from tests.interop.gemini import Gemini, call

pytestmark = pytest.mark.interop


def test_it_goes_from_a_reflection_to_a_tested_draft(project, home, tmp_path):
    project.adopt()
    settings = {"mcpServers": {"skillsmith": {"command": "skillsmith", "args": ["mcp"]}}}
    write(project.root, {".gemini/settings.json": json.dumps(settings)})
    lesson = {"category": "data-loss", "text": "core.* matches core.md", "evidence": "the policy block"}

    def tool(name, /, **arguments):
        return call(f"mcp_skillsmith_{name}", name="sweeper", **arguments)

    with Gemini(home, tmp_path / "gemini", trusted=[project.root]) as gemini:
        gemini.script(
            tool("reflect", answers={**CLEAR, "accuracy": {"observations": [lesson]}}),
            tool("revise"),
            tool("draft_edit", path="SKILL.md", old="core.*", new="core.[0-9]*"),
            tool("draft_write", path="tests/cases.yaml", text=KEEPS_CORE_MD),
            tool("test"),
            tool("review", id="O001", verdict="drop", note="the draft has it"),
            "The draft is ready.",
        )
        gemini.prompt("Reflect on the sweeper, and draft a fix.", cwd=project.root)

    assert '"passed_before": false' in gemini.requests[-2].news
    assert "confirm/cannot-ask" in gemini.requests[-1].news
    assert project.apply("sweeper", closes=["O001"]).closes == {"O001": "revised"}
