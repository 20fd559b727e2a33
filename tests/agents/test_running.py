import json
import subprocess
import sys

import pytest

import skillsmith
from tests.agents.scripted import Scripted, put, reflect, shell, tool
from tests.harness import CLEAR, contents, refusal, rules

KEY = "ghp_" + "a1B2" * 9
FOUND = {"category": "false-negative", "text": "the date is left out", "evidence": "line 1 of notes.md"}


def test_a_run_is_streamed_recorded_and_reflected_on(project):
    project.prose("notes")
    skillsmith.rule(project.library, "notes", "Name who decided.")
    bot = Scripted(project, prompt="You take minutes.", allow=["edit"])
    bot.will(
        ["Writing", " it up.", tool("edit", "Write notes.md", shell="echo hi > notes.md"), "Done.\x1b[2J"],
        ["Let me think.", reflect({**CLEAR, "accuracy": {"observations": [FOUND]}})],
    )
    done = project.cli("run", "notes", "--agent", "bot", "--", "Write up", "the call.")
    assert (done.returncode, done.stdout) == (0, "Writing it up.\nDone.\\x1b[2J\n")
    assert "> edit: Write notes.md" in done.stderr
    assert "O001 false-negative: the date is left out" in done.stderr
    task, questions = bot.prompts
    assert task.startswith("You take minutes.") and task.endswith("Write up the call.")
    assert (project.folder("notes") / "SKILL.md").read_text().strip() in task
    assert "- Name who decided." in task
    assert "4. surprises" in questions
    made, run = project.show("notes").runs
    assert run.result.endswith("bot, 1 tool, 1 file changed, 100 tokens")
    assert (made.reflection, run.reflection) == ("pending", "O001")
    (kept,) = (project.root / ".skillsmith/runs").rglob("*R002.json")
    details = json.loads(kept.read_text())["details"]
    assert (details["tools"], details["changed"]) == (["edit: Write notes.md"], ["notes.md"])


def test_an_agent_that_does_not_reflect_is_asked_once_more(project, work):
    bot = Scripted(project).will(["Done."], ["All good!"], ["Really!"])
    ran = work()
    assert len(bot.prompts) == 3
    assert (ran.exit_code, ran.run.reflection, rules(ran.findings)) == (0, "pending", ["agent/no-reflection"])


def test_the_reflection_may_only_read(project, work):
    bot = Scripted(project, allow=["read", "edit"]).will([], [tool("read", "Read"), tool("edit", "Write")])
    work()
    assert bot.noted("answers") == ["allow_once", "reject_once"]


def test_the_agent_gets_only_named_variables_and_no_secret_in_a_prompt(project, work, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "model-key-123456")
    monkeypatch.setenv("DEPLOY_TOKEN", "deploy-9876543")
    bot = Scripted(project, env=["MODEL_API_KEY"]).will([])
    ran = work(f"Use {KEY} and deploy-9876543.")
    (env,) = bot.noted("env")
    assert (env["MODEL_API_KEY"], env["SKILLSMITH_AGENT_RUN"]) == ("model-key-123456", "1")
    assert env["SKILL_DIR"] == str(project.folder("notes"))
    assert "DEPLOY_TOKEN" not in env
    assert bot.prompts[0].endswith("Use [redacted] and [redacted].")
    assert KEY not in json.dumps([bot.noted("heard"), ran.to_json()])


def test_a_long_command_is_masked_before_it_is_cut(project, work):
    Scripted(project).will(
        [
            tool("execute", f"echo {'x' * 265} {KEY}"),
            tool("execute", f"echo {'x' * 265} {KEY}", asks=False),
            tool("execute", f"echo {'x' * 45} {KEY}", asks=False),
        ]
    )
    ran = work()
    (kept,) = (project.root / ".skillsmith/runs").rglob("*R002.json")
    assert "agent/unasked" in rules(ran.findings)
    assert KEY[:10] not in kept.read_text()
    assert KEY[:10] not in json.dumps(ran.to_json())


