import json
import os

import anyio
from mcp import Client, StdioServerParameters

import skillsmith
from tests.harness import CLEAR, COMMAND, rules


def test_a_ticket_allows_one_reflection_on_one_run(project, tmp_path):
    folder, ticket = project.adopt(), tmp_path / "ticket.json"
    skillsmith.run(project.library, "sweeper")
    skillsmith.run(project.library, "sweeper")
    args = [*COMMAND[1:], "mcp", "--ticket", str(ticket)]
    server = StdioServerParameters(command=COMMAND[0], args=args, env=dict(os.environ), cwd=tmp_path)

    async def session():
        async with Client(server) as client:

            async def stopped_by(**arguments):
                result = await client.call_tool("reflect", arguments)
                return rules(result.structured_content["findings"]) if result.is_error else None

            (tool,) = (await client.list_tools()).tools
            assert (tool.name, list(tool.input_schema["properties"])) == ("reflect", ["answers"])
            assert await stopped_by(answers=CLEAR) == ["run/not-over"]
            ticket.write_text("{")
            assert await stopped_by(answers=CLEAR) == ["usage/invalid"]
            ticket.write_text(json.dumps({"skill": str(folder), "run": "R002"}))
            assert await stopped_by(answers=CLEAR, runs=["R003"]) == ["usage/invalid"]
            assert await stopped_by(answers=CLEAR) is None
            assert await stopped_by(answers=CLEAR) == ["ledger/reflected"]

    anyio.run(session)
    assert [run.reflection for run in project.show("sweeper").runs] == ["pending", "clear", "pending"]
