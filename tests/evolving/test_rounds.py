"""The rounds of `evolve`, with functions in place of agents."""

import json
from contextlib import contextmanager, nullcontext

import pytest

import skillsmith
from skillsmith.evolving.replies import Unavailable
from skillsmith.evolving.rounds import evolve
from skillsmith.gate.prompt_cases import Grade
from tests.gate.test_questions import DOUBTFUL
from tests.harness import KEEPS_CORE_MD, SWEEPER, contents, edit, rules, write

OFFER = json.dumps({"message": "Match only numbered dumps", "closes": ["O001"]})
YES, NO = (json.dumps({"approve": approve, "reasons": "Say so in the text."}) for approve in (True, False))


class Crew:
    """Each author's turn is a function of the draft, and each review a text."""

    reviewer_name = "critic"

    def __init__(self, turns=(), reviews=(), misses=()):
        self.turns, self.reviews, self.misses = list(turns), list(reviews), list(misses)
        self.to_author, self.to_reviewer, self.reviewers = [], [], 0

    @contextmanager
    def author(self, draft):
        yield lambda text: self.to_author.append(text) or self.turns.pop(0)(draft) or OFFER

    @contextmanager
    def reviewer(self, draft):
        self.reviewers += 1
        yield lambda text: self.to_reviewer.append(text) or self.reviews.pop(0)

    def examiner(self, *_):
        return Grade(self.misses.pop(0))

    def tell(self, step):
        pass


def deleting(pattern):
    def turn(draft):
        text = (draft / "SKILL.md").read_text()
        edit(draft / "SKILL.md", text[text.index("delete: [") :].partition("\n")[0], f'delete: ["{pattern}"]')
        write(draft, {"tests/cases.yaml": KEEPS_CORE_MD})

    return turn


def failing(error):
    def turn(draft):
        raise error

    return turn


FIX, WIDEN = deleting("core.[0-9]*"), deleting("core*")
DIED = skillsmith.Unusable(skillsmith.Finding("agent/died", "it died"))


def run(project, crew):
    return evolve(project.library, (), lambda skill: crew)


@pytest.fixture
def live(project):
    folder = project.adopt()
    project.observe("sweeper", "data-loss", "core.* matches core.md")
    return folder


def test_with_nothing_due_nobody_is_asked(project):
    project.adopt()
    project.observe("sweeper")
    write(project.folder("wild"), {"SKILL.md": "not governed"})
    crew = Crew()
    result = run(project, crew)
    assert (result.drafts, result.findings, crew.to_author) == ([], [], [])


def test_the_gate_and_then_the_reviewer_send_it_back(project, live):
    before, head = contents(live), project.git("rev-parse", "HEAD")
    crew = Crew([WIDEN, FIX, FIX], [NO, YES])
    (draft,) = run(project, crew).drafts
    first, second, third = crew.to_author
    assert "O001 (red, data-loss): core.* matches core.md" in first
    assert "- SKILL.md:" in second and "[guard/delete]\n  witness: core" in second
    assert "Say so in the text." in third
    assert (draft.state, draft.rounds, crew.reviewers) == ("ready", 3, 2)
    assert draft.apply == "skillsmith apply sweeper --for O001 -m 'Match only numbered dumps'"
    assert draft.apply in project.cli("revise", "sweeper").stderr
    assert (contents(live), project.git("rev-parse", "HEAD")) == (before, head)
    assert project.apply("sweeper", draft.message, closes=draft.closes).closes == {"O001": "revised"}


def test_three_rounds_are_all_and_next_week_costs_nothing(project, live):
    result = run(project, Crew([WIDEN] * 3))
    assert (rules(result.findings), result.drafts[0].state) == (["evolve/stuck"], "stuck")
    assert "guard/delete" in result.drafts[0].remarks
    again = run(project, Crew())
    assert again.ok and again.drafts == result.drafts
    skillsmith.revise(project.library, "sweeper", discard=True)
    assert run(project, Crew([FIX], [YES])).drafts[0].state == "ready"


def test_a_persons_draft_is_left_alone_and_inherits_no_message(project, live):
    run(project, Crew([FIX], [YES]))
    skillsmith.revise(project.library, "sweeper", discard=True)
    draft = project.draft("sweeper")
    write(draft, {"idea.md": "mine"})
    before = contents(draft)
    result = run(project, Crew())
    assert (rules(result.findings), result.drafts, result.ok) == (["evolve/draft-open"], [], True)
    assert contents(draft) == before


def test_edits_made_in_place_are_not_built_on(project, live):
    edit(live / "SKILL.md", "to delete", "to remove")
    assert rules(run(project, Crew()).findings) == ["guard/trace"]
    assert project.show("sweeper").draft is None


