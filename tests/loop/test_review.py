import pytest

import skillsmith
from tests.harness import CLEAR, edit, refusal, rules


@pytest.fixture
def notes(project):
    folder = project.prose()
    project.observe("notes")
    return folder


def review(project, verdict, note="looked again"):
    return skillsmith.review(project.library, "notes", "O001", verdict, note)


def test_a_dropped_row_goes_to_the_archive_with_its_reason_and_keeps_its_id(project, notes):
    review(project, "drop", "by design")
    assert "by design" in (notes / "LEARNINGS.archive.md").read_text()
    assert project.observe("notes").id == "O002"
    assert [row.status for row in project.show("notes").observations] == ["dropped", "watching"]
    assert rules(refusal(review, project, "holds")) == ["ledger/closed"]


def test_nothing_is_confirmed_as_fixed_before_a_revision(project, notes):
    assert rules(refusal(review, project, "fixed")) == ["ledger/no-revision"]


def test_a_review_needs_a_note(project, notes):
    assert rules(refusal(review, project, "drop", " ")) == ["usage/note"]


def test_a_row_marked_revised_by_hand_waits_for_a_review(project, notes):
    edit(notes / "LEARNINGS.md", "watching", "revised")
    assert project.show("notes").observations[0].status == "to-verify"
    assert skillsmith.tidy(project.library).skills == []
    assert review(project, "fixed").observation.status == "revised"
    assert skillsmith.tidy(project.library).skills[0].archived == ["O001"]


def test_rules_are_added_once_retired_and_brought_back(project, notes):
    for _ in range(2):
        skillsmith.rule(project.library, "notes", "Say it\nonce.", source="o1")
    skillsmith.rule(project.library, "notes", "Say it plainly.")
    assert project.show("notes").rules == ["Say it once. (O001)", "Say it plainly."]
    assert rules(refusal(skillsmith.rule, project.library, "notes", "say it", retire=True)) == [
        "ledger/unknown-rule"
    ]
    project.commit_all()

    skillsmith.rule(project.library, "notes", "plainly", retire=True)
    assert project.show("notes").rules == ["Say it once. (O001)"]
    assert "Say it plainly." in (notes / "LEARNINGS.archive.md").read_text()
    assert project.check() == []

    skillsmith.rule(project.library, "notes", "Say it plainly.")
    assert project.show("notes").rules == ["Say it once. (O001)", "Say it plainly."]


def test_tidy_archives_old_runs_but_none_that_is_unreflected(project, notes):
    rows = "".join(f"| R{n:03} | 2099-01-04 | 0.1.0 | weekly | exit 0 | clear |\n" for n in range(2, 16))
    edit(notes / "LEARNINGS.md", "| pending |\n", f"| pending |\n{rows}")
    project.commit_all()
    assert skillsmith.tidy(project.library).skills[0].archived == ["R002", "R003"]
    assert len(project.show("notes").runs) == 15
    assert project.check() == []
    assert skillsmith.reflect(project.library, "notes", CLEAR).runs == ["R001"]


def test_tidy_tells_two_rows_with_one_id_apart(project, notes):
    twin = "| O001 | 2027-01-04 | | 🟡 | slow | it takes a minute | timed | | watching | 2099-01-01 |\n"
    edit(notes / "LEARNINGS.md", "\n## Rules", f"{twin}\n## Rules")
    assert rules(project.check()) == ["ledger/duplicate-id"]
    (renamed,) = skillsmith.tidy(project.library).skills[0].renamed
    assert sorted(row.id for row in project.show("notes").observations) == ["O001", renamed]
    assert project.check() == []


def test_a_note_has_a_limit(project, notes):
    assert rules(refusal(review, project, "holds", "word " * 2001)) == ["usage/note"]


def test_a_fault_that_a_planned_change_cured_is_closed_as_fixed(project):
    project.prose()

    def change(line):
        with (project.draft("notes") / "SKILL.md").open("a") as file:
            file.write(f"\n{line}\n")
        project.apply("notes")

    def fixed():
        return skillsmith.review(project.library, "notes", "O001", "fixed", "tried it again")

    change("Be brief.")
    project.observe("notes", "crash", "it dies on an empty folder")
    assert rules(refusal(fixed)) == ["ledger/no-revision"]
    change("For an empty folder, answer 1.")
    skillsmith.review(project.library, "notes", "O001", "holds", "it still dies")
    assert rules(refusal(fixed)) == ["ledger/no-revision"]
    change("Never open an empty folder.")
    assert fixed().observation.status == project.show("notes").observations[0].status == "revised"
