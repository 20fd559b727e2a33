import pytest
from mcp import MCPError

from tests.harness import SWEEPER, Project, contents, write
from tests.mcp.clients import Person, in_process

NEEDS = {
    "observe": {"text": "it is loud", "category": "noise", "evidence": "line 7"},
    "review": {"id": "O001", "verdict": "holds", "note": "seen"},
    "rule": {"text": "Be brief."},
    "learn": {"text": "Be brief."},
    "draft_read": {"path": "SKILL.md"},
    "draft_remove": {"path": "SKILL.md"},
    "draft_write": {"path": "SKILL.md", "text": "x"},
    "draft_edit": {"path": "SKILL.md", "old": "Run", "new": "Start"},
    "apply": {"message": "Change it", "planned": True},
    "rollback": {"message": "Undo it"},
}


def test_no_tool_reaches_a_skill_outside_the_library(project, tmp_path):
    project.prose()
    other = Project(tmp_path / "other")
    folder = other.adopt()
    other.draft("sweeper")
    write(project.root / "vendored", SWEEPER)
    before = contents(other.root)
    with in_process(project, person=Person()) as agent:
        tools = {tool.name: tool.input_schema["properties"] for tool in agent.list_tools().tools}
        for name in (str(folder), "../other/skills/sweeper", f"{folder}/SKILL.md", "vendored", "/", ".."):
            calls = {tool: {"name": name, **NEEDS.get(tool, {})} for tool in tools if "name" in tools[tool]}
            calls |= {tool: {"names": [name]} for tool in tools if "names" in tools[tool]}
            calls["new"] = {"name": "copy", "description": "A copy.", "source": name}
            for tool, arguments in calls.items():
                assert agent.stopped_by(tool, **arguments) == ["skill/not-found"], (tool, name)
            with pytest.raises(MCPError, match="no skill"):
                agent.get_prompt("revise", {"name": name})
        for name in ("../outside", str(tmp_path / "outside")):
            assert agent.refusal("new", name=name, description="Elsewhere.")[0]["rule"].startswith("spec/")
    assert contents(other.root) == before
    assert not [*tmp_path.rglob("outside")]


def test_links_paths_and_the_agents_folders_are_in_reach(project, tmp_path, home):
    project.prose()
    write(tmp_path / "elsewhere/linked", SWEEPER)
    project.folder("linked").symlink_to(tmp_path / "elsewhere/linked")
    write(home / ".claude/skills/personal", SWEEPER)
    write(project.root / "notes/private", SWEEPER)
    with in_process(project) as agent:
        for name in ("linked", "personal", "skills/notes"):
            assert agent.call("show", name=name)["skill"] == name.rpartition("/")[2]
        assert agent.call("check", names=["notes"]) == {"ok": True, "findings": [], "checked": 1}