def test_prompt_cases_run_only_once_the_rest_of_the_gate_passes(project, live):
    def with_prompt(turn):
        case = "- {name: asks, prompt: Tidy up., expectations: [it]}\n"
        return lambda draft: turn(draft) or write(draft, {"tests/cases.yaml": KEEPS_CORE_MD + case})

    crew = Crew([with_prompt(WIDEN), with_prompt(FIX)], [YES], misses=[["it"], []])
    assert run(project, crew).drafts[0].state == "ready"
    assert crew.misses == [] and "no agent has run" not in crew.to_author[1]
    assert project.apply("sweeper", closes=["O001"]).commit


def test_a_reviewer_that_says_nothing_approves_nothing(project, live):
    result = run(project, Crew([FIX], ["", ""]))
    assert (rules(result.findings), result.drafts[0].state) == (["agent/unreadable"], "unfinished")
    assert result.drafts[0].message == "Match only numbered dumps"


def test_an_author_may_close_only_what_is_due(project, live):
    crew = Crew([lambda draft: FIX(draft) or OFFER.replace("O001", "O009"), FIX], [YES])
    assert run(project, crew).drafts[0].closes == ["O001"]
    assert "could not be read" in crew.to_author[1]


def test_an_author_that_fails_before_any_edit_leaves_no_draft(project, live):
    assert rules(run(project, Crew([failing(DIED)])).findings) == ["agent/died"]
    with pytest.raises(KeyboardInterrupt):
        run(project, Crew([failing(KeyboardInterrupt())]))
    assert project.show("sweeper").draft is None


def test_an_approval_is_not_pinned_on_a_draft_that_was_opened_during_the_review(project, live):
    def review(text):
        skillsmith.revise(project.library, "sweeper", discard=True)
        project.draft("sweeper")
        return YES

    crew = Crew([FIX])
    crew.reviewer = lambda draft: nullcontext(review)
    result = run(project, crew)
    assert (rules(result.findings), result.drafts) == (["gate/moved"], [])
    assert project.show("sweeper").draft


def test_a_draft_that_a_person_takes_away_ends_the_work(project, live):
    def taken(draft):
        skillsmith.revise(project.library, "sweeper", discard=True)
        project.draft("sweeper")

    result = run(project, Crew([taken]))
    assert (rules(result.findings), result.drafts) == (["gate/moved"], [])
    assert project.show("sweeper").draft


@pytest.mark.parametrize(("error", "drafted"), [(DIED, ["tidier"]), (Unavailable(*DIED.findings), [])])
def test_one_failure_stops_the_other_skills_only_if_no_agent_can_work(project, live, error, drafted):
    project.adopt("tidier", {path: text.replace("sweeper", "tidier") for path, text in SWEEPER.items()})
    project.observe("tidier", "data-loss", "core.* matches core.md")
    result = run(project, Crew([failing(error), FIX], [YES]))
    assert not result.ok and [draft.skill for draft in result.drafts] == drafted


def test_an_author_that_answers_only_in_prose_offers_nothing(project, live):
    result = run(project, Crew([lambda draft: FIX(draft) or "Narrowed the pattern."] * 2))
    assert (rules(result.findings), result.drafts[0].state) == (["agent/unreadable"], "unfinished")


def test_a_review_with_no_verdict_goes_back_to_the_author(project, live):
    crew = Crew([FIX, FIX], ["Please explain the pattern.", "See above.", YES])
    assert run(project, crew).drafts[0].rounds == 2
    assert "Please explain the pattern." in crew.to_author[1]


def test_an_author_that_only_talks_leaves_no_draft(project, live):
    result = run(project, Crew([lambda draft: OFFER] * 3))
    assert (rules(result.findings), result.drafts) == (["evolve/stuck"], [])
    assert project.show("sweeper").draft is None


def test_a_question_goes_to_the_owner_with_the_draft_and_no_agent_gets_its_key(project, live):
    def with_password(draft):
        WIDEN(draft)
        write(draft, {"db.ini": DOUBTFUL})

    crew = Crew([with_password, FIX], [YES])

    (suggestion,) = run(project, crew).drafts

    (question,) = suggestion.questions
    assert (suggestion.state, question["rule"]) == ("ready", "ask/secret")
    assert "--accept" not in suggestion.apply
    assert question["key"] not in "".join(crew.to_author + crew.to_reviewer)
    assert question["key"] in project.cli("evolve", "--list").stdout
    assert project.apply("sweeper", closes=["O001"], accept=[question["key"]]).commit