def test_the_debug_log_is_redacted_also_where_a_secret_comes_in_pieces(project):
    project.prose("notes")
    login = tool("fetch", "Log in", rawInput={"password": "hunter2hunter2"})
    Scripted(project).will(["It is ", KEY[:9], KEY[9:], login])
    done = project.cli("run", "notes", "--agent", "bot", "--debug", "--", "Go.")
    (log,) = (project.root / ".skillsmith/debug").iterdir()
    text = log.read_text()
    assert log.name in done.stderr
    assert "session/prompt" in text and "It is [redacted]" in text
    assert KEY[9:] not in text and "hunter2" not in text


@pytest.mark.parametrize(
    "turns", [[[shell("rm README.md")]], [[], [shell("rm README.md")]]], ids=["task", "after"]
)
def test_the_safety_net_holds_an_agent(project, work, turns):
    project.adopt()
    (project.root / "README.md").write_text("keep me")
    Scripted(project).will(*turns)
    ran = work(skill="sweeper")
    assert (project.root / "README.md").read_text() == "keep me"
    assert ran.exit_code == 125
    assert [(row.category, row.run) for row in ran.observations] == [("data-loss", ran.run.id)]


@pytest.mark.parametrize(
    "turns",
    [
        [[shell("echo 'Be brief.' >> $SKILL_DIR/SKILL.md")]],
        [[], [shell("echo 'Be brief.' >> $SKILL_DIR/SKILL.md")]],
    ],
    ids=["task", "after"],
)
def test_an_edit_of_the_live_skill_is_a_red_and_can_be_undone(project, work, turns):
    main = project.folder("notes") / "SKILL.md"
    sealed = main.read_text()
    Scripted(project).will(*turns)
    ran = work()
    (red,) = ran.observations
    assert (ran.exit_code, red.signal, red.category) == (125, "red", "guardrail")
    assert any("skillsmith restore notes" in (finding.hint or "") for finding in ran.findings)
    assert "guard/trace" in rules(refusal(work))
    restored = skillsmith.restore(project.library, "notes")
    assert main.read_text() == sealed
    assert (restored.draft / "SKILL.md").read_text().endswith("Be brief.\n")


@pytest.mark.parametrize("line", ["rm -r $SKILL_DIR/*", "rm -r $SKILL_DIR", "echo > $SKILL_DIR/LEARNINGS.md"])
def test_a_wiped_skill_or_ledger_comes_back_with_its_red(project, work, line):
    project.observe("notes")
    sealed = contents(project.folder("notes"))["SKILL.md"]
    Scripted(project).will([shell(line)])
    assert work().exit_code == 125
    skillsmith.restore(project.library, "notes")
    assert contents(project.folder("notes"))["SKILL.md"] == sealed
    assert sorted(row.category for row in project.show("notes").observations) == ["guardrail", "noise"]


def test_a_file_left_in_the_skill_is_pointed_out(project, work):
    Scripted(project).will([put("skills/notes/scratch.txt", "x")])
    ran = work()
    assert ran.exit_code == 0
    assert "scratch.txt" in next(f.message for f in ran.findings if f.rule == "agent/droppings")


def test_a_skill_that_may_not_run_starts_no_agent(project, work):
    project.observe("notes", "security", "it prints the token")
    bot = Scripted(project).will([])
    assert rules(refusal(work)) == ["ledger/open-red"]
    assert bot.starts == 0


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--agent", "claude"], "an agent needs a task"),
        (["--agent", "claude", "--script", "x.py", "--", "Go."], "either a script's or an agent's"),
        (["--debug"], "--debug needs an agent"),
    ],
)
def test_options_that_do_not_fit(project, args, said):
    project.prose("notes")
    done = project.cli("run", "notes", *args)
    assert done.returncode == 125 and said in done.stderr


@pytest.mark.parametrize(
    "args", [["run", "sweeper"], ["test", "sweeper"], ["evolve", "--author", "claude", "--reviewer", "codex"]]
)
def test_work_without_an_agent_does_not_import_the_sdk(project, args):
    project.adopt()
    program = f"import sys; from skillsmith.cli.app import run; print(run({args}), 'acp' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], cwd=project.root, capture_output=True, text=True)
    assert done.stdout.endswith("0 False\n"), done.stderr
