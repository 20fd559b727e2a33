"""The gate's questions on the command line, with a terminal and without."""

import json

import pytest

from skillsmith.cli import render
from skillsmith.questions import Change, Question
from tests.cli.test_interview import converse
from tests.gate.test_questions import DOUBTFUL, PASSWORD, SURE, accepted, in_git, skill
from tests.harness import write

APPLY = ["apply", "notes", "--planned", "-m", "Add settings"]


@pytest.fixture
def draft(project):
    project.prose()
    write(project.draft("notes"), {"db.ini": DOUBTFUL})


@pytest.mark.parametrize("options", [[], ["--yes"], ["--dry-run"]])
def test_without_a_terminal_the_question_is_printed_with_its_key(project, draft, options):
    said, data = project.cli(*APPLY, *options), project.cli(*APPLY, *options, "--json")

    result = json.loads(data.stdout)
    (question,) = result["findings"]
    assert (said.returncode, data.returncode, result["ok"], result["commit"]) == (1, 1, False, None)
    assert "+password = [redacted]" in said.stdout and "+password = [redacted]" in result["diff"]
    assert "now: password = [redacted]" in said.stderr and f"--accept {question['key']}" in said.stderr
    assert PASSWORD not in said.stdout + said.stderr + data.stdout and not in_git(project, PASSWORD)


def test_a_key_answers_its_question_and_not_whether_to_commit(project, draft):
    accept = ["--accept", project.json(*APPLY, "--dry-run")["findings"][0]["key"]]
    assert project.cli(*APPLY, *accept, "--dry-run").returncode == 0
    assert project.cli(*APPLY, *accept).returncode == 2
    assert "no question has the key `oops`" in project.cli(*APPLY, *accept, "--accept", "oops", "-y").stderr
    assert not in_git(project, PASSWORD)
    assert project.json(*APPLY, *accept, "-y")["accepted"][0]["key"] == accept[1]


def test_a_terminal_asks_unless_it_was_told_not_to(project, draft):
    assert converse(project, [*APPLY, "--yes"], [])[0] == 1
    code, screen = converse(project, APPLY, [("Accept this?", "")])
    assert code == 1 and "--discard" in screen and "--accept" not in screen
    assert converse(project, APPLY, [("Accept this?", "y"), ("Commit this", "n")])[0] == 1
    assert not in_git(project, PASSWORD)

    code, screen = converse(project, APPLY, [("Accept this?", "y"), ("Commit this", "y")])

    assert code == 0 and accepted(project, "notes") and PASSWORD not in screen


def test_a_terminal_asks_about_a_copy(project, draft):
    copy = ["new", "copy", "-d", "Copy.", "--from", "notes"]
    assert converse(project, copy, [("Accept this?", "n")])[0] == 1
    assert converse(project, copy, [("Accept this?", "y")])[0] == 0
    assert accepted(project, "copy")


def test_a_terminal_asks_about_each_skill_that_an_answer_could_get_adopted(project):
    write(project.folder("a-clean"), skill("a-clean"))
    write(project.folder("b-no"), skill("b-no", **{"db.ini": DOUBTFUL}))
    write(project.folder("c-refused"), skill("c-refused", **{"db.ini": DOUBTFUL + SURE}))
    write(project.folder("d-yes"), skill("d-yes", **{"db.ini": DOUBTFUL}))

    code, screen = converse(project, ["adopt", "--all"], [("Accept this?", "n"), ("Accept this?", "y")])

    assert code == 1 and "Adopted a-clean, d-yes (" in screen and "governed already" not in screen
    assert accepted(project, "d-yes") and not project.git("ls-files", "skills/b-no", "skills/c-refused")


def test_old_and_new_words_stand_side_by_side(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "47")
    change = Change("SKILL.md", 9, old="删除之前一定要先询问用户。", new="Delete [b]at\x1b once, unasked.")

    render.question(Question("ask/x", "it softens a sentence", skill="notes", changes=(change,)))

    assert capsys.readouterr().err.splitlines()[1:] == [
        "  SKILL.md:9",
        "    was:                 | now: Delete",
        "    删除之前一定要先询问 | [b]at\\x1b once,",
        "    用户。               | unasked.",
    ]
