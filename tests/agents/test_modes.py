"""An agent that approves by itself never consults our lists, so it is put in a mode that asks."""

import pytest

import skillsmith
from skillsmith.agents import modes as holding
from skillsmith.agents.watcher import Watcher
from tests.agents.scripted import HANG, LISTEN, Scripted, modes, option, step, tool
from tests.harness import SWEEPER, refusal, rules

CLAUDE = ("auto", "default", "acceptEdits", "plan", "bypassPermissions")
REFUSES = [step("error", code=-32602, message="Mode is not available")]


class Notes(Watcher):
    text = ""

    def note(self, text):
        self.text += f"{text}\n"


def options(*offered):
    return {"configOptions": list(offered)}


def switch(mode):
    return step("update", what="current_mode_update", currentModeId=mode)


def told(bot):
    """The settings that it was sent, in their order among the prompts."""
    sent = [
        one for one in bot.noted("heard") if one.get("method", "").startswith(("session/set", "session/pr"))
    ]
    return [one["params"].get("modeId", one["params"].get("value", "prompt")) for one in sent]


GROUPED = option(
    "mode",
    "agent",
    options=[{"group": "g", "name": "g", "options": option("", "agent", "read-only")["options"]}],
)


@pytest.mark.parametrize(
    ("new", "settings", "expected"),
    [
        (modes(*CLAUDE), {}, ["default"]),
        (modes(*CLAUDE) | options(option("mode", *CLAUDE)), {"preset": "claude"}, ["default"]),
        (modes("yolo", "autoEdit", "default"), {}, ["default"]),
        (modes("auto", "smart_approve", "chat", "approve"), {}, ["approve"]),
        (modes("code", "ask"), {}, ["ask"]),
        (modes("plan", "build"), {"preset": "opencode"}, ["build"]),
        (modes("turbo", "careful", "ask"), {"mode": "careful"}, ["careful"]),
        (options(GROUPED), {}, ["read-only"]),
        (options(option("x", "full-access", "read-only", category="mode")), {}, ["read-only"]),
        (options(option("approval_policy", "never", "on-request")), {}, ["on-request"]),
        (modes(*CLAUDE) | options(option("allow_all", "on", "off")), {}, ["off", "default"]),
        (options(option("autoApprove", True)), {}, [False]),
        (
            modes("default", "auto") | options(option("model", "auto", "default"), option("fast", True)),
            {},
            [],
        ),
    ],
)
def test_it_is_in_a_mode_that_asks_before_it_gets_the_task(project, work, new, settings, expected):
    bot = Scripted(project, **settings).will(["Done."], new=new)
    assert work().exit_code == 0
    assert told(bot) == [*expected, "prompt", "prompt", "prompt"]


@pytest.mark.parametrize(
    ("opening", "settings", "said"),
    [
        ({"new": modes("yolo", "acceptEdits")}, {}, "offers no mode that is known to ask"),
        ({"new": modes(*CLAUDE), "set": REFUSES}, {}, "did not agree to `default`"),
        ({"new": modes(*CLAUDE), "set": []}, {}, "did not agree to `default`"),
        ({"new": modes(*CLAUDE), "set": [switch("auto"), step("result")]}, {}, "does not stay in `default`"),
        (
            {
                "new": options(option("mode", *CLAUDE)),
                "set": [step("result", **options(option("mode", *CLAUDE)))],
            },
            {},
            "does not stay in `default`",
        ),
        ({"new": modes(*CLAUDE)}, {"mode": "manaul"}, "has no mode `manaul`"),
    ],
)
def test_an_agent_that_cannot_be_made_to_ask_gets_no_task(
    project, work, monkeypatch, opening, settings, said
):
    if opening.get("set") == []:
        monkeypatch.setattr(holding, "ANSWER_SECONDS", 0.1)
    bot = Scripted(project, **settings).will(["Done."], **opening)
    (finding,) = refusal(work)
    assert (finding.rule, bot.prompts, bot.survivors) == ("agent/mode", [], [])
    assert said in finding.message and "`mode`" in finding.hint


@pytest.mark.parametrize(
    ("new", "change"),
    [
        (modes("default", "auto"), switch("auto")),
        (modes("default", "auto") | options(option("mode", "default", "auto")), switch("auto")),
        (
            options(option("mode", "default", "auto")),
            step("update", what="config_option_update", **options(option("mode", "auto", "default"))),
        ),
    ],
)
def test_a_switch_in_the_middle_of_a_turn_is_set_back(project, work, new, change):
    bot, notes = Scripted(project).will([change, LISTEN, "Done."], new=new), Notes()
    assert work(watcher=notes).exit_code == 0
    assert told(bot) == ["prompt", "default", "prompt", "prompt"]
    assert "bot was in the mode `auto`, and is now set to `default`" in notes.text


def test_a_switch_at_the_end_of_a_turn_is_set_back_before_the_next(project, work):
    bot = Scripted(project).will(["Done.", switch("auto")], new=modes("default", "auto"))
    assert work().exit_code == 0
    assert told(bot) == ["prompt", "default", "prompt", "prompt"]


@pytest.mark.parametrize(
    ("rest", "opening"),
    [
        ([LISTEN, HANG], {"new": modes("default", "yolo"), "set": REFUSES}),
        ([], {"new": modes("default", "yolo"), "set": REFUSES}),
        ([HANG], {}),
    ],
    ids=["at work", "as it finishes", "with no modes on offer"],
)
def test_a_switch_that_cannot_be_undone_stops_the_work(project, work, rest, opening):
    bot = Scripted(project).will(["Half", switch("yolo"), *rest], **opening)
    ran = work()
    assert (ran.exit_code, rules(ran.findings), ran.observations) == (125, ["agent/mode"], [])
    assert (len(bot.prompts), bot.survivors) == (1, [])


def test_a_mode_of_unknown_meaning_is_pointed_out(project, work):
    Scripted(project).will(["Done."], new=modes("act", "architect"))
    assert work(watcher=(notes := Notes())).exit_code == 0
    assert "the mode `act`, which is not known to ask" in notes.text


def test_in_the_sandbox_too_the_mode_is_set_and_an_unasked_tool_is_pointed_out(project):
    project.adopt("sweeper", {**SWEEPER, "tests/cases.yaml": "- {name: a, prompt: Go.}"})
    bot, notes = Scripted(project).will([tool("execute", "make", asks=False)], new=modes(*CLAUDE)), Notes()
    skillsmith.run_cases_with_agent(project.library, "sweeper", "bot", watcher=notes)
    assert told(bot) == ["default", "prompt"]
    assert "did not ask first, so only the sandbox limited it: execute: make" in notes.text
