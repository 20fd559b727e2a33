import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from mcp import MCPError

from tests.harness import CLEAR, COMMAND, KEEPS_CORE_MD, SWEEPER, contents, edit, write
from tests.mcp.clients import ERAS, Person, in_process, over_stdio

INSPECT = {"list", "show", "check", "audit"}
DRAFT = {"draft_list", "draft_read", "draft_edit", "draft_write", "draft_remove"}
DEVELOP = INSPECT | DRAFT | {"new", "learn", "reflect", "observe", "review", "rule", "revise", "test"}
FULL = DEVELOP | {"run", "apply", "rollback"}
TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("era", ERAS)
def test_the_whole_loop_without_touching_a_file(project, tmp_path, era):
    project.adopt()
    work, person = tmp_path / "work", Person()
    write(work, {"core.md": "notes", "core.4711": ""})
    lesson = {"category": "data-loss", "text": "core.* matches core.md", "evidence": "deleted core.md"}

    with over_stdio(project, "--profile", "full", person=person, era=era) as agent:
        ran = agent.call("run", name="sweeper", workspace=str(work))
        assert ran["stdout"] == "deleted core.4711\ndeleted core.md\n"
        assert "scripts/sweep.py" in person.asked[0] and f"In: {work}" in person.asked[0]

        assert "| deleted core.md" in agent.call("reflect", name="sweeper")["prompt"]
        answers = {**CLEAR, "accuracy": {"observations": [lesson]}}
        assert agent.call("reflect", name="sweeper", answers=answers)["observations"][0]["due"]
        assert agent.stopped_by("run", name="sweeper") == ["ledger/open-red"]

        assert agent.call("revise", name="sweeper")["due"][0]["id"] == "O001"
        listed = agent.call("draft_list", name="sweeper")["files"]
        assert [file["path"] for file in listed] == ["SKILL.md", "scripts/sweep.py"]
        assert '"core.*"' in agent.call("draft_read", name="sweeper", path="SKILL.md")["text"]
        agent.call("draft_edit", name="sweeper", path="SKILL.md", old="core.*", new="core.[0-9]*")
        agent.call("draft_write", name="sweeper", path="tests/cases.yaml", text=KEEPS_CORE_MD)
        (case,) = agent.call("test", name="sweeper")["cases"]
        assert (case["passed_before"], case["passed"]) == (False, True)

        applied = agent.call("apply", name="sweeper", message="Match only numbered dumps", closes=["O001"])
        assert (applied["closes"], applied["commit"]) == (
            {"O001": "revised"},
            project.git("rev-parse", "HEAD"),
        )
        assert applied["diff"] in person.asked[1] and '+delete: ["core.[0-9]*"]' in applied["diff"]
        agent.call("rule", name="sweeper", text="Miss junk sooner than hit a document.", source="O001")

        agent.call("revise", name="sweeper")
        agent.call("draft_edit", name="sweeper", path="SKILL.md", old="core.[0-9]*", new="core.*")
        refused = agent.refusal("apply", name="sweeper", message="Sweep more", planned=True)
        widened = next(finding for finding in refused if finding["rule"] == "guard/delete")
        assert widened["witness"].startswith("core.") and widened["hint"]
        agent.call("revise", name="sweeper", discard=True)

        assert len(person.asked) == 2
        assert agent.call("show", name="sweeper") == project.json("show", "sweeper")


@pytest.mark.parametrize(("profile", "tools"), [("inspect", INSPECT), ("develop", DEVELOP), ("full", FULL)])
def test_a_profile_refuses_what_it_lacks(project, profile, tools):
    with in_process(project, profile, "accept", person=Person()) as agent:
        assert {tool.name for tool in agent.list_tools().tools} == tools
        for tool in FULL - tools:
            (finding,) = agent.refusal(tool, name="sweeper")
            assert finding["rule"] == "mcp/profile"
            assert f"--profile {'develop' if tool in DEVELOP else 'full'}" in finding["hint"]
        with pytest.raises(MCPError, match="no tool `restore`"):
            agent.call("restore", name="sweeper")


def test_inspect_stores_nothing(project):
    project.fixed_sweeper()
    shutil.rmtree(project.root / ".skillsmith")
    before = contents(project.root)
    with in_process(project, "inspect") as agent:
        assert agent.call("list") == project.json("list")
        assert agent.call("check", names=["sweeper"], since="HEAD~1")["ok"]
        assert agent.call("audit")["audited"] == 1
        assert agent.call("show", name="sweeper")["version"] == "0.1.1"
        assert agent.list_prompts().prompts == []
    assert contents(project.root) == before
    assert not (project.root / ".skillsmith").exists()


