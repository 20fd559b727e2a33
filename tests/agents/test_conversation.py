"""Agents that hang, die, babble or overspend, each in a real process."""

import signal
import subprocess

import pytest
from freezegun import freeze_time

from skillsmith.agents import child, conversation
from tests.agents.scripted import DAEMON, FREEZE, HANG, Scripted, configure, step, tool, wait_for
from tests.harness import COMMAND, refusal, rules

SILENCE = 1.5
READ = tool("read", "Read call.txt", asks=False)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(child, "EXIT_SECONDS", 0.2)
    monkeypatch.setattr(conversation, "CANCEL_SECONDS", 0.5)


def test_a_silent_agent_that_has_done_nothing_is_started_again(project, work):
    bot = Scripted(project, timeout=SILENCE, prompt="Your role.").will([HANG]).will(["Done."])
    ran = work()
    assert (ran.exit_code, ran.stdout, bot.starts) == (0, "Done.", 2)
    assert bot.prompts[0] == bot.prompts[1]
    assert len(bot.heard("session/cancel")) == 1


def test_it_is_started_again_only_once(project, work):
    bot = Scripted(project, timeout=SILENCE).will([HANG])
    ran = work()
    assert (ran.exit_code, bot.starts, rules(ran.findings)) == (124, 2, ["agent/timeout"])
    assert [(row.category, row.text) for row in ran.observations] == [("crash", "timed out")]


def test_work_is_never_done_twice_and_no_process_is_left(project, work):
    bot = Scripted(project, timeout=SILENCE).will([READ, DAEMON, FREEZE])
    assert (work().exit_code, bot.starts) == (124, 1)
    assert len(bot.noted("pid")) == 2 and bot.survivors == []


def test_nothing_outlives_a_run_that_went_well(project, work):
    bot = Scripted(project).will([DAEMON, "Done."])
    assert work().exit_code == 0
    assert len(bot.noted("pid")) == 2 and bot.survivors == []


