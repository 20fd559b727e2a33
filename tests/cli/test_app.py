"""What every command promises: exit codes, one JSON object, and one clear message for bad input."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from skillsmith.cli.app import run
from skillsmith.cli.reference import leaves
from tests.harness import CLEAR, Project, contents, edit, rules, write

OBSERVE = ("observe", "notes", "it repeats itself", "--category", "noise", "--evidence", "line 3")


def one_message(project, *args, **options):
    """The command's exit code and its only finding. Nothing may have changed."""
    before = contents(project.root)
    done = project.cli(*args, "--json", **options)
    answer = json.loads(done.stdout)
    assert contents(project.root) == before
    (finding,) = answer["findings"]
    assert answer["ok"] is False and finding["hint"]
    return done.returncode, finding


def test_a_missing_skill(project):
    project.prose()
    code, finding = one_message(project, "show", "ntoes")
    assert (code, finding["rule"], finding["hint"]) == (2, "skill/not-found", "did you mean `notes`?")


@pytest.mark.parametrize("args", [("new", "other", "-d", "x"), OBSERVE, ("adopt", "--all")])
def test_a_missing_git(project, tmp_path, args):
    project.prose()
    code, finding = one_message(project, *args, env={"PATH": str(tmp_path)})
    assert (code, finding["rule"]) == (2, "git/missing")


def test_checking_an_ungoverned_skill_needs_no_git(project, tmp_path):
    write(project.folder("plain"), {"SKILL.md": "---\nname: plain\ndescription: x\n---\n"})
    assert project.cli("check", env={"PATH": str(tmp_path)}).stdout == "1 skill checked: nothing found.\n"


@pytest.mark.parametrize("in_git", [True, False])
def test_no_git_identity(tmp_path, home, in_git):
    project = Project(tmp_path / "project", init=in_git)
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    code, finding = one_message(project, "new", "notes", "-d", "x")
    assert (code, finding["rule"]) == (2, "git/no-identity")
    assert not (project.root / "skills").exists()


@pytest.mark.parametrize(
    ("path", "text", "args", "rule", "line"),
    [
        ("skillsmith.yaml", "commit_ledger: true\ncomit: 1\n", OBSERVE, "settings/invalid", 2),
        ("skillsmith.yaml", "a: [\n", OBSERVE, "settings/invalid", 2),
        (
            "answers.yaml",
            "noise:\n  checked: a: b\n",
            ("reflect", "notes", "--answers", "answers.yaml"),
            "answers/invalid",
            2,
        ),
        ("skills/notes/tests/cases.yaml", "- name: a\n\targs: []\n", ("test", "notes"), "cases/invalid", 2),
    ],
)
def test_broken_yaml(project, path, text, args, rule, line):
    project.prose()
    write(project.root, {path: text})
    code, finding = one_message(project, *args)
    assert (code, finding["rule"], finding["path"], finding["line"]) == (2, rule, path, line)


def test_an_unreadable_row_is_reported_and_left_as_it_is(project):
    ledger = project.prose() / "LEARNINGS.md"
    row = "| O007 | 03/04/2027 | | 🟡 | noise | odd | x | | watching | |\n"
    edit(ledger, "\n## Rules", f"{row}\n## Rules")
    code, finding = one_message(project, "check")
    assert (code, finding["rule"], "ambiguous" in finding["message"]) == (1, "ledger/unreadable", True)
    assert ledger.read_text().splitlines(keepends=True)[finding["line"] - 1] == row
    answer = project.json(*OBSERVE)
    assert (answer["observations"][0]["id"], rules(answer["findings"])) == ("O008", ["ledger/unreadable"])
    assert row in ledger.read_text()


@pytest.mark.parametrize(
    "args",
    [
        ("nonsense",),
        ("show",),
        ("list", "--nonsense"),
        ("apply", "notes", "-m", "x"),
        ("apply", "notes", "-m", "two", "words", "--planned"),
        ("review", "notes", "O1", "--holds", "--drop"),
        ("audit", "--as-of", "soon"),
        ("adopt",),
    ],
)
def test_wrong_usage(project, args):
    code, finding = one_message(project, *args)
    assert (code, finding["rule"].partition("/")[0]) == (2, "usage")


def test_apply_never_waits_without_a_terminal(project):
    project.prose()
    edit(project.draft("notes") / "SKILL.md", "step by step", "briefly")
    code, finding = one_message(project, "apply", "notes", "--planned", "-m", "Shorter")
    assert (code, "--yes" in finding["hint"]) == (2, True)