def test_a_large_result_comes_in_parts(project):
    for number in range(52):
        write(project.folder(f"s{number:02}"), {"SKILL.md": "No frontmatter."})
    with in_process(project, "inspect") as agent:
        for tool, key in (("list", "skills"), ("check", "findings")):
            first, whole = agent.call(tool), project.json(tool)
            rest = agent.call(tool, offset=first["next_offset"])
            assert first[key] + rest[key] == whole[key]
            assert (first["more"], "more" in rest, rest["ok"]) == ({key: 2}, False, whole["ok"])


def test_annotations_and_schemas(project):
    with in_process(project) as agent:
        tools = agent.list_tools().tools
    assert {t.name for t in tools if t.annotations.read_only_hint} == INSPECT | {"draft_list", "draft_read"}
    assert {t.name for t in tools if t.annotations.destructive_hint} >= {"run", "apply", "rollback", "review"}
    assert {t.name for t in tools if t.annotations.open_world_hint} == {"run"}
    schemas = json.dumps([tool.input_schema for tool in tools])
    assert "$ref" not in schemas and "anyOf" not in schemas


def test_the_default_tools_cost_a_conversation_under_1900_tokens(project):
    with in_process(project, "develop") as agent:
        tools = agent.list_tools().tools
    shown = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools]
    assert len(json.dumps(shown)) / 4 < 1900


def test_what_the_schemas_leave_out_is_enforced_and_told(project):
    project.adopt()
    with in_process(project) as agent:
        (slow,) = agent.refusal("run", name="sweeper", timeout=4000)
        (unknown,) = agent.refusal("show", name="sweeper", verbose=True)
        (misshapen,) = agent.refusal("reflect", name="sweeper", answers={"first": "Nothing."})
    assert "3600" in slow["message"] and unknown["message"].startswith("verbose:")
    assert all(word in misshapen["hint"] for word in (*CLEAR, "checked", "observations", "evidence"))


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_older_clients_are_served_and_a_script_cannot_reach_the_stream(project, version):
    script = """import sys; print('{"jsonrpc": "2.0", "id": 2, "result": {}}', repr(sys.stdin.read()))"""
    cases = "- {name: talks, expect: {stdout: [nothing of the kind]}}"
    project.adopt(files={**SWEEPER, "scripts/sweep.py": script, "tests/cases.yaml": cases})
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "mcp"], cwd=project.root, **pipes) as child:

        def send(method, **rest):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **rest}), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())["result"] if "id" in rest else None

        assert send("initialize", id=1, params=hello)["protocolVersion"] == version
        send("notifications/initialized")
        result = send("tools/call", id=2, params={"name": "test", "arguments": {"name": "sweeper"}})
        assert json.loads(result["content"][0]["text"])["cases"][0]["passed"] is False
        assert child.communicate()[0] == ""
    assert child.returncode == 0


def test_started_by_hand_it_says_so_and_ends_on_ctrl_c(project):
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "mcp"], cwd=project.root, stdin=terminal, stderr=subprocess.PIPE
    ) as child:
        try:
            assert b"Waiting for an MCP client" in child.stderr.readline()
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == -signal.SIGINT
        finally:
            os.close(keyboard)
            os.close(terminal)


def test_a_run_has_no_input_and_a_time_limit(project):
    script = "import sys, time; print(repr(sys.stdin.read()), flush=True); time.sleep(int(sys.argv[1]))"
    project.adopt(files={**SWEEPER, "scripts/sweep.py": script})
    with over_stdio(project, "--profile", "full", person=Person()) as agent:
        assert agent.call("run", name="sweeper", args=["0"])["stdout"] == "''\n"
        ran = agent.call("run", name="sweeper", args=["600"], timeout=0.2)
    assert (ran["exit_code"], ran["observations"][0]["category"]) == (124, "crash")


def test_cancelling_a_run_interrupts_it_and_the_net_settles(project):
    script = "import os, time; os.remove('core.1'); time.sleep(600)"
    project.adopt(files={**SWEEPER, "scripts/sweep.py": script})
    write(project.root, {"core.1": "keep"})
    with over_stdio(project, "--profile", "full", person=Person()) as agent:
        call = agent.portal.start_task_soon(agent.client.call_tool, "run", {"name": "sweeper"})
        while (project.root / "core.1").exists() and not call.done():
            time.sleep(0.02)
        call.cancel()
        agent.call("rule", name="sweeper", text="A writer waits for the run to end.")
    assert project.show("sweeper").runs[-1].result.startswith("interrupted")
    assert project.cli("undo", "sweeper", "--yes").returncode == 0
    assert (project.root / "core.1").read_text() == "keep"


