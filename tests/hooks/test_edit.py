import pytest

import skillsmith
from skillsmith.hooks import screen
from skillsmith.hosts.claude import Claude
from tests.harness import SWEEPER, write
from tests.hooks.hosts import HOSTS, answer, patch, payload, send, write_to


def denial(project, path):
    return screen.answer(Claude().event(payload(project, write_to("claude", path))))


@pytest.mark.parametrize("host", HOSTS)
def test_an_edit_is_denied_in_the_hosts_own_form(project, sweeper, host):
    reply = send(project, host, write_to(host, sweeper / "SKILL.md"), env={"SKILLSMITH_AGENT_RUN": "1"})

    if host == "gemini":
        decision, reason = reply["decision"], reply["reason"]
    else:
        said = reply["hookSpecificOutput"]
        assert said["hookEventName"] == "PreToolUse"
        decision, reason = said["permissionDecision"], said["permissionDecisionReason"]
    assert decision == "deny"
    assert "`skillsmith revise sweeper`" in reason
    assert f"{project.draft('sweeper')}/SKILL.md" in reason


def test_which_paths_are_guarded(project, sweeper):
    write(sweeper, {"inner/SKILL.md": SWEEPER["SKILL.md"], "tests/fixture/SKILL.md": "a fixture"})
    write(project.root, {".gitignore": "*.log\n", "skills/wild/SKILL.md": "", "skills/wild/CHANGELOG.md": ""})
    (project.root / "shortcut.py").symlink_to(sweeper / "scripts/sweep.py")
    guarded = [
        "skills/sweeper/scripts/sweep.py",
        "skills/sweeper/references/new/file.md",
        "skills/sweeper/CHANGELOG.md",
        "skills/sweeper/scripts/LEARNINGS.md",
        "skills/sweeper/tests/fixture/SKILL.md",
        "skills/wild/../sweeper/SKILL.md",
        ".claude/skills/sweeper/SKILL.md",
        "shortcut.py",
    ]
    free = [
        "README.md",
        "skills/sweeper/LEARNINGS.md",
        ".agents/skills/sweeper/LEARNINGS.archive.md",
        "skills/sweeper/inner/SKILL.md",
        "skills/sweeper/debug.log",
        "skills/sweeper/.env",
        "skills/sweeper/node_modules/a.js",
        "skills/sweeper-two/SKILL.md",
        "skills/wild/SKILL.md",
        str(project.draft("sweeper") / "SKILL.md"),
    ]
    assert [path for path in guarded + free if denial(project, path)] == guarded


def test_a_repository_that_is_one_skill_keeps_its_own_files_open(project):
    write(project.root, SWEEPER)
    skillsmith.adopt(project.library, ["."])
    paths = ["SKILL.md", "skillsmith.yaml", ".git/config", project.draft(".") / "SKILL.md"]
    assert [path for path in paths if denial(project, path)] == ["SKILL.md"]


@pytest.mark.parametrize(
    "body, denied",
    [
        ("*** Add File: a.txt\n+a\n*** Delete File: skills/sweeper/scripts/sweep.py", True),
        ("*** Update File: a.txt\n*** Move to: skills/sweeper/a.txt\n@@\n-a\n+b", True),
        ("*** Add File: a.txt\n+*** Delete File: skills/sweeper/SKILL.md", False),
    ],
)
def test_each_file_of_a_patch_counts(project, sweeper, body, denied):
    assert bool(send(project, "codex", patch(body))) == denied


@pytest.mark.parametrize(
    ("path", "old", "is_denied"),
    [
        ("scripts/sweep.py", "a", True),
        ("SKILL.md", "a", True),
        ("SKILL.md", "", False),
        ("notes.md", "a", False),
    ],
)
def test_gemini_finds_a_file_to_change_by_the_end_of_its_path(project, sweeper, path, old, is_denied):
    given = {"file_path": path, "old_string": old, "new_string": "b"}
    event = {"hook_event_name": "BeforeTool", "tool_name": "replace", "tool_input": given}
    assert bool(answer(project, event, host="gemini")) == is_denied
    write(project.root, {path: "The project's own."})
    assert not answer(project, event, host="gemini")
