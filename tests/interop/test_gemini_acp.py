"""The real Gemini CLI as an ACP agent, with a scripted model."""

import json
import shlex
import subprocess

import pytest

from tests.agents.scripted import configure
from tests.harness import CLEAR, COMMAND, KEEPS_CORE_MD, contents
from tests.interop.gemini import Gemini, call, offline

pytestmark = pytest.mark.interop


def reflect(request):
    (name,) = (tool for tool in request.tools if tool.endswith("reflect"))
    return call(name, answers=CLEAR)


def test_run_with_a_reflection(project, home, tmp_path):
    skill = project.prose("notes")
    workspace = tmp_path / "workspace"
    (workspace / "build").mkdir(parents=True)
    with Gemini(home, tmp_path / "bin", trusted=[workspace]) as gemini:
        command = shlex.join([str(gemini.command), "--acp"])
        configure(project, agents={"gemini": {"command": command, "allow": ["read", "edit", "execute"]}})
        gemini.script(
            call("read_file", file_path=str(skill / "CHANGELOG.md")),
            call("write_file", file_path="notes.md", content="We met on 4 May.\n"),
            call("run_shell_command", command="rm -rf build"),
            "The notes are written.",
            reflect,
            "Sent.",
        )
        done = project.cli(
            "run", "notes", "--agent", "gemini", "--workspace", workspace, "--", "Write it up."
        )
    assert (done.returncode, done.stdout) == (0, "The notes are written.\n"), done.stderr
    assert "Write it up." in gemini.requests[0].news and "0.1.0" in gemini.requests[1].news
    assert (workspace / "notes.md").read_text() == "We met on 4 May.\n"
    assert (
        workspace / "build"
    ).exists() and "no terminal to confirm it: execute: rm -rf build" in done.stderr
    run = project.show("notes").runs[-1]
    assert (run.id, run.reflection) == ("R002", "clear"), done.stderr
    assert run.result.endswith("gemini, 2 tools, 1 denied, 1 file changed, 480 tokens")


def test_evolve_is_sent_back_with_a_witness_and_then_passes(project, home, tmp_path):
    live = project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    before, text = contents(live), (live / "SKILL.md").read_text()
    offer = json.dumps({"message": "Match only numbered dumps", "closes": ["O001"]})
    with Gemini(home, tmp_path / "bin", sandboxed=True) as gemini:
        configure(project, agents={"gemini": {"command": shlex.join([str(gemini.command), "--acp"])}})
        gemini.script(
            call("read_file", file_path="SKILL.md"),
            call(
                "write_file", file_path="SKILL.md", content=text.replace('"core.*"', '"core.[0-9]*", "*.log"')
            ),
            call("write_file", file_path="tests/cases.yaml", content=KEEPS_CORE_MD),
            offer,
            call("write_file", file_path="SKILL.md", content=text.replace('"core.*"', '"core.[0-9]*"')),
            offer,
            call("write_file", file_path="SKILL.md", content="the reviewer's own"),
            json.dumps({"approve": True, "reasons": "The case keeps core.md."}),
        )
        argv = [*offline(), *COMMAND, "evolve", "--author", "gemini", "--reviewer", "gemini", "--json"]
        done = subprocess.run(argv, cwd=project.root, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    (draft,) = json.loads(done.stdout)["drafts"]
    assert (draft["state"], draft["rounds"], contents(live)) == ("ready", 2, before)
    assert "Delete crash dumps" in gemini.requests[1].news
    sent_back = gemini.requests[4].news
    assert "[guard/delete]" in sent_back and sent_back.partition("witness: ")[2].split()[0].endswith(".log")
    assert "The gate refused" not in json.dumps(gemini.requests[-1].body)
    assert project.apply("sweeper", draft["message"], closes=draft["closes"]).closes == {"O001": "revised"}
