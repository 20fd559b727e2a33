import json
import subprocess
import sys
import time

import pytest

from tests.harness import SWEEPER, Project, write
from tests.hooks.hosts import answer, before_shell, payload, prompt, shell, start, stop, use, write_to
from tests.transcripts.writers import Claude

SCREEN = {"skillsmith", *(f"skillsmith.hooks{name}" for name in ("", ".screen", ".places"))}
SCREEN |= {
    "skillsmith.ownership",
    "skillsmith.local",
    *(f"skillsmith.hosts{name}" for name in ("", ".host", ".claude", ".codex", ".gemini")),
}


def imported(code, *args, stdin="", replies=False):
    argv = [sys.executable, "-X", "importtime", "-c", code, *args]
    done = subprocess.run(argv, input=stdin, capture_output=True, text=True, check=True)
    assert bool(done.stdout) == replies
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_an_event_that_does_not_concern_us_imports_only_json_and_the_screen(project, sweeper, tmp_path):
    write(project.folder("wild"), {**SWEEPER, "CHANGELOG.md": "# Changes\n"})
    write(project.root, {".claude/commands/deploy.md": "Deploy."})
    answer(project, use("claude", "sweeper"), "over")
    for event in [stop("claude"), *[prompt("claude", "Go on.")] * 3, stop("claude")]:
        answer(project, event, "over")
    quiet = [
        ("claude", payload(project, stop("claude"))),
        ("claude", payload(project, stop("claude"), "over")),
        ("claude", payload(project, prompt("claude", "Hello."), "over")),
        ("gemini", payload(project, prompt("gemini", "Hello."))),
        ("claude", payload(project, {"hook_event_name": "UserPromptExpansion", "command_name": "deploy"})),
        ("claude", payload(project, {"hook_event_name": "SubagentStart", "agent_type": "Explore"})),
        ("claude", payload(project, {"hook_event_name": "Notification"})),
        ("gemini", payload(project, write_to("gemini", "src/main.py"))),
        ("gemini", payload(project, write_to("gemini", "skills/wild/SKILL.md"))),
        ("gemini", payload(Project(tmp_path / "no-skills"), start())),
        ("codex", payload(project, write_to("codex", "README.md"))),
        ("codex", payload(project, shell("git status"))),
        ("gemini", payload(project, before_shell("gemini", "skillsmith list"))),
        ("codex", payload(project, {"hook_event_name": "UserPromptSubmit", "prompt": "What is in $PATH?"})),
    ]
    allowed = imported("import __future__, json, os") | SCREEN | {"skillsmith.__main__"}

    for host, event in quiet:
        code = "from skillsmith.__main__ import main; main()"
        assert imported(code, "hooks", "run", host, stdin=json.dumps(event)) - allowed == set(), event


def test_a_use_a_reminder_and_a_stop_that_passes_import_nothing_heavy(project, sweeper, tmp_path):
    write(project.folder("wild"), SWEEPER)
    time.sleep(0.06)  # Nothing is kept about a file that has only just changed.
    for name in ("sweeper", "wild"):
        answer(project, use("claude", name), "first")
    transcript = Claude()
    allowed = imported("import __future__, encodings.utf_8_sig, fcntl, json, os")

    for event, replies in [
        (use("claude", "wild"), False),
        (use("claude", "sweeper"), True),
        (stop("claude"), False),
        (prompt("claude", "Go on."), True),
    ]:
        path = transcript.play(("run", "npm test", 1)).save(tmp_path / "talk.jsonl")
        stdin = json.dumps(payload(project, event | {"transcript_path": str(path)}))
        code = "from skillsmith.__main__ import main; main()"
        loaded = imported(code, "hooks", "run", "claude", stdin=stdin, replies=replies) - allowed
        assert {name for name in loaded if not name.startswith("skillsmith")} == set(), event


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