def test_the_loop_in_json(project):
    assert project.json("new", "notes", "--description", "Take notes.")["version"] == "0.1.0"
    assert "consistency" in project.json("reflect", "notes")["prompt"]
    assert project.json("reflect", "notes", "--answers", "-", stdin=json.dumps(CLEAR))["runs"] == ["R001"]
    assert [project.json(*OBSERVE)["observations"][0]["due"] for _ in range(2)] == [False, True]
    edit(project.root / project.json("revise", "notes")["draft"] / "SKILL.md", "step by step", "briefly")
    applied = project.json("apply", "notes", "--for", "o1", "O002", "-m", "Be brief", "--yes")
    assert (applied["closes"], applied["commit"]) == (
        {"O001": "to-verify", "O002": "to-verify"},
        project.git("rev-parse", "HEAD"),
    )
    shown = project.json("--skills", "skills", "show", "notes")
    assert (shown["ok"], shown["version"], shown["sealed"], shown["rules"]) == (True, "0.1.1", True, [])
    assert {"id", "date", "trigger", "result", "reflection"} <= shown["runs"][0].keys()
    keys = {"id", "date", "signal", "category", "text", "evidence", "action", "status", "review_by", "due"}
    assert keys <= shown["observations"][0].keys()
    assert [skill["name"] for skill in project.json("list")["skills"]] == ["notes"]


def test_refused_answers_from_a_pipe_are_kept(project):
    project.prose()
    code, finding = one_message(
        project, "reflect", "notes", "--answers", "-", stdin=json.dumps({**CLEAR, "noise": "ok"})
    )
    kept = project.root / shlex.split(finding["hint"])[-1]
    edit(kept, '"ok"', '"read the report twice"')
    assert (code, project.cli("reflect", "notes", "--answers", kept).stdout) == (
        1,
        "Reflected on R001: no new observation.\n",
    )


def test_control_codes_in_a_ledger_stay_text(project):
    project.prose()
    project.observe("notes", text="core.[a-z]* \x1b]0;title\x07 [bold]x")
    assert r"core.[a-z]* \x1b]0;title\x07 [bold]x" in project.cli("show", "notes").stdout


@pytest.mark.parametrize("command", [" ".join(words) for words, _ in leaves()])
def test_help_has_an_example(command, capsys):
    assert run([*command.split(), "--help"]) == 0
    assert f"skillsmith {command}" in capsys.readouterr().out.partition("Example:")[2]


@pytest.mark.parametrize(
    ("typed", "offered"), [("skillsmith rev", "review\nrevise\n"), ("skillsmith show no", "notes\n")]
)
def test_shell_completion(project, typed, offered):
    project.prose()
    words = {
        "_SKILLSMITH_COMPLETE": "complete_bash",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(typed.count(" ")),
    }
    assert project.cli(env=words).stdout == offered


def test_both_command_names_are_installed():
    for name in ("skill", "skillsmith"):
        path = shutil.which(name, path=os.path.dirname(sys.executable))
        assert subprocess.run([path, "--version"], capture_output=True, text=True).stdout.startswith(
            "skillsmith 0."
        )


def test_the_demo_tells_each_story_on_one_screen_and_leaves_nothing(project, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n[commit]\ngpgsign = true\n")
    done = project.cli("demo")
    assert done.returncode == 0
    for part in (
        "- Open pull requests against develop, not main. (O001)",
        "0 rules left",
        "ask/lesson",
        "tried to delete the protected file core.md, and was stopped",
        "🔴 O001",
        "fails on 0.1.0, passes on 0.1.1",
        "O001 is revised",
        "guard/delete",
    ):
        assert part in done.stdout
    assert max(len(story.splitlines()) for story in done.stdout.split("\nA SCRIPT")) <= 25
    assert (contents(project.root), list(contents(home))) == ({}, [".gitconfig"])


def test_the_demo_keeps_out_of_a_repository_that_holds_the_temporary_folder(project, monkeypatch):
    write(project.root, {"skillsmith.yaml": "no_such_setting: 1\n"})
    (project.root / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(project.root / "tmp"))
    before = sorted(project.root.rglob("*"))
    assert project.cli("demo").returncode == 0
    assert sorted(project.root.rglob("*")) == before