def test_a_breach_of_a_run_that_was_killed_is_reported_by_the_next_call(project, tmp_path):
    script = "import os, sys; os.system('rm README.md'); os.kill(int(sys.argv[1]), 9)"
    project.adopt(files={**SWEEPER, "scripts/sweep.py": script})
    write(tmp_path / "work", {"README.md": "keep"})
    command = [*COMMAND, "run", "sweeper", "--workspace", tmp_path / "work", "--"]
    subprocess.run(["sh", "-c", 'exec "$@" $$', "sh", *command], cwd=project.root)
    with in_process(project, "inspect") as agent:
        assert [finding["rule"] for finding in agent.call("show", name="sweeper")["findings"]] == [
            "net/stopped"
        ]
    assert (tmp_path / "work/README.md").read_text() == "keep"


def test_bad_input_is_named(project):
    project.adopt()
    with in_process(project) as agent:
        faults = agent.refusal("observe", name="sweeper", category="bad", colour="red")
        assert sorted(fault["message"].partition(":")[0] for fault in faults) == [
            "category",
            "colour",
            "text",
        ]
        assert agent.stopped_by("run", name="sweeper", args=["a\0b"]) == ["usage/invalid"]
        assert agent.stopped_by("run", name="sweeper", timeout=0) == ["usage/invalid"]
        assert agent.stopped_by("check", since="--all") == ["git/unknown-ref"]
        assert agent.refusal("show", name="sweper")[0]["hint"] == "did you mean `sweeper`?"
        assert agent.call("check", names=None, since=None)["checked"] == 1
        praise = {question: {"checked": "all good"} for question in CLEAR}
        assert agent.refusal("reflect", name="sweeper", answers=praise)
    assert project.show("sweeper").runs[0].reflection == "pending"


def test_secrets_are_masked_wherever_they_were_typed(project):
    write(project.folder("sweeper"), {"notes.md": f"Log in with {TOKEN}.\n"})
    project.commit_all()
    folder = project.adopt()
    project.observe("sweeper", "security", "it prints SECRET")
    edit(folder / "LEARNINGS.md", "SECRET", TOKEN)
    edit(folder / "SKILL.md", "Delete crash", f"With {TOKEN}, delete crash")
    person = Person()
    with in_process(project, person=person) as agent:
        replies = [
            agent.call("show", name="sweeper"),
            agent.call("list"),
            agent.refusal("run", name="sweeper"),
            agent.list_resources(),
            agent.read_resource("skill://sweeper/notes.md"),
            agent.read_resource("skillsmith://sweeper/ledger"),
            agent.get_prompt("revise", {"name": "sweeper"}),
            agent.get_prompt("reflect", {"name": "sweeper"}),
            agent.call("review", name="sweeper", id="O001", verdict="drop", note="rotated"),
            person.asked,
        ]
    for reply in map(str, replies):
        assert "[redacted]" in reply and TOKEN not in reply


def test_prompts_carry_the_evidence(project):
    project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    with in_process(project, "develop") as agent:
        assert [prompt.name for prompt in agent.list_prompts().prompts] == ["learn", "reflect", "revise"]
        assert "`learn` tool" in agent.get_prompt("learn", {"name": "sweeper"}).messages[0].content.text
        reflection, revision = (
            agent.get_prompt(prompt, {"name": "sweeper"}).messages[0].content.text
            for prompt in ("reflect", "revise")
        )
        with pytest.raises(MCPError, match="no skill `nothing`"):
            agent.get_prompt("revise", {"name": "nothing"})
    assert '{"name": "sweeper", "runs": ["R001"]}' in reflection and "4. surprises" in reflection
    assert "O001 (data-loss): core.* matches core.md" in revision and "5. Description" in revision
    assert revision.endswith("skillsmith apply sweeper --for O001 -m MESSAGE")


def test_the_revision_prompt_takes_a_waiting_update_first(project, tmp_path):
    project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    write(tmp_path / "sweeper", SWEEPER | {"news.md": "What is new."})
    assert project.cli("update", "sweeper", "--from", tmp_path / "sweeper").returncode == 0
    with in_process(project, "develop") as agent:
        revision = agent.get_prompt("revise", {"name": "sweeper"}).messages[0].content.text
    assert revision.endswith("skillsmith apply sweeper --planned -m MESSAGE")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("new", {"replace": True}),
        ("new", {"source": "sweeper", "script": True}),
        ("new", {"source": "sweeper", "script": True, "replace": True}),
        ("test", {"args": ["--clean"]}),
        ("test", {"files": {"core.md": "notes"}}),
        ("test", {"covers": ["O001"]}),
    ],
)
def test_an_argument_that_would_have_no_effect_is_refused_before_anybody_is_asked(project, tool, arguments):
    project.adopt()
    named = {"name": "broom", "description": "Sweep up."} if tool == "new" else {"name": "sweeper"}
    before, person = contents(project.root), Person()
    with in_process(project, person=person) as agent:
        assert agent.stopped_by(tool, **named, **arguments) == ["usage/options"]
    assert (contents(project.root), person.asked) == (before, [])
