import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith.hooks import conversation, screen
from skillsmith.hooks import use as use_hook
from skillsmith.hosts.claude import Claude
from skillsmith.store.opening import locked
from tests.harness import CLEAR, SWEEPER, Project, edit, write
from tests.hooks.hosts import HOSTS, context, payload, send, shell, stop, use


def runs(project, name="sweeper"):
    """Those after the first, which is the adoption."""
    return [(run.id, run.trigger, run.reflection) for run in project.show(name).runs[1:]]


def answer(project, event, session="one"):
    return screen.answer(Claude().event(payload(project, event, session)))


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("shell", {"command": ["bash", "-lc", "cat skills/sweeper/SKILL.md"]}),
        ("exec_command", {"cmd": "cat SKILL.md", "workdir": "skills/sweeper"}),
    ],
)
def test_a_shell_read_comes_in_several_shapes(project, sweeper, tool, given):
    event = {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": given}
    assert "run R002" in context(send(project, "codex", event))


@pytest.mark.parametrize("host", HOSTS)
def test_a_use_is_recorded_and_its_stop_is_held_once(project, sweeper, host):
    project.cli("rule", "sweeper", "Miss junk sooner than hit a document.")

    assert context(send(project, host, use(host, "sweeper"))) == (
        "skillsmith governs the skill sweeper. This use is run R002.\n"
        "Follow its rules, which come from earlier runs:\n"
        "- Miss junk sooner than hit a document."
    )
    assert runs(project) == [("R002", host, "pending")]
    held = send(project, host, stop(host))
    assert held["decision"] == "block"
    assert "skillsmith reflect sweeper --run R002 --answers -" in held["reason"]
    assert send(project, host, stop(host, held=True)) is None
    assert send(project, host, stop(host)) is None


@pytest.mark.parametrize(
    "host, event",
    [
        ("claude", {"hook_event_name": "UserPromptExpansion", "command_name": "sweeper"}),
        ("codex", {"hook_event_name": "UserPromptSubmit", "prompt": "Tidy $HOME with $sweeper, please."}),
        ("codex", {"hook_event_name": "UserPromptSubmit", "prompt": "Use [$sweeper](/a/SKILL.md)"}),
    ],
)
def test_a_skill_that_the_user_names_is_a_use(project, sweeper, host, event):
    send(project, host, event)
    assert runs(project) == [("R002", host, "pending")]


def test_gemini_says_where_a_skill_is_whose_name_is_not_its_folders(project, sweeper):
    display = f"Skill **broom** activated. Resources loaded from `{sweeper}`:\n\nSKILL.md"
    send(project, "gemini", {**use("gemini", "broom"), "tool_response": {"returnDisplay": display}})
    assert runs(project) == [("R002", "gemini", "pending")]


def test_a_skill_that_failed_to_load_was_not_used(project, sweeper):
    failed = {**use("gemini", "sweeper"), "tool_response": {"error": {"message": "not found"}}}
    assert send(project, "gemini", failed) is None


def test_the_agent_hears_why_run_would_refuse(project, sweeper):
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    edit(sweeper / "scripts/sweep.py", "deleted", "removed")

    text = answer(project, use("claude", "sweeper"))

    assert "no safety net" in text
    assert "O001 (data-loss) is open: core.* matches core.md" in text
    assert "scripts/sweep.py" in text


def test_a_users_skill_is_found_from_another_project(project, sweeper, tmp_path):
    skillsmith.link(project.library, ["sweeper"], user=True)
    elsewhere = Project(tmp_path / "elsewhere")

    answer(elsewhere, use("claude", "sweeper"))

    assert "skillsmith reflect sweeper --run R002" in answer(elsewhere, stop("claude"))
    assert elsewhere.git("status", "--porcelain") == ""


def test_a_namesake_that_the_host_loads_instead_is_not_ours(project, sweeper, home):
    write(home / ".claude/skills/sweeper", SWEEPER)
    assert answer(project, use("claude", "sweeper")) is None


def test_a_skill_that_its_name_would_not_find_is_named_by_its_path(project, sweeper):
    write(project.root / ".claude/skills/broom", SWEEPER)
    write(project.folder("broom"), SWEEPER)
    skillsmith.adopt(project.library, [".claude/skills/broom"])
    answer(project, use("claude", "broom"))
    assert "skillsmith reflect ./.claude/skills/broom --run" in answer(project, stop("claude"))


def test_reading_a_draft_is_no_use(project, sweeper):
    assert send(project, "codex", shell(f"cat {project.draft('sweeper')}/SKILL.md")) is None


def test_loading_again_is_a_new_run_only_after_the_reflection(project, sweeper):
    answer(project, use("claude", "sweeper"))
    answer(project, use("claude", "sweeper"))
    assert answer(project, stop("claude"))
    skillsmith.reflect(project.library, "sweeper", CLEAR)
    answer(project, use("claude", "sweeper"))

    assert runs(project) == [("R002", "claude", "clear"), ("R003", "claude", "pending")]
    assert not answer(project, stop("claude"))


def test_a_run_that_is_reflected_on_holds_nothing(project, sweeper):
    answer(project, use("claude", "sweeper"))
    skillsmith.reflect(project.library, "sweeper", CLEAR)
    assert not answer(project, stop("claude"))


def test_a_skill_that_is_gone_holds_nothing(project, sweeper):
    answer(project, use("claude", "sweeper"))
    shutil.rmtree(sweeper)
    assert not answer(project, stop("claude"))


def test_parallel_conversations_each_answer_for_their_own_run(project, sweeper):
    sessions = ["a", "a", "b", "../c"]  # Twice the same: the project's hook and the user's.
    with ThreadPoolExecutor() as pool:
        told = list(
            pool.map(lambda s: context(send(project, "claude", use("claude", "sweeper"), s)), sessions)
        )
        held = list(pool.map(lambda s: send(project, "claude", stop("claude"), s), sessions))

    assert [id for id, _, _ in runs(project)] == ["R002", "R003", "R004"]
    assert held.count(None) == 1
    for text, hold in zip(told, held, strict=True):
        assert hold is None or f"--run {text[-5:-1]} " in hold["reason"]
    assert send(project, "claude", stop("claude"), "d") is None


def test_daily_holds_once_a_day_across_conversations(project, sweeper):
    write(project.root, {"skillsmith.yaml": "reflect: daily\n"})
    held = []
    for days, session in [(0, "a"), (0, "b"), (1, "a")]:
        with freeze_time(date.today() + timedelta(days)):
            answer(project, use("claude", "sweeper"), session)
            held.append(bool(answer(project, stop("claude"), session)))
    assert held == [True, False, True]


def test_an_old_conversation_is_forgotten(project, sweeper, home):
    answer(project, use("claude", "sweeper"), "old")
    with freeze_time(date.today() + timedelta(32)):
        answer(project, use("claude", "sweeper"), "new")
    assert len(list(home.glob(".local/state/skillsmith/conversations/*"))) == 1


def test_nothing_is_recorded_while_skillsmith_drives_the_agent(project, sweeper):
    driven = {"SKILLSMITH_AGENT_RUN": "1"}
    assert send(project, "claude", use("claude", "sweeper"), env=driven) is None
    assert runs(project) == []
    send(project, "claude", use("claude", "sweeper"))
    assert send(project, "claude", stop("claude"), env=driven) is None


def test_a_busy_library_does_not_keep_the_agent_waiting(project, sweeper, monkeypatch):
    project.cli("rule", "sweeper", "Ask first.")
    monkeypatch.setattr(use_hook, "BUSY_SECONDS", 0)
    with locked(project.library.home):
        text = answer(project, use("claude", "sweeper"))
        assert answer(project, use("claude", "sweeper")) == text
        held = answer(project, stop("claude"))
    ((run, _, _),) = runs(project)
    assert f"This use is run {run}." in text
    assert "- Ask first." in text
    assert f"--run {run} " in held
    assert run in (sweeper / "LEARNINGS.md").read_text()


def test_a_use_outlasts_another_hook_that_is_stuck(project, sweeper, monkeypatch):
    monkeypatch.setattr(conversation, "LOCK_SECONDS", 0)
    with conversation.joined(Claude().event(payload(project, stop("claude"), "one"))):
        assert "This use is run R002." in answer(project, use("claude", "sweeper"))


def test_many_long_rules_are_cut_to_what_the_host_passes_on(project, sweeper):
    token = "ghp_" + "a1B2" * 9
    with (sweeper / "LEARNINGS.md").open("a") as ledger:
        ledger.write(f"- Log in with {token}\n")
        ledger.writelines(f"- {number} {'规则' * 400}\n" for number in range(50))

    text = answer(project, use("claude", "sweeper"))

    assert 8_000 < len(text.encode()) < 10_000
    assert token not in text
    assert text.endswith(" more: `skillsmith show sweeper`")


def test_one_hold_keeps_each_skills_command_whole(project):
    names = [f"notes-{number}" for number in range(5)]
    for name in names:
        project.prose(name)
        for number in range(6):
            project.observe(name, text=f"{number} {'报告重复' * 30}")
        answer(project, use("claude", name))

    first, second = answer(project, stop("claude")), answer(project, stop("claude"))

    assert len(first.encode()) < 10_000
    assert [f"reflect {name} --run R002" in first for name in names] == [True] * 4 + [False]
    assert first.count("\nEOF") == 4
    assert "reflect notes-4 --run R002" in second
