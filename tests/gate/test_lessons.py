"""Lessons through the gate: how they are sealed, found again, and let go."""

import re

import pytest

import skillsmith
from skillsmith.gate import lessons
from skillsmith.logs.seal import Seal
from skillsmith.store.opening import current
from tests.harness import edit

TEXT = """\
---
name: pr
description: Opens pull requests. Use when asked for one.
---
1. Push the branch.
2. Open the pull request.
3. Describe what changed and why, with a link to the ticket that it resolves.
4. Request a review from whoever last touched those lines.
"""
LESSON = "Set its base to develop."


@pytest.fixture
def taught(project):
    project.adopt("pr", {"SKILL.md": TEXT})
    project.observe("pr", "false-negative", "targets main", signal="red")
    change(project, "Open the pull request.", f"Open the pull request. {LESSON}")
    project.apply("pr", "Target develop", closes=["O001"])
    return project


def change(project, old, new):
    edit(project.draft("pr") / "SKILL.md", old, new)


def stopped(propose):
    with pytest.raises(skillsmith.Unanswered) as error:
        propose()
    return error.value.proposal


def asked(project, **options):
    return stopped(lambda: project.apply("pr", **options))


def accept(proposal):
    return skillsmith.commit(proposal.accepting([question.key for question in proposal.questions]))


def in_force(project):
    found = lessons.of(current(project.library.find("pr")))
    return {lesson.observations: [words.text for words in lesson.adds] for lesson in found}


def statuses(project):
    return {row.id: row.status for row in current(project.library.find("pr")).observations}


def test_an_accepted_loss_reopens_the_observation_and_is_not_asked_again(taught):
    change(taught, LESSON, "")
    proposal = asked(taught)
    (question,) = proposal.questions
    assert (question.rule, question.message) == ("ask/lesson", "this undoes what was learned from O001")
    assert [(place.line, place.old) for place in question.changes] == [(6, LESSON)]
    assert "Reopens: O001" in accept(proposal).notes
    assert (statuses(taught), in_force(taught)) == ({"O001": "watching"}, {})
    change(taught, "Push the branch.", "Push your branch.")
    assert taught.apply("pr").accepted == []


def test_an_accepted_rewording_becomes_the_lesson(taught):
    change(taught, LESSON, "Its base is always develop.")
    accept(asked(taught))
    assert in_force(taught) == {("O001",): ["Its base is always develop."]}
    assert statuses(taught) == {"O001": "to-verify"}
    change(taught, "Its base is always develop.", "")
    assert [question.rule for question in asked(taught).questions] == ["ask/lesson"]


def test_a_newer_observation_may_overrule_a_yellow(taught):
    for text in ("too terse", "too terse again"):
        taught.observe("pr", "wording", text)
    change(taught, "Push the branch.", "Push the branch. Quote each failing test.")
    taught.apply("pr", closes=["O002"])
    taught.observe("pr", "security", "it quoted a password")
    change(taught, " Quote each failing test.", "")
    assert "Drops: O002" in accept(asked(taught, closes=["O004"])).notes
    assert statuses(taught)["O002"] == "dropped"


def test_a_second_try_at_an_observation_replaces_its_lesson_unasked(taught):
    skillsmith.review(taught.library, "pr", "O001", "holds", "still main")
    change(taught, LESSON, "Pass `--base develop`.")
    taught.apply("pr", closes=["O001"])
    assert in_force(taught) == {("O001",): ["Pass `--base develop`."]}


def test_a_lesson_goes_with_its_observation(taught):
    skillsmith.review(taught.library, "pr", "O001", "drop", "we moved to main")
    change(taught, LESSON, "")
    assert taught.apply("pr").accepted == []


def test_a_lesson_survives_a_squash(taught):
    change(taught, "Push the branch.", "Push your branch.")
    taught.apply("pr")
    taught.git("checkout", "--quiet", "--orphan", "squashed")
    taught.commit_all()
    change(taught, LESSON, "")
    assert [question.rule for question in asked(taught).questions] == ["ask/lesson"]


def test_a_lesson_that_was_sealed_without_its_words_is_recovered_from_git(taught):
    changelog = taught.folder("pr") / "CHANGELOG.md"
    changelog.write_text(re.sub(r', "lessons": .*(?=\} -->)', "", changelog.read_text()))
    taught.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert "lessons" not in changelog.read_text()
    assert in_force(taught) == {("O001",): [LESSON]}
    change(taught, LESSON, "")
    accept(asked(taught))
    assert in_force(taught) == {}


def test_a_rollback_asks_and_reopens_once(taught):
    done = accept(stopped(lambda: skillsmith.propose_rollback(taught.library, "pr", "Go back")))
    assert ([question.rule for question in done.accepted], done.reopens) == (["ask/lesson"], ["O001"])
    assert in_force(taught) == {}


def test_an_amendment_asks_about_the_lesson_that_it_replaces(taught):
    change(taught, "develop", "trunk")
    accept(stopped(lambda: skillsmith.propose_amendment(taught.library, "pr")))
    assert in_force(taught) == {("O001",): ["Set its base to trunk."]}


def test_words_that_look_like_a_seal_stay_text(taught):
    odd = 'Write `--> <!-- skillsmith {"digest": 1} -->` and `a | b` as they are.'
    taught.observe("pr", "crash", "it broke")
    change(taught, "Push the branch.", f"Push the branch. {odd}")
    taught.apply("pr", closes=["O002"])
    assert in_force(taught)["O002",] == [odd]
    assert not [finding for finding in taught.check() if finding.rule.startswith(("changelog/", "guard/"))]


def test_a_damaged_lesson_is_a_damaged_seal(taught):
    line = current(taught.library.find("pr")).newest.to_line()
    with pytest.raises(ValueError, match="damaged"):
        Seal.from_line(line.replace('"adds": [', '"adds": [7, '))
