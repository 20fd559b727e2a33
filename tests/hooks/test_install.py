import json
import os
import subprocess

import pytest

from skillsmith.hooks.install import install, status, uninstall
from tests.harness import refusal, rules, write
from tests.hooks.hosts import HOSTS, payload, write_to

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
THEIRS = {
    "theme": "深色",
    "hooks": {
        "SessionStart": [{"hooks": [{"type": "command", "command": "echo hello"}]}],
        "disabled": ["lint"],
    },
}


def installed(project):
    return [(place.host, place.scope) for place in status(project.root).hooks if place.installed]


@pytest.mark.parametrize("host", HOSTS)
def test_install_and_uninstall_from_anywhere_in_a_project(project, host):
    path, below = project.root / FILES[host], project.root / "src"
    below.mkdir()

    assert project.json("hooks", "install", host, cwd=below)["changed"]
    text = path.read_text()
    assert f"|| skillsmith hooks run {host} ||" in text
    assert "/" not in text.replace("/dev/null", "")
    assert not project.json("hooks", "install", host)["changed"]
    assert path.read_text() == text
    assert installed(project) == [(host, "project")]
    assert project.json("hooks", "uninstall", host)["changed"]
    assert not path.parent.exists()
    assert not project.json("hooks", "uninstall", host)["changed"]


@pytest.mark.parametrize("host", HOSTS)
def test_the_users_hook_works_without_path(project, sweeper, home, host):
    install(host, project.root, user=True)
    command = json.loads((home / FILES[host]).read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps(payload(project, write_to(host, sweeper / "SKILL.md")))

    done = subprocess.run(
        command,
        shell=True,
        input=event,
        capture_output=True,
        text=True,
        env={**os.environ, "PATH": os.defpath},
    )

    assert '"deny"' in done.stdout
    assert installed(project) == [(host, "user")]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n",
        json.dumps(THEIRS, indent="\t", ensure_ascii=False),
        "\ufeff" + json.dumps(THEIRS, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n",
    ],
)
def test_other_settings_come_back_byte_for_byte(project, text):
    real, path = project.root / "dotfiles.json", project.root / FILES["gemini"]
    real.write_bytes(text.encode())
    real.chmod(0o600)
    path.parent.mkdir()
    path.symlink_to(real)

    install("gemini", project.root)
    assert json.loads(real.read_bytes())["hooks"]["SessionStart"][0] == THEIRS["hooks"]["SessionStart"][0]
    assert uninstall("gemini", project.root).changed

    assert real.read_bytes() == text.encode()
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_stale_entry_is_replaced_and_its_neighbour_kept(project):
    theirs = {"type": "command", "command": "say done"}
    old = {"type": "command", "command": "/gone/bin/skillsmith hooks run claude"}
    write(project.root, {FILES["claude"]: json.dumps({"hooks": {"Stop": [{"hooks": [old, theirs]}]}})})
    assert rules(status(project.root).findings) == ["hooks/not-found", "hooks/partial"]

    install("claude", project.root)

    groups = json.loads((project.root / FILES["claude"]).read_text())["hooks"]["Stop"]
    commands = [[hook["command"] for hook in group["hooks"]] for group in groups]
    assert commands == [
        ["say done"],
        ["! command -v skillsmith >/dev/null || skillsmith hooks run claude || exit 1"],
    ]


@pytest.mark.parametrize(
    "content, cause",
    [
        (b'{\n"a": 1,\n}', "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"hooks": []}', "`hooks` is not an object"),
        (b'{"hooks": {"AfterAgent": {}}}', "`hooks.AfterAgent` is not a list"),
        (b'{"a": 1, "a": 2}', "`a` is given twice"),
        (b'{"a": 1} // mine', "would lose its comments"),
        (b"\xff\xfe{\x00}\x00", "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_kept_whole_is_left_alone(project, content, cause):
    write(project.root, {FILES["gemini"]: content})

    (finding,) = refusal(install, "gemini", project.root)

    assert cause in finding.message
    assert (project.root / FILES["gemini"]).read_bytes() == content
    assert installed(project) == []


def test_entries_pasted_into_a_file_with_comments_count(project):
    write(project.root, {FILES["gemini"]: '// mine\n{"url": "https://example.com/*"}'})
    (finding,) = refusal(install, "gemini", project.root)
    write(project.root, {FILES["gemini"]: f"// mine\n{finding.detail}"})

    assert installed(project) == [("gemini", "project")]
    assert not install("gemini", project.root).changed


def test_a_hosts_own_variable_moves_the_users_file(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    assert install("codex", project.root, user=True).path == tmp_path / "codex/hooks.json"


def test_install_warns_when_the_host_will_not_find_us(project, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    assert rules(install("claude", project.root).findings) == ["hooks/not-found", "hooks/subfolder"]


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(("program", "code"), [(None, 0), ("#!/bin/sh\nexit 2\n", 1)])
def test_a_missing_program_is_silent_and_a_failing_one_refuses_nothing(
    project, tmp_path, host, program, code
):
    hooks = json.loads(install(host, project.root).path.read_text())["hooks"]
    (command,) = {hook["command"] for event in hooks.values() for group in event for hook in group["hooks"]}
    if program:
        write(tmp_path, {"skillsmith": program})
        (tmp_path / "skillsmith").chmod(0o755)

    done = subprocess.run(command, shell=True, capture_output=True, env={"PATH": str(tmp_path)})

    assert (done.returncode, done.stdout, done.stderr) == (code, b"", b"")
