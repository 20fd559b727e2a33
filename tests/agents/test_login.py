"""What an agent needs to reach its model: a login, its provider's variables and its own folder."""

import pytest

import skillsmith
from tests.agents.scripted import Scripted, shell, step
from tests.harness import SWEEPER, refusal, rules


def offering(*methods):
    offered = [{"id": method, "name": method} for method in methods]
    return {"authMethods": offered, "agentCapabilities": {"auth": {"logout": {}}}}


CODEX = offering("chat-gpt", "api-key")


@pytest.fixture(autouse=True)
def one_key(monkeypatch):
    monkeypatch.delenv("CODEX_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")


@pytest.mark.parametrize(
    ("hello", "method"),
    [(CODEX, "api-key"), (offering("chatgpt", "codex-api-key", "openai-api-key"), "openai-api-key")],
)
def test_an_agent_that_wants_a_login_uses_its_key_and_forgets_it(project, work, hello, method):
    bot = Scripted(project, preset="codex").will(["Done."], initialize=hello, locked=True)
    assert work().stdout == "Done."
    assert bot.heard("authenticate") == [{"methodId": method}]
    assert bot.noted("heard")[-1]["method"] == "logout"


def test_a_login_that_works_is_left_alone(project, work):
    bot = Scripted(project, preset="codex").will(["Done."], initialize=CODEX)
    assert work().exit_code == 0
    assert bot.heard("authenticate") + bot.heard("logout") == []


@pytest.mark.parametrize(
    ("key", "opening", "tries"),
    [
        ("", {"initialize": CODEX}, 0),
        ("made-up", {"initialize": offering("chat-gpt")}, 0),
        ("made-up", {"initialize": CODEX, "authenticate": step("error", code=-32000, message="No")}, 1),
    ],
    ids=["no key", "only a browser", "a bad key"],
)
def test_otherwise_the_user_is_told_to_log_in(project, work, monkeypatch, key, opening, tries):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    bot = Scripted(project, preset="codex").will([], locked=True, **opening)
    assert rules(refusal(work)) == ["agent/login"]
    assert (len(bot.heard("authenticate")), bot.heard("logout")) == (tries, [])


@pytest.mark.parametrize(
    ("preset", "switch", "needed"),
    [
        ("claude", "CLAUDE_CODE_USE_BEDROCK", {"AWS_REGION", "AWS_SECRET_ACCESS_KEY"}),
        ("claude", "CLAUDE_CODE_USE_VERTEX", {"CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"}),
        ("claude", "CLAUDE_CODE_USE_FOUNDRY", {"ANTHROPIC_FOUNDRY_API_KEY"}),
        ("gemini", "GOOGLE_GENAI_USE_VERTEXAI", {"GOOGLE_APPLICATION_CREDENTIALS"}),
    ],
)
def test_a_providers_variables_go_along_only_when_it_is_on(
    project, work, monkeypatch, preset, switch, needed
):
    theirs = {"AWS_REGION", "AWS_SECRET_ACCESS_KEY", "CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"}
    theirs.add("ANTHROPIC_FOUNDRY_API_KEY")
    for name in theirs:
        monkeypatch.setenv(name, "made-up")
    bot = Scripted(project, preset=preset).will([])
    for value in ("0", "true"):
        monkeypatch.setenv(switch, value)
        work()
    assert [(env[switch], theirs & {*env}) for env in bot.noted("env")] == [("0", set()), ("true", needed)]


@pytest.mark.parametrize(
    ("preset", "variable", "inside", "usual"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json", ".claude"),
        ("codex", "CODEX_HOME", "auth.json", ".codex"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/x", ".gemini"),
        ("opencode", "XDG_DATA_HOME", "opencode/x", ".local/share/opencode"),
    ],
)
def test_the_sandbox_follows_a_moved_state_folder(
    project, home, monkeypatch, preset, variable, inside, usual
):
    project.adopt("sweeper", {**SWEEPER, "tests/cases.yaml": "- {name: a, prompt: Go.}"})
    (home / usual).mkdir(parents=True)
    monkeypatch.chdir(home)
    monkeypatch.setenv(variable, "moved")
    bot = Scripted(project, preset=preset).will([shell(f"echo > ${variable}/{inside}; echo > ~/{usual}/x")])
    skillsmith.run_cases_with_agent(project.library, "sweeper", "bot")
    assert (home / "moved" / inside).exists() and not (home / usual / "x").exists()
    assert bot.starts == 1


def test_a_case_cannot_choose_the_provider_or_the_state_folder(project):
    names = ("CLAUDE_CODE_USE_BEDROCK", "ANTHROPIC_BEDROCK_BASE_URL", "CLAUDE_CONFIG_DIR", "AWS_PROFILE")
    case = f"- {{name: a, prompt: Go., env: {{{', '.join(f'{name}: cases' for name in names)}}}}}"
    project.adopt("sweeper", {**SWEEPER, "tests/cases.yaml": case})
    bot = Scripted(project, preset="claude").will([])
    skillsmith.run_cases_with_agent(project.library, "sweeper", "bot")
    assert [name for name in names if bot.noted("env")[0].get(name) == "cases"] == ["AWS_PROFILE"]
