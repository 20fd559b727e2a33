"""The official MCP Inspector, as a client of the real server."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness import CLEAR, COMMAND, KEEPS_CORE_MD, SWEEPER, write
from tests.mcp.clients import listening

pytestmark = pytest.mark.interop

PROGRAMS = Path(__file__).parents[2] / "build/interop/node_modules/.bin"


@pytest.fixture
def inspect(project, home, tmp_path):
    project.adopt(files={**SWEEPER, "assets/logo.png": b"\x89PNG\0\xff"})
    args = [*COMMAND[1:], "mcp", "--profile", "full", "--confirm", "accept"]
    server = {"command": COMMAND[0], "args": args, "cwd": str(project.root)}
    write(tmp_path, {"servers.json": json.dumps({"mcpServers": {"skillsmith": server}})})
    env = {"HOME": str(home), "PATH": os.pathsep.join([os.path.dirname(shutil.which("node")), os.defpath])}
    env["MCP_INSPECTOR_SECRET_STORE"] = "memory"  # Or it would look for the user's keychain.

    def inspect(method, *options, target=("--config", "servers.json", "--server", "skillsmith"), ok=True):
        argv = [PROGRAMS / "mcp-inspector", "--cli", *target, "--method", method, *options]
        done = subprocess.run(
            argv, cwd=tmp_path, env=env, input="", capture_output=True, text=True, timeout=120
        )
        assert (done.returncode == 0) == ok, done.stderr + done.stdout
        return done

    return inspect


def test_it_finds_the_schemas_portable(inspect):
    done = inspect("tools/list", "--strict")
    assert "apply" in [tool["name"] for tool in json.loads(done.stdout)["tools"]]
    assert [line for line in done.stderr.splitlines() if "secret" not in line.lower()] == []


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_it_goes_from_a_reflection_to_a_commit(inspect, project, era):
    def call(tool, ok=True, **arguments):
        given = json.dumps({"name": "sweeper", **arguments})
        done = inspect(
            "tools/call", "--protocol-era", era, "--tool-name", tool, "--tool-args-json", given, ok=ok
        )
        return json.loads(done.stdout)["structuredContent"]

    assert call("run", ok=False)["findings"][0]["rule"] == "confirm/cannot-ask"
    lesson = {"category": "data-loss", "text": "core.* matches core.md", "evidence": "the policy block"}
    call("reflect", answers={**CLEAR, "accuracy": {"observations": [lesson]}})
    call("revise")
    call("draft_edit", path="SKILL.md", old="core.*", new="core.[0-9]*")
    call("draft_write", path="tests/cases.yaml", text=KEEPS_CORE_MD)
    assert call("apply", message="Match only numbered dumps", closes=["O001"])["closes"] == {
        "O001": "revised"
    }
    assert project.show("sweeper").version == "0.1.1"


def test_it_verifies_the_skills_extension(inspect):
    (report,) = map(
        json.loads, inspect("skills/list", "--protocol-era", "modern", "--verify").stdout.splitlines()
    )
    assert (report["uri"], report["ok"]) == ("skill://sweeper/SKILL.md", True)


def test_it_reads_a_ledger_and_a_prompt_over_http(inspect, project):
    with listening(project) as (url, token):
        target = ("--server-url", url, "--header", f"Authorization: Bearer {token}")
        ledger = inspect("resources/read", "--uri", "skillsmith://sweeper/ledger", target=target)
        prompt = inspect(
            "prompts/get", "--prompt-name", "reflect", "--prompt-args", "name=sweeper", target=target
        )
    assert "| R001 |" in json.loads(ledger.stdout)["contents"][0]["text"]
    assert "Reflect on the skill sweeper." in prompt.stdout
