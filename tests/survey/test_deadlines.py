"""Triage and each deadline's edge, through the real operations under a frozen clock."""

from datetime import date

import pytest
from freezegun import freeze_time

import skillsmith
from tests.harness import CLEAR, edit, refusal, rules


@pytest.fixture
def clock():
    # filelock and subprocess wait on the monotonic clock, which must go on.
    with freeze_time("2027-01-04", ignore=["filelock", "subprocess", "threading", "selectors"]) as clock:
        yield clock


@pytest.fixture
def notes(project, clock):
    return project.prose()


def overdue(project):
    findings = skillsmith.audit(project.library).findings
    return [finding.subject for finding in findings if finding.rule == "ledger/overdue"]


def due(project):
    return [row.id for row in project.show("notes").observations if row.due]


def review(project, id, verdict, **options):
    return skillsmith.review(project.library, "notes", id, verdict, "looked again", **options).observation


def reflect_on(project, *categories):
    seen = [
        {"category": category, "text": f"it is {category}", "evidence": "line 2"} for category in categories
    ]
    skillsmith.reflect(project.library, "notes", {**CLEAR, "noise": {"observations": seen}})


def revise_for(project, id):
    edit(project.draft("notes") / "SKILL.md", "## Steps", "## Steps\n\nBe brief.")
    project.apply("notes", closes=[id])


def test_a_yellow_is_overdue_the_day_after_its_thirty(project, notes, clock):
    assert project.observe("notes").review_by == date(2027, 2, 3)
    clock.move_to("2027-02-03")
    assert overdue(project) == []
    clock.move_to("2027-02-04")
    assert overdue(project) == ["O001"]
    assert due(project) == []


def test_a_red_is_due_today_and_overdue_tomorrow(project, notes, clock):
    assert project.observe("notes", "crash").review_by == date(2027, 1, 4)
    assert (due(project), overdue(project)) == (["O001"], [])
    clock.move_to("2027-01-05")
    assert overdue(project) == ["O001"]


def test_a_kind_is_due_from_two_runs_but_not_twice_from_one(project, notes):
    reflect_on(project, "noise", "noise")
    assert due(project) == []
    skillsmith.review(project.library, "notes", "O002", "drop", "a duplicate")
    reflect_on(project, "noise")
    assert due(project) == ["O001", "O003"]


def test_three_yellows_are_due(project, notes):
    reflect_on(project, "noise", "slow")
    assert due(project) == []
    reflect_on(project, "wording")
    assert due(project) == ["O001", "O002", "O003"]


def test_a_review_that_holds_makes_it_due_and_sets_a_new_date(project, notes, clock):
    project.observe("notes")
    clock.move_to("2027-02-10")
    row = review(project, "o1", "holds")
    assert (row.due, row.review_by, overdue(project)) == (True, date(2027, 3, 12), [])


def test_an_unproven_revision_waits_thirty_days_and_a_repeat_is_due_at_once(project, notes, clock):
    project.observe("notes")
    review(project, "O001", "holds")
    clock.move_to("2027-01-10")
    revise_for(project, "O001")
    (row,) = project.show("notes").observations
    assert (row.status, row.due, row.review_by) == ("to-verify", False, date(2027, 2, 9))
    clock.move_to("2027-02-10")
    assert overdue(project) == ["O001"]
    assert review(project, "O001", "fixed").status == "revised"
    assert overdue(project) == []
    assert project.observe("notes", "slow", same_as="O001").due


def test_holds_reopens_an_unproven_revision(project, notes):
    project.observe("notes", "crash")
    revise_for(project, "O001")
    row = review(project, "O001", "holds")
    assert (row.status, row.due) == ("watching", True)


def test_extending_needs_a_later_day(project, notes, clock):
    project.observe("notes")
    assert rules(refusal(review, project, "O001", "extend", until="2027-01-04")) == ["usage/date"]
    assert "ambiguous" in refusal(review, project, "O001", "extend", until="03/04/2027")[0].message
    assert review(project, "O001", "extend", until="2027年3月1日").review_by == date(2027, 3, 1)
    clock.move_to("2027-03-01")
    assert overdue(project) == []


def test_a_review_date_may_be_today_but_not_yesterday(project, notes):
    assert rules(refusal(project.observe, "notes", review_by="2027-01-03")) == ["answers/invalid"]
    assert project.observe("notes", review_by="4 Jan 2027").review_by == date(2027, 1, 4)


def test_a_yellow_lapses_thirty_days_past_its_review_date(project, notes, clock):
    project.observe("notes")
    clock.move_to("2027-03-04")
    assert skillsmith.tidy(project.library).skills == []
    clock.move_to("2027-03-05")
    assert skillsmith.tidy(project.library).skills[0].lapsed == ["O001"]
    assert project.show("notes").observations[0].status == "dropped"
    assert "lapsed" in (notes / "LEARNINGS.archive.md").read_text()
    assert "O001" not in (notes / "LEARNINGS.md").read_text()


def test_neither_a_red_nor_what_is_due_lapses(project, notes, clock):
    project.observe("notes", "crash")
    project.observe("notes")
    project.observe("notes")
    clock.move_to("2030-01-01")
    assert skillsmith.tidy(project.library).skills == []
    assert due(project) == ["O001", "O002", "O003"]


def test_an_open_row_without_a_date_is_overdue_and_never_lapses(project, notes, clock):
    project.observe("notes")
    edit(notes / "LEARNINGS.md", "2027-02-03", "")
    assert overdue(project) == ["O001"]
    clock.move_to("2030-01-01")
    assert skillsmith.tidy(project.library).skills == []