def test_the_time_limit_of_the_whole_task(project, work):
    bot = Scripted(project).will([HANG])
    ran = work(timeout=SILENCE)
    assert (ran.exit_code, bot.starts) == (124, 1)
    assert "out of time" in ran.run.result


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
def test_a_signal_ends_the_agent(project, number):
    project.prose("notes")
    bot = Scripted(project).will([DAEMON, "Working.", HANG])
    argv = [*COMMAND, "run", "notes", "--agent", "bot", "--", "Go."]
    with subprocess.Popen(argv, cwd=project.root, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        wait_for(lambda: bot.noted("hanging"))
        run.send_signal(number)
        assert b"Traceback" not in run.stderr.read()
    wait_for(lambda: not bot.survivors)
    if number != signal.SIGKILL:
        shown = project.show("notes")
        assert (run.returncode, len(bot.heard("session/cancel"))) == (128 + number, 1)
        assert shown.runs[-1].result.startswith("interrupted") and not shown.observations


def test_an_agent_that_dies_at_work_is_recorded(project, work):
    bot = Scripted(project).will([DAEMON, "Half", step("die", code=3, stderr="out of memory")])
    ran = work()
    (finding,) = ran.findings
    assert (ran.exit_code, ran.stdout, bot.starts, bot.survivors) == (3, "Half", 1, [])
    assert (finding.rule, finding.detail) == ("agent/died", "out of memory")
    assert ran.run.result.startswith("exit 3")


def test_an_agent_that_leaves_quietly_has_not_succeeded(project, work):
    Scripted(project).will(["Half", step("die", code=0)])
    assert work().exit_code == 1


def test_a_refusal_is_no_success(project, work):
    Scripted(project).will([step("end", reason="refusal")])
    ran = work()
    assert (ran.exit_code, rules(ran.findings)) == (1, ["agent/gave-up"])


@pytest.mark.parametrize(
    ("turn", "opening", "rule"),
    [
        ([], {"new": step("error", code=-32000, message="Authentication required")}, "agent/login"),
        ([step("error", code=400, message="API key not valid")], {}, "agent/login"),
        ([step("error", code=429, message="Rate limit exceeded")], {}, "agent/failed"),
        ([], {"initialize": step("die", code=2, stderr="unknown option --acp")}, "agent/died"),
        ([], {"initialize": {"protocolVersion": 99}}, "agent/protocol"),
        ([], {"new": {"sessionId": None}}, "agent/protocol"),
        ([], {"initialize": step("raw", text="y\n", times=5000)}, "agent/protocol"),
        ([], {"initialize": step("raw", text="x" * 2**16, times=2**9 + 1)}, "agent/protocol"),
        ([step("raw", text='{"jsonrpc": "2.0", "id": 2, "error": "no"}\n'), HANG], {}, "agent/protocol"),
    ],
)
def test_an_agent_that_never_takes_up_the_task_records_no_run(project, work, turn, opening, rule):
    bot = Scripted(project).will(turn, **opening)
    (finding,) = refusal(work)
    assert (finding.rule, bool(finding.hint), bot.survivors) == (rule, True, [])
    assert len(project.show("notes").runs) == 1


def test_some_garbage_between_messages_does_no_harm(project):
    project.prose("notes")
    garbage = [
        "Loaded cached credentials.",
        "\xff\xfe\x00",
        "[1, 2]",
        "[" * 100_000,
        '{"jsonrpc": "2.0", "id": [], "result": 1}',
        '{"jsonrpc": "2.0", "method": "session/update", "params": {"update": 7}}',
        '{"jsonrpc": "2.0", "id": 9, "method": "fs/write_text_file", "params": {}}',
    ]
    Scripted(project).will(["One", step("raw", text="\n".join(garbage) + "\n"), " two \ud83d."])
    done = project.cli("run", "notes", "--agent", "bot", "--debug", "--", "Go.")
    assert (done.returncode, done.stdout[:7]) == (0, "One two")
    assert "Traceback" not in done.stderr


def test_a_runaway_turn_is_stopped_by_its_estimate(project, work):
    steps = [one for _ in range(3) for one in (step("context", used=4000), READ)]
    bot = Scripted(project, max_tokens=10_000).will([*steps, HANG])
    ran = work()
    assert (ran.exit_code, rules(ran.findings)) == (125, ["agent/token-cap"])
    assert ran.run.result.endswith("about 12,000 tokens")
    assert (len(bot.prompts), len(bot.heard("session/cancel")), ran.observations) == (1, 1, [])


def test_a_context_that_is_reported_again_is_not_spent_again(project, work):
    Scripted(project, max_tokens=10_000).will([*[step("context", used=4000)] * 9, step("end", tokens=4100)])
    ran = work()
    assert ran.exit_code == 0 and ran.run.result.endswith(", 4,100 tokens")


def test_an_agent_that_reports_nothing_is_measured_by_its_text(project, work):
    Scripted(project, max_tokens=10_000).will(["word " * 9000, HANG])
    assert rules(work().findings) == ["agent/token-cap"]


def test_an_overspent_turn_is_the_last(project, work):
    bot = Scripted(project, max_tokens=10_000).will(["Done.", step("end", tokens=50_000)])
    ran = work()
    assert (ran.exit_code, len(bot.prompts), ran.run.reflection) == (125, 1, "pending")
    assert "50,000 tokens, and its cap is 10,000" in ran.findings[0].message


def test_the_cap_of_the_day_counts_all_runs(project, work):
    bot = Scripted(project).will([step("end", tokens=6000)])
    configure(project, daily_tokens=10_000)
    with freeze_time("2030-01-04 12:00", tick=True):
        assert work().exit_code == 0
        assert rules(work().findings) == ["agent/daily-cap"]
        assert rules(refusal(work)) == ["agent/daily-cap"]
        assert bot.starts == 2
    with freeze_time("2030-01-05 12:00", tick=True):
        assert work().exit_code == 0


def test_a_model_is_chosen_through_the_protocol_or_refused(project, work):
    option = {
        "id": "m",
        "name": "Model",
        "category": "model",
        "type": "select",
        "currentValue": "a",
        "options": [],
    }
    bot = Scripted(project, model="small").will([], new={"configOptions": [option]}).will([])
    work()
    assert bot.heard("session/set_config_option") == [{"configId": "m", "sessionId": "s", "value": "small"}]
    assert rules(refusal(work)) == ["agent/model"]
