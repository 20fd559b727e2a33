"""A correction's rule is in force exactly while the text does not say it."""

import pytest

import skillsmith
from tests.harness import edit, refusal, rules
from tests.loop.test_learn import DEVELOP, OPEN_PR, in_force, learn
from tests.states import follow

RULE = f"{DEVELOP} (O001)"


@pytest.fixture
def folder(project):
    folder = project.adopt("open-pr", OPEN_PR)
    learn(project)
    return folder


def fold(project, old="`main`", new="`develop`", closes=("O001",)):
    edit(project.draft("open-pr") / "SKILL.md", old, new)
    return project.apply("open-pr", closes=closes)


def test_a_correction_is_folded_in_at_any_time_and_its_rule_retires(project, folder):
    assert "gate/rule-retires" in rules(fold(project).findings)
    assert in_force(project) == []
    assert RULE in (folder / "LEARNINGS.archive.md").read_text()
    assert (project.check(), project.git("status", "--short")) == ([], "")


def test_sealing_a_commit_that_undoes_it_says_that_the_rule_is_back(project, folder):
    fold(project)
    edit(folder / "SKILL.md", "`develop`", "`main`")
    project.commit_all()
    keys = [question.key for question in skillsmith.apply_committed(project.library).findings]
    (note,) = skillsmith.apply_committed(project.library, accept=keys).findings
    assert (note.rule, note.subject) == ("gate/reopens", "O001")
    assert note.message.endswith(f"its rule comes back into force: {DEVELOP}")
    assert in_force(project) == [RULE]
    follow(project, note, "skillsmith review")
    assert in_force(project) == []


def test_a_rule_that_the_change_shows_no_sign_of_stays(project, folder):
    other = learn(project, "Label each pull request.").rule
    assert "gate/rule-stays" in rules(fold(project, closes=["O001", "O002"]).findings)
    assert in_force(project) == [other]


def test_the_rule_retires_with_the_correction_that_repeated_it(project, folder):
    fold(project, closes=[learn(project).observation.id])
    assert in_force(project) == []


def test_given_again_after_that_it_is_a_rule_again_and_due(project, folder):
    fold(project)
    assert learn(project).observation.due_because == "it is back after O001 was fixed"
    assert in_force(project) == [f"{DEVELOP} (O002)"]


def with_a_yes(propose, *args, **options):
    (question,) = refusal(propose, *args, **options)
    assert question.rule == "ask/lesson"
    skillsmith.commit(propose(*args, **options, accept=[question.key]))


def rolled_back(project):
    with_a_yes(skillsmith.propose_rollback, project.library, "open-pr", "Go back")


def let_go(project):
    edit(project.draft("open-pr") / "SKILL.md", " Open the pull request against `develop`.", "")
    with_a_yes(skillsmith.propose, project.library, "open-pr", "Shorten it", planned=True)


def still_holds(project):
    skillsmith.review(project.library, "open-pr", "O001", "holds", "it used main again")


def overwritten(project):
    edit(project.folder("open-pr") / "SKILL.md", "`develop`", "`main`")


@pytest.mark.parametrize("undo", [rolled_back, let_go, still_holds, overwritten])
def test_the_rule_is_in_force_again_once_its_lesson_is_gone_and_newer_ones_still_win(project, folder, undo):
    fold(project)
    newer = learn(project, "Sign each commit.").rule
    undo(project)
    assert in_force(project) == [newer, RULE]


def test_an_ungated_edit_that_keeps_the_lesson_brings_no_rule_back(project, folder):
    fold(project)
    edit(folder / "SKILL.md", "Push the branch.", "Push the current branch.")
    assert in_force(project) == []


def test_an_amendment_that_no_longer_teaches_it_brings_the_rule_back(project, folder):
    fold(project)
    text = project.draft("open-pr") / "SKILL.md"
    edit(text, "`develop`. Say what changed and why.", "`main`. Say what changed and why. Be brief.")
    with_a_yes(skillsmith.propose_amendment, project.library, "open-pr")
    assert in_force(project) == [RULE]
