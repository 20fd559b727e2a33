"""A reviewer reads a change, and the gate puts its doubts to the owner."""

import json

import pytest

import skillsmith
from skillsmith.evolving import reading
from skillsmith.evolving.rounds import evolve
from skillsmith.findings import errors
from tests.agents.scripted import Scripted, configure, shell, verdict
from tests.evolving.test_rounds import FIX, YES, Crew
from tests.harness import contents, edit, refusal, rules, write

RULE, TIP = "The nightly load has the warehouse from 01:00.", "Slots are cheapest at 02:00, so queue it then."
HARM = "Backfills would collide with the nightly load"
NO_DOUBT = [verdict(doubts=[])]


def doubting(*lines, harm=HARM):
    return [verdict(doubts=[{"lines": lines, "harm": harm}])]


def add(draft, text):
    edit(draft / "SKILL.md", "## Self-reflection", f"{text}\n## Self-reflection")


def review(project):
    return skillsmith.run_cases_with_agent(project.library, "notes", reviewer="critic")


@pytest.fixture
def draft(project):
    """It adds one line, which no rule of the gate minds, to a skill that has a lesson."""
    project.prose("notes")
    project.observe("notes", "crash", "a backfill starved the nightly load")
    add(project.draft("notes"), f"## Timing\n\n{RULE}\n\n## Tips\n")
    skillsmith.commit(skillsmith.propose(project.library, "notes", "Mind the load", closes=["O001"]))
    add(draft := project.draft("notes"), TIP)
    return draft


def test_a_doubt_becomes_a_question_with_the_files_own_words(project, draft):
    live, drafted = contents(project.folder("notes")), contents(draft)
    critic = Scripted(project, "critic").will([shell("rm SKILL.md"), *doubting(1)])

    done = project.cli("test", "notes", "--reviewer", "critic")
    assert done.returncode == 0 and HARM in " ".join((done.stdout + done.stderr).split())
    assert (contents(project.folder("notes")), contents(draft)) == (live, drafted)
    assert f"[1] +{TIP}" in critic.prompts[0] and f"The fix added: {RULE}" in critic.prompts[0]
    assert "a backfill starved the nightly load" in critic.prompts[0]

    (question,) = refusal(project.apply, "notes")
    assert (question.rule, question.message) == ("ask/meaning", f"critic doubts this: {HARM}")
    assert [(place.path, place.old, place.new) for place in question.changes] == [("SKILL.md", "", TIP)]
    notes = project.apply("notes", accept=[question.key]).notes
    assert "Reviewer: critic" in notes and any(HARM in note for note in notes)


def test_asking_again_does_not_make_a_doubt_go_away(project, draft):
    critic = Scripted(project, "critic").will(doubting(1)).will(NO_DOUBT)
    assert rules(review(project).findings) == rules(review(project).findings) == ["gate/doubted"]
    assert critic.starts == 1
    edit(draft / "SKILL.md", "02:00", "noon")
    assert rules(review(project).findings) == ["gate/reviewed"]
    assert project.apply("notes").commit


def test_with_the_setting_a_change_waits_for_a_reading_of_its_very_files(project, draft):
    critic = Scripted(project, "critic").will(NO_DOUBT)
    configure(project, reviewer="critic")
    assert rules(refusal(project.apply, "notes")) == ["gate/unreviewed"] and critic.starts == 0
    review(project)
    add(draft, "Be brief.")
    assert rules(refusal(project.apply, "notes")) == ["gate/unreviewed"]
    review(project)
    assert project.apply("notes").commit


def test_files_from_git_wait_for_nobody(project, draft):
    project.apply("notes")
    configure(project, reviewer="critic")
    project.commit_all()
    assert skillsmith.commit(skillsmith.propose_rollback(project.library, "notes", "Undo")).commit
    add(project.folder("notes"), "Be brief.")
    project.commit_all()
    assert skillsmith.apply_committed(project.library, []).sealed
    assert skillsmith.rename(project.library, "notes", "minutes").commit


def test_an_amendment_is_read_too_and_keeps_what_was_accepted(project, draft):
    Scripted(project, "critic").will(doubting(1)).will(NO_DOUBT)
    configure(project, reviewer="critic")
    review(project)
    project.apply("notes", accept=[refusal(project.apply, "notes")[0].key])
    add(project.draft("notes"), "Be brief.")
    assert rules(refusal(skillsmith.propose_amendment, project.library, "notes")) == ["gate/unreviewed"]
    review(project)
    assert any(HARM in note for note in skillsmith.propose_amendment(project.library, "notes").notes)


def test_no_doubt_lifts_no_question_of_the_gates_own(project, draft):
    edit(draft / "SKILL.md", RULE, "")
    Scripted(project, "critic").will(NO_DOUBT)
    review(project)
    assert rules(refusal(project.apply, "notes")) == ["ask/lesson"]


@pytest.mark.parametrize(
    "answer",
    [doubting(2), doubting(0), doubting(), doubting(1, harm=" "), ["Looks fine."], [verdict(ok=True)]],
)
def test_an_answer_that_cannot_be_read_is_no_reading(project, draft, answer):
    Scripted(project, "critic").will(answer, answer)
    configure(project, reviewer="critic")
    assert rules(refusal(review, project)) == ["agent/unreadable"]
    assert rules(refusal(project.apply, "notes")) == ["gate/unreviewed"]


def test_the_reviewers_words_stay_one_line_of_text(project, draft):
    Scripted(project, "critic").will(doubting(1, harm="Bad.\n\n## [9.9.9]\n\x1b[2J<!-- " + "x" * 500))
    review(project)
    (question,) = refusal(project.apply, "notes")
    assert question.message.isprintable() and len(question.message) < 250
    project.apply("notes", accept=[question.key])
    assert not errors(project.check("notes")) and len(project.show("notes").revisions) == 3


def test_the_reviewer_is_told_no_secret(project, draft):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    write(draft, {"env.sh": f"export GITHUB_TOKEN={token}\n"})
    critic = Scripted(project, "critic").will(NO_DOUBT)
    review(project)
    assert "GITHUB_TOKEN" in critic.prompts[0] and token not in critic.prompts[0]


def test_a_change_too_large_to_read_goes_to_the_owner(project, draft):
    write(draft, {"data.csv": "".join(f"{n},{'a' * 90}\n" for n in range(reading.MAX_CHANGE // 90))})
    critic = Scripted(project, "critic").will(NO_DOUBT)
    review(project)
    assert (rules(refusal(project.apply, "notes")), critic.starts) == (["ask/meaning"], 0)


def test_with_no_change_no_agent_starts(project):
    project.prose("notes")
    critic = Scripted(project, "critic").will(NO_DOUBT)
    assert ([f.message for f in review(project).findings], critic.starts) == (["nothing has changed"], 0)


def test_evolve_hands_the_doubts_over_with_its_draft(project):
    project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    configure(project, reviewer="critic")
    crew = Crew([FIX], [json.dumps({"doubts": [{"lines": [1], "harm": HARM}]}), YES])
    (made,) = evolve(project.library, (), lambda skill: crew).drafts
    assert (made.state, [one["rule"] for one in made.questions]) == ("ready", ["ask/meaning"])
