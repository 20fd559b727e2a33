"""Commands typed in odd places: inside a draft, in a folder that is gone, with streams that don't work."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.harness import COMMAND, contents, edit, rules


def shell(project, line):
    """Run a line of bash in which "$@" is our command."""
    return subprocess.run(
        ["bash", "-c", line, "-", *COMMAND], cwd=project.root, capture_output=True, text=True
    )


@pytest.mark.parametrize("name", ["notes", "."])
@pytest.mark.parametrize("library", ["skills", "team/tools", "~/.claude/skills"])
def test_the_loop_goes_on_from_inside_the_draft(project, library, name):
    skill = Path(project.json("new", "notes", "-d", "Take notes.", "--skills", library)["path"])
    draft = Path(project.json("revise", "notes", "--skills", library)["draft"])
    edit(draft / "SKILL.md", "step by step", "briefly")
    assert project.json("test", name, cwd=draft)["draft"] == str(draft)
    assert project.json("adopt", name, cwd=draft)["already"] == ["notes"]
    applied = project.json("apply", name, "--planned", "-m", "Be brief", "--yes", cwd=draft)
    assert (applied["version"], rules(applied["findings"])) == ("0.1.1", ["gate/draft-gone"])
    assert "briefly" in (skill / "SKILL.md").read_text()


def test_a_draft_can_be_checked_but_is_never_linked(project):
    skill, draft = project.prose(), project.draft("notes")
    edit(draft / "SKILL.md", "step by step", "as [this](references/gone.md) says")
    assert rules(project.json("check", ".", cwd=draft)["findings"]) == ["drift/missing-file"]
    assert {Path(link).resolve() for link in project.json("link", ".", cwd=draft)["links"]} == {skill}


def test_link_all(project):
    project.prose("a"), project.prose("b")
    assert sorted(Path(link).name for link in project.json("link", "--all")["links"]) == ["a", "a", "b", "b"]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["remove", "notes", "--yes"], "Set aside: /"),
        (["new", "minutes", "--from", "notes", "--replace"], "Created /"),
    ],
)
def test_a_command_that_takes_the_current_folder_away_still_succeeds(project, args, said):
    done = project.cli(*args, cwd=project.prose())
    assert (done.returncode, said in done.stdout) == (0, True), done.stderr


def test_the_root_folder_is_no_page_for_an_audit(project):
    project.prose()
    assert rules(project.json("audit", "--html", "/")["findings"]) == ["usage/options"]


def test_a_current_folder_that_is_gone(project):
    done = shell(project, 'mkdir gone; cd gone; rmdir ../gone; "$@" list --json')
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["message"]) == (2, "the current folder no longer exists")


@pytest.mark.parametrize(
    ("args", "what"),
    [
        (("adopt", ""), "NAME"),
        (("run", "sweeper", "--workspace", ""), "--workspace"),
        (("rollback", "sweeper", "-m", "Back", "--yes", "--to="), "--to"),
        (("reflect", "sweeper", "--run", "R1", ""), "ID"),
    ],
)
def test_an_unset_variable_never_stands_for_a_default(project, args, what):
    project.adopt()
    before = contents(project.root)
    done = project.cli(*args)
    assert (done.returncode, f"{what} is empty" in done.stderr) == (2, True)
    assert contents(project.root) == before


def test_text_and_a_skills_arguments_may_be_empty(project):
    project.adopt()
    assert "Recorded R002" in project.cli("run", "sweeper", "--trigger", "", "--", "").stderr


def test_an_option_meant_for_the_skill(project):
    assert "follow `--`" in project.cli("run", "counter", "--list").stderr


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("show notes <&- >&- 2>&-", 0, ""),
        ("show nothing 2>&-", 2, ""),
        ("reflect notes --answers - <&-", 2, "answers/invalid"),
        ("reflect notes --answers - </dev/zero", 2, "limited to 2,000,000 characters"),
        ("show notes >/dev/full", 2, "No space left"),
    ],
)
def test_streams_that_are_closed_full_or_endless(project, line, code, words):
    project.prose()
    done = shell(project, f'"$@" {line}')
    assert (done.returncode, words in done.stderr, "Error" in done.stderr) == (code, True, False)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("name", ["notes", "nothing"])
def test_a_reader_that_has_gone(project, name, unbuffered):
    project.prose()
    reader, writer = os.pipe()
    os.close(reader)
    env = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    command = [*COMMAND, "show", name, "--json"]
    done = subprocess.run(command, cwd=project.root, env=env, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
