import json

import skillsmith
from tests.harness import CLEAR
from tests.mcp.clients import over_stdio


def test_a_ticket_allows_one_reflection_on_one_run(project, tmp_path):
    folder, ticket = project.adopt(), tmp_path / "ticket.json"
    skillsmith.run(project.library, "sweeper")
    skillsmith.run(project.library, "sweeper")

    with over_stdio(project, "--ticket", ticket, cwd=tmp_path) as agent:
        (tool,) = agent.list_tools().tools
        assert (tool.name, list(tool.input_schema["properties"])) == ("reflect", ["answers"])
        assert agent.stopped_by("reflect", answers=CLEAR) == ["run/not-over"]
        ticket.write_text("{")
        assert agent.stopped_by("reflect", answers=CLEAR) == ["usage/invalid"]
        ticket.write_text(json.dumps({"skill": str(folder), "run": "R002"}))
        assert agent.stopped_by("reflect", answers=CLEAR, runs=["R003"]) == ["usage/invalid"]
        assert agent.stopped_by("reflect", answers=CLEAR, name="other") == ["usage/invalid"]
        assert agent.call("reflect", answers=json.dumps(CLEAR), name="sweeper", runs="R002")["runs"] == [
            "R002"
        ]
        assert agent.stopped_by("reflect", answers=CLEAR) == ["ledger/reflected"]

    assert [run.reflection for run in project.show("sweeper").runs] == ["pending", "clear", "pending"]
