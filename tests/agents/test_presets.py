import pytest

from skillsmith.agents import presets
from tests.harness import refusal, write


def find(project, name, settings=""):
    write(project.root, {"skillsmith.yaml": settings})
    return presets.find(project.library.home, name)


@pytest.mark.parametrize(
    ("name", "entry", "words"),
    [
        ("gemini", "{model: small}", ("gemini", "--acp")),
        ("critic", "{preset: gemini, model: small}", ("gemini", "--acp")),
        (
            "critic",
            "{command: /opt/gemini --acp 'a b' $HOME;, model: small}",
            ("/opt/gemini", "--acp", "a b", "$HOME;"),
        ),
    ],
)
def test_a_defined_agent_builds_on_its_preset(project, monkeypatch, name, entry, words):
    monkeypatch.setenv("GEMINI_API_KEY", "for-gemini")
    monkeypatch.setenv("OPENAI_API_KEY", "for-codex")
    agent = find(project, name, f"agents:\n  {name}: {entry}\n")
    env = agent.environment()
    assert agent.words == words
    assert (env["GEMINI_API_KEY"], env["GEMINI_MODEL"], env.get("OPENAI_API_KEY")) == (
        "for-gemini",
        "small",
        None,
    )


def test_relative_paths_start_at_the_settings(project):
    write(project.root, {"bin/agent": ""})
    (project.root / "bin/agent").chmod(0o755)
    agent = find(project, "own", "agents: {own: {command: bin/agent ./role.txt}}")
    assert agent.command() == [str(project.root / "bin/agent"), str(project.root / "role.txt")]


@pytest.mark.parametrize("name", presets.PRESETS)
def test_a_missing_agent_says_how_to_get_it(project, monkeypatch, name):
    agent = find(project, name)
    monkeypatch.setenv("PATH", str(project.root))
    (finding,) = refusal(agent.command)
    assert (finding.rule, finding.hint) == ("agent/missing", presets.PRESETS[name].install)
    assert "install" in finding.hint


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("", "there is no agent `own`"),
        ("agents: {own: {}}", "nothing says how to start it"),
        ("agents: {own: {preset: gemeni}}", "there is no preset `gemeni`"),
        ('agents: {own: {command: "a \'b"}}', "not a command line"),
        ("agents: {own: {command: a, alow: [read]}}", "agents.own.alow: unknown key"),
        ("agents: {own: {command: a, allow: [write]}}", "'edit'"),
        ("agents: {own: {command: a, env: [KEY=1]}}", "names, not values"),
        ("agents: {own: {command: a, timeout: 0}}", "greater than 0"),
    ],
)
def test_faulty_definitions(project, settings, said):
    (finding,) = refusal(find, project, "own", settings)
    assert said in finding.message and finding.hint
