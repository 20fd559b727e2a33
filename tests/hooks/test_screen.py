import json
import subprocess
import sys

import pytest

from tests.harness import SWEEPER, Project, write
from tests.hooks.hosts import before_shell, payload, send, shell, start, stop, use, write_to

SCREEN = {"skillsmith", *(f"skillsmith.hooks{name}" for name in ("", ".screen", ".places"))}
SCREEN |= {
    "skillsmith.ownership",
    *(f"skillsmith.hosts{name}" for name in ("", ".host", ".claude", ".codex", ".gemini")),
}


def imported(code, *args, stdin=""):
    argv = [sys.executable, "-X", "importtime", "-c", code, *args]
    done = subprocess.run(argv, input=stdin, capture_output=True, text=True, check=True)
    assert done.stdout == ""
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_an_event_that_does_not_concern_us_imports_only_json_and_the_screen(project, sweeper, tmp_path):
    write(project.folder("wild"), {**SWEEPER, "CHANGELOG.md": "# Changes\n"})
    send(project, "claude", use("claude", "sweeper"), "held")
    send(project, "claude", stop("claude"), "held")
    quiet = [
        ("claude", payload(project, stop("claude"))),
        ("claude", payload(project, stop("claude"), "held")),
        ("claude", payload(project, use("claude", "wild"))),
        ("claude", payload(project, {"hook_event_name": "Notification"})),
        ("gemini", payload(project, write_to("gemini", "src/main.py"))),
        ("gemini", payload(project, write_to("gemini", "skills/wild/SKILL.md"))),
        ("gemini", payload(Project(tmp_path / "no-skills"), start())),
        ("codex", payload(project, write_to("codex", "README.md"))),
        ("codex", payload(project, shell("git status"))),
        ("gemini", payload(project, before_shell("gemini", "skillsmith list"))),
        ("codex", payload(project, {"hook_event_name": "UserPromptSubmit", "prompt": "What is in $PATH?"})),
    ]
    allowed = imported("import json, os") | SCREEN | {"skillsmith.__main__"}

    for host, event in quiet:
        code = "from skillsmith.__main__ import main; main()"
        assert imported(code, "hooks", "run", host, stdin=json.dumps(event)) - allowed == set(), event


@pytest.mark.parametrize(
    "stdin",
    [
        "[]",
        "null",
        '{"hook_event_name": ["Stop"]}',
        '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": 7, "cwd": null}',
        '{"hook_event_name": "Stop", "session_id": "\\ud800/../x"}',
    ],
)
def test_an_event_of_another_shape_is_dismissed(project, stdin):
    done = project.cli("hooks", "run", "claude", stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("stdin", ["", "{not json"])
def test_what_is_no_event_blocks_nothing(project, stdin):
    done = project.cli("hooks", "run", "gemini", stdin=stdin)
    assert done.returncode == 0
    assert json.loads(done.stdout).keys() == {"systemMessage"}
    assert "the event is not JSON" in done.stdout


@pytest.mark.parametrize("args", [[], ["cursor"], ["claude", "--bogus"]])
def test_wrong_usage_does_not_exit_with_the_code_that_blocks(project, args):
    done = project.cli("hooks", "run", *args)
    assert done.returncode == 1
    assert "skillsmith hooks install HOST" in done.stderr


def test_broken_settings_are_told_to_the_person_and_hold_nothing(project, sweeper):
    send(project, "claude", use("claude", "sweeper"))
    write(project.root, {"skillsmith.yaml": "reflekt: daily\n"})

    reply = send(project, "claude", stop("claude"))

    assert reply.keys() == {"systemMessage"}
    assert "reflekt" in reply["systemMessage"]
