"""What counts as a use, and what the agent is told on one."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from freezegun import freeze_time

import skillsmith
from skillsmith import local
from skillsmith.hooks.conversation import Conversation
from skillsmith.hosts.claude import Claude
from skillsmith.store.opening import locked
from tests.harness import SWEEPER, Project, contents, edit, write
from tests.hooks.hosts import HOSTS, answer, context, payload, prompt, send, shell, start, stop, use


def uses(project, name="sweeper"):
    return sum(one.uses for one in project.show(name).versions)


def typed(name, **more):
    return {"hook_event_name": "UserPromptExpansion", "command_name": name, "prompt": f"/{name}", **more}


@pytest.mark.parametrize("host", HOSTS)
def test_a_quiet_use_changes_no_file_takes_no_turn_and_says_little(project, sweeper, host):
    answer(project, use(host, "sweeper"), "first", host)
    before = contents(project.root)

    told = context(send(project, host, use(host, "sweeper")))

    assert len(told.encode()) < 400
    assert "skillsmith learn sweeper" in told
    assert "skillsmith run sweeper" in told
    assert send(project, host, stop(host)) is None
    assert contents(project.root) == before
    assert uses(project) == 2


def test_a_prose_skill_has_no_line_on_run(project):
    project.prose()
    assert "skillsmith run" not in answer(project, use("claude", "notes"))


@pytest.mark.parametrize(
    ("host", "event"),
    [
        ("claude", typed("sweeper")),
        ("claude", typed("sweeper", command_source="projectSettings")),
        ("codex", prompt("codex", "Tidy $HOME with $sweeper, please.")),
        ("codex", prompt("codex", "请用$sweeper清理")),
        ("codex", prompt("codex", "Use `$sweeper`: now")),
        ("codex", prompt("codex", "Use [$broom](.agents/skills/sweeper/SKILL.md)")),
        ("codex", shell(["bash", "-lc", "cat skills/sweeper/SKILL.md"])),
        ("codex", shell("") | {"tool_input": {"cmd": "cat SKILL.md", "workdir": "skills/sweeper"}}),
    ],
)
def test_a_use_comes_in_many_shapes(project, sweeper, host, event):
    answer(project, event, host=host)
    assert uses(project) == 1


@pytest.mark.parametrize(
    ("host", "event"),
    [
        ("claude", typed("sweeper", command_source="plugin")),
        ("claude", typed("sweeper", command_source="userSettings")),
        ("claude", use("claude", "tools:sweeper")),
        ("claude", prompt("claude", "Use $sweeper")),
        ("codex", prompt("codex", "Use $sweeper-two")),
        ("codex", prompt("codex", "Use [$sweeper](/elsewhere/SKILL.md) or [$sweeper](app://sweeper)")),
        ("gemini", {**use("gemini", "sweeper"), "tool_response": {"error": {"message": "not found"}}}),
    ],
)
def test_what_only_looks_like_a_use(project, sweeper, host, event):
    assert answer(project, event, host=host) is None


def test_gemini_says_where_a_skill_is_whose_name_is_not_its_folders(project, sweeper):
    display = f"Skill **broom** activated. Resources loaded from `{sweeper}`:\n\nSKILL.md"
    answer(project, {**use("gemini", "broom"), "tool_response": {"returnDisplay": display}}, host="gemini")
    assert uses(project) == 1


def test_a_plugins_skill_is_ours_in_the_plugins_own_repository(project, sweeper):
    write(project.root, {".claude-plugin/plugin.json": '{"name": "tools"}'})
    assert answer(project, use("claude", "other:sweeper")) is None
    assert answer(project, typed("tools:sweeper", command_source="plugin"))


@pytest.mark.parametrize(
    "listed",
    ["skills: lint, sweeper", "skills: ['lint',\n  \"sweeper\"]", "skills:  # Both\n  - lint\n\n  - sweeper"],
)
@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_subagent_gets_the_rules_of_the_skills_that_it_preloads(project, sweeper, listed, saved):
    project.prose()
    skillsmith.rule(project.library, "sweeper", "Ask first.")
    definition = f"---\nname: janitor\n{listed}\ndescription: notes\n---\nskills: notes\n"
    write(project.root / ".claude/agents", {"team/a.md": saved(definition).encode()})

    told = answer(project, {"hook_event_name": "SubagentStart", "agent_type": "janitor"})

    assert "- Ask first." in told
    assert "notes" not in told
    assert answer(project, {"hook_event_name": "SubagentStart", "agent_type": "Explore"}) is None


def test_the_agent_hears_of_every_open_red_and_a_broken_seal(project, sweeper):
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    project.observe("sweeper", "crash", "it dies on an empty folder")
    edit(sweeper / "scripts/sweep.py", "deleted", "removed")

    text = answer(project, use("claude", "sweeper"))

    assert text.count("O001 (data-loss) is open: core.* matches core.md") == 1
    assert "O002 (crash) is open" in text
    assert "scripts/sweep.py" in text


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_folder_that_an_installer_reset_is_reported_and_keeps_its_rules(project, sweeper, is_committed):
    skillsmith.rule(project.library, "sweeper", "Ask first.")
    project.commit_all()
    skillsmith.rule(project.library, "sweeper", "Never committed.")
    shutil.rmtree(sweeper)
    write(sweeper, SWEEPER)
    if is_committed:
        project.commit_all()

    text = answer(project, use("claude", "sweeper"))

    assert "Before you use sweeper, tell the user" in text
    assert "- Never committed.\n- Ask first." in text


def test_an_ungoverned_neighbour_is_left_alone(project, sweeper):
    write(project.folder("wild"), SWEEPER)
    assert not answer(project, use("claude", "wild"))
    assert answer(project, stop("claude")) is None


def test_what_is_kept_for_the_next_use_never_outlives_a_change(project, sweeper, home):
    def told():
        time.sleep(0.06)  # A file that has only just changed keeps anything from being kept.
        return answer(project, use("claude", "sweeper"))

    told()
    assert len(list(home.glob(".cache/skillsmith/handovers/*"))) == 1
    skillsmith.learn(project.library, "sweeper", "Ask first.")
    assert "Ask first." in told()
    with locked(project.library.home), pytest.MonkeyPatch.context() as patch:
        patch.setattr("skillsmith.store.opening.BUSY_SECONDS", 0)
        skillsmith.learn(project.library, "sweeper", "List what goes.")
        assert "List what goes." in told()
    write(sweeper, {"scripts/more.py": "print()\n"})
    assert "more.py" not in told()
    project.git("add", "skills/sweeper/scripts/more.py")
    assert "more.py" in told()
    project.git("rm", "--cached", "skills/sweeper/scripts/more.py")
    assert "more.py" not in told()
    edit(sweeper / "scripts/sweep.py", "deleted", "removed")
    assert "sweep.py" in told()


def test_a_users_skill_has_each_projects_own_rules(project, sweeper, tmp_path):
    skillsmith.link(project.library, ["sweeper"], user=True)
    shop, blog = Project(tmp_path / "shop"), Project(tmp_path / "blog")
    skillsmith.learn(shop.library, "sweeper", "Spare the invoices.", here=True)

    assert "invoices" in answer(shop, use("claude", "sweeper"), "a")
    assert "invoices" not in answer(blog, use("claude", "sweeper"), "b")
    assert "skillsmith reflect sweeper --run U1" in answer(shop, stop("claude"), "a")
    assert shop.git("status", "--porcelain") == ""


def test_a_namesake_that_the_host_loads_instead_is_not_ours(project, sweeper, home):
    write(home / ".claude/skills/sweeper", SWEEPER)
    assert answer(project, use("claude", "sweeper")) is None


def test_a_skill_that_its_name_would_not_find_is_named_by_its_path(project, sweeper):
    write(project.root / ".claude/skills/broom", SWEEPER)
    write(project.folder("broom"), SWEEPER)
    skillsmith.adopt(project.library, [".claude/skills/broom"])
    assert "skillsmith learn ./.claude/skills/broom " in answer(project, use("claude", "broom"))
    assert "skillsmith reflect ./.claude/skills/broom --run" in answer(project, stop("claude"))


def test_reading_a_draft_is_no_use(project, sweeper):
    assert answer(project, shell(f"cat {project.draft('sweeper')}/SKILL.md"), host="codex") is None


def test_loading_again_is_a_new_use_only_in_a_new_turn(project, sweeper):
    for event in (use("claude", "sweeper"), use("claude", "sweeper"), stop("claude")):
        answer(project, event)
    assert uses(project) == 1
    answer(project, use("claude", "sweeper"))
    assert uses(project) == 2


def test_parallel_conversations_lose_no_count(project, sweeper):
    sessions = ["a", "a", "b", "../c"]  # Twice the same: the project's hook and the user's.
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda s: send(project, "claude", use("claude", "sweeper"), s), sessions))
        held = list(pool.map(lambda s: send(project, "claude", stop("claude"), s), sessions))
    assert uses(project) == 3
    assert held.count(None) == 3


def test_an_old_conversation_is_forgotten(project, sweeper, home):
    answer(project, use("claude", "sweeper"), "old")
    with freeze_time(date.today() + timedelta(32)):
        answer(project, use("claude", "sweeper"), "new")
    assert len(list(home.glob(".local/state/skillsmith/conversations/*"))) == 1


def test_nothing_is_counted_while_skillsmith_drives_the_agent(project, sweeper, monkeypatch):
    monkeypatch.setenv("SKILLSMITH_AGENT_RUN", "1")
    assert answer(project, use("claude", "sweeper")) is None
    assert uses(project) == 0


def test_a_use_outlasts_another_hook_that_is_stuck(project, sweeper, monkeypatch):
    with Conversation(Claude().event(payload(project, stop("claude")))):
        monkeypatch.setattr(local, "LOCK_SECONDS", 0)
        answer(project, use("claude", "sweeper"))
    assert uses(project) == 1


@pytest.mark.parametrize("broken", ["state", "settings"])
def test_the_rules_arrive_whatever_else_is_broken(project, sweeper, monkeypatch, broken):
    skillsmith.rule(project.library, "sweeper", "Ask first.")
    if broken == "state":
        monkeypatch.setenv("XDG_STATE_HOME", str(sweeper / "SKILL.md"))
    else:
        write(project.root, {"skillsmith.yaml": "reflekt: daily\n"})

    text = answer(project, use("claude", "sweeper"))

    assert "- Ask first." in text
    assert ("not counted" if broken == "state" else "reflekt") in text


def test_of_many_long_rules_the_newest_get_through(project, sweeper):
    token = "ghp_" + "a1B2" * 9
    with (sweeper / "LEARNINGS.md").open("a") as ledger:
        ledger.writelines(f"- {number} {'规则' * 200}\n" for number in range(50))
        ledger.write(f"- Log in with {token}\n")

    text = answer(project, use("claude", "sweeper"))

    assert 8_000 < len(text.encode()) < 10_000
    assert token not in text
    assert text.index("- Log in with") < text.index(f"- 49 {'规则' * 200}\n") < text.index("- 48 ")
    assert text.endswith(" more: `skillsmith show sweeper`")


@pytest.mark.parametrize("host", HOSTS)
def test_the_rules_come_again_after_a_compaction(project, sweeper, host):
    answer(project, use(host, "sweeper"), host=host)
    skillsmith.learn(project.library, "sweeper", "Ask first.")
    for _ in range(5):
        answer(project, prompt(host, "Go on."), host=host)

    def compacted(session):
        if host != "gemini":
            return answer(project, start("compact"), session, host)
        answer(project, {"hook_event_name": "PreCompress", "trigger": "manual"}, session, host)
        return answer(project, prompt(host, "Go on."), session, host)

    assert "- Ask first." in compacted("one")
    assert not answer(project, prompt(host, "Go on."), host=host)
    assert not compacted("another")


def test_a_compaction_recalls_a_renamed_skill_and_passes_over_a_removed_one(project):
    for name in ("notes", "minutes"):
        project.prose(name)
        skillsmith.learn(project.library, name, f"Date the {name}.")
        answer(project, use("claude", name))
    assert project.cli("rename", "notes", "jottings").returncode == 0
    assert project.cli("remove", "minutes", "--yes").returncode == 0

    recalled = answer(project, start("compact"))

    assert "rules of jottings" in recalled and "- Date the notes." in recalled
    assert "minutes" not in recalled


@pytest.mark.parametrize("host", HOSTS)
def test_the_next_three_prompts_bring_a_reminder(project, sweeper, host):
    answer(project, use(host, "sweeper"), host=host)
    held = answer(project, stop(host), host=host)
    assert not answer(project, prompt(host, held), host=host)

    told = [answer(project, prompt(host, "No, not that."), host=host) or "" for _ in range(5)]

    assert ["skillsmith learn sweeper" in text for text in told] == [True] * 3 + [False] * 2
    assert "\n" not in told[0]


def test_one_prompt_is_one_reminder_however_often_we_hear_of_it(project, sweeper):
    answer(project, typed("sweeper", prompt_id="0"))
    told = [answer(project, prompt("claude", "Hm.") | {"prompt_id": id}) for id in "0112233"]
    assert list(map(bool, told)) == [False, True, False, True, False, True, False]


def test_gemini_is_told_how_to_read_the_brackets_that_it_escapes(project, sweeper):
    assert "&lt;" not in context(send(project, "gemini", use("gemini", "sweeper")))
    skillsmith.rule(project.library, "sweeper", "Keep files < 1 MB.")
    assert "&lt;" in context(send(project, "gemini", use("gemini", "sweeper")))
